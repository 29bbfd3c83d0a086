//! `check` on several sides, one after another, with one table of their verdicts.

use std::path::Path;

use mpimark_results::{CheckResults, CheckSides, SCHEMA, Stored, write};

use crate::cli::{CheckRequest, Side, TypedFlag, VerdictFormat};
use crate::commands::output_file::{OutputFile, deliver};
use crate::commands::side::{SideOutcome, SideRunner, check_program};
use crate::error::{Error, Kind, Result, warn, worst, worst_of_sides};
use crate::launch::Progress;

pub fn check_each(request: &CheckRequest, sides: &[Side]) -> Result<()> {
    sides.iter().try_for_each(check_program)?;
    let programs = || sides.iter().filter_map(|side| side.program.as_deref());
    if let Some(folder) = programs().find(|path| path.is_dir()) {
        return Err(Error::usage(format!(
            "--side: {} is a folder, but check needs a build of mpimark",
            folder.display()
        )));
    }
    let command = request.launch.launcher.command()?;
    let inputs = Vec::from_iter(programs().chain(request.expect.as_deref()).chain(command.host_file()));
    let mut file =
        request.verdicts.output.as_deref().map(|path| OutputFile::claim(path, &inputs)).transpose()?;
    let render = |results: &CheckSides, format| {
        Ok::<_, Error>(match format {
            VerdictFormat::Text => write::check_sides::text(results, request.verbose),
            VerdictFormat::Json => write::json(results)?,
            VerdictFormat::Junit => write::check_sides::junit(results),
        })
    };

    let (mut runner, mut progress) = (SideRunner::new(command)?, Progress::new(sides.len()));
    let mut results = CheckSides { schema: SCHEMA, complete: false, sides: Vec::new() };
    let mut outcome = Ok(());
    for (number, side) in (1..).zip(sides) {
        progress.show(&write::plain(&side.label));
        let reproducers = request.reproducers.as_deref().map(|folder| reproducers_flag(folder, number));
        let SideOutcome { stored, error, warnings } =
            runner.run(side, "check", request.flags.iter().chain(&reproducers), &request.launch.patterns);
        progress.advance();
        progress.clear();
        warnings.iter().for_each(warn);
        let checks = if let Some(Stored::Checks(checks)) = stored { checks } else { CheckResults::default() };
        results.sides.push(CheckResults { schema: SCHEMA, side: Some(side.label.clone()), ..checks });
        if let Some(file) = file.as_mut().filter(|_| has_verdicts(&results)) {
            file.mark_outdated();
            if file.is_due() {
                file.save(|| render(&results, request.verdicts.format()));
            }
        }
        let is_interrupted = error.as_ref().is_some_and(|error| error.kind == Kind::Interrupted);
        outcome = worst([error.map_or(Ok(()), Err), outcome]);
        if is_interrupted {
            break;
        }
    }
    if outcome.is_err() && !has_verdicts(&results) {
        return outcome;
    }

    results.complete = outcome.is_ok();
    let [saved, printed] = deliver(file, request.verdicts.format(), |format| render(&results, format));
    worst([worst_of_sides(outcome, verdict(&results)), saved, printed])
}

fn has_verdicts(results: &CheckSides) -> bool {
    results.sides.iter().any(|side| !side.checks.is_empty())
}

fn reproducers_flag(folder: &Path, side: usize) -> TypedFlag {
    TypedFlag { long: "reproducers".into(), value: folder.join(format!("side-{side}")).into() }
}

fn verdict(results: &CheckSides) -> Result<()> {
    let has_news =
        |side: &&CheckResults| side.checks.iter().any(|it| it.verdict.is_failure() && !it.expected);
    match results.sides.iter().filter(has_news).count() {
        0 => Ok(()),
        failing => {
            Err(Error::finding(format!("checks failed on {failing} of {} sides", results.sides.len())))
        }
    }
}
