//! `mpimark accept`: every step of accepting a machine, with one page and one verdict.

mod folder;
mod forecast;
mod steps;

use mpimark_results::commands::Report;
use mpimark_results::write::steps::Ending;
use steps::Steps;

use crate::cli::AcceptRequest;
use crate::error::{Error, Kind, Result, worst};
use crate::{job, output, surroundings};

type Work<'a> = Box<dyn Fn(&mut Steps) -> Result<Ending> + 'a>;

/// Each step, with the time that it tends to take as a multiple of one launch's start.
fn plan(request: &AcceptRequest, launches: usize) -> Vec<(&'static str, f64, Work<'_>)> {
    let mut plan: Vec<(_, _, Work)> = vec![
        ("hosts", 1.0, Box::new(|steps| steps.hosts())),
        ("features", 0.0, Box::new(|steps| steps.features())),
        ("check", 200.0, Box::new(|steps| steps.check())),
        ("links", 3.0, Box::new(|steps| steps.links())),
        ("survey", 15.0 * launches as f64, Box::new(|steps| steps.survey())),
    ];
    if let Some(baseline) = &request.baseline {
        plan.push(("baseline", 0.0, Box::new(|steps| steps.baseline(baseline))));
    }
    plan
}

pub fn accept(request: &AcceptRequest) -> Result<()> {
    if surroundings::is_inside_launcher() {
        return Err(Error::usage(
            "accept starts its own ranks: run it without a launcher, and name one with --launcher",
        ));
    }
    job::warn_of_another_library();
    let mut steps = Steps::new(request)?;
    let plan = plan(request, steps.launches()?);
    let (total, mut done): (f64, f64) = (plan.iter().map(|(_, weight, _)| weight).sum(), 0.0);
    let (mut endings, mut interruption) = (Vec::new(), Ok(()));
    for (name, weight, work) in plan {
        if weight > 0.0 && interruption.is_ok() {
            forecast::begin_step(name, [done / total, (done + weight) / total]);
        }
        done += weight;
        let ending = match interruption.clone().and_then(|()| work(&mut steps)) {
            Ok(ending) => ending,
            // Where no rank starts, no later step would do better.
            Err(error) if endings.is_empty() => return Err(error),
            Err(error) if error.exit_status() == 1 => Ending::Finding(error.message),
            Err(error) => {
                interruption = if error.kind == Kind::Interrupted { Err(error.clone()) } else { Ok(()) };
                Ending::Broken(error.message)
            }
        };
        // The files matter more than a reader of stdout.
        let _ = output::print(&format!("{name:9}{}\n", describe(&ending).replace('\n', "\n         ")));
        endings.push((name, ending));
        steps.folder.summarize(&endings, false)?;
    }

    let page = steps.folder.file(folder::PAGE);
    let findings =
        endings.iter().filter(|(_, ending)| !matches!(ending, Ending::Passed(_) | Ending::Skipped(_)));
    let findings = findings.map(|(name, ending)| format!("{name}: {}", describe(ending)));
    let drawn =
        Report::new(steps.stored, page.clone()).with_findings(findings.collect()).run().map_err(Error::from);
    let summarized = steps.folder.summarize(&endings, interruption.is_ok() && drawn.is_ok());
    let printed = drawn.and_then(|()| output::print(&format!("\nThe page is {}\n", page.display())));
    worst([interruption.and(verdict(&endings)), summarized, printed])
}

fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Passed(summary) => format!("ok: {summary}"),
        Ending::Skipped(why) => format!("skipped: {why}"),
        Ending::Finding(what) => format!("FAILED: {what}"),
        Ending::Broken(why) => format!("NOT FINISHED: {why}"),
    }
}

fn verdict(endings: &[(&str, Ending)]) -> Result<()> {
    let names = |is_meant: fn(&Ending) -> bool| {
        Vec::from_iter(endings.iter().filter(|(_, ending)| is_meant(ending)).map(|(name, _)| *name))
            .join(", ")
    };
    match (&*names(|it| matches!(it, Ending::Finding(_))), &*names(|it| matches!(it, Ending::Broken(_)))) {
        ("", "") => Ok(()),
        ("", broken) => Err(Error::machine(format!("no verdict, since {broken} did not finish"))),
        (failed, "") => Err(Error::finding(format!("not accepted: findings in {failed}"))),
        (failed, broken) => {
            Err(Error::finding(format!("not accepted: findings in {failed}; {broken} did not finish")))
        }
    }
}
