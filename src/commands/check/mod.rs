//! `mpimark check`: starts the ranks, and reports on each check.

mod known;
mod ledger;

use ledger::Ledger;

use super::worker;
use crate::checks::{self, Check, Launch, PATIENCE, PLAIN_START};
use crate::cli::{CheckFormat, CheckRequest};
use crate::commands::selection::{Names, select};
use crate::error::{Error, JobResult, Result, worst};
use crate::launch::channel::{self, Message};
use crate::launch::{Progress, Supervisor, Tracker};
use crate::mpi::Startup;
use crate::{job, output, surroundings};
use mpimark_results::{CheckResults, file, write};

pub fn check(request: CheckRequest) -> JobResult<()> {
    let all = checks::all(request.assume_gpu_aware);
    if let Some(tasks) = &request.launch.worker {
        return work(tasks.iter().filter_map(|task| all.iter().find(|check| check.name == *task)).collect());
    }
    Ok(lead(&request, &all)?)
}

/// The supervisor's side.
fn lead(request: &CheckRequest, all: &[Check]) -> Result<()> {
    let all: Vec<&Check> = all.iter().collect();
    let checks = select(&request.launch.patterns, &all, names, "`mpimark check --list` names the checks")?;
    if request.list {
        return output::print(
            &checks.iter().map(|it| format!("{:48} {}\n", it.name, it.symbols.join(" "))).collect::<String>(),
        );
    }
    if surroundings::is_inside_launcher() && !request.launch.names_a_launch() {
        return Err(Error::usage(
            "check starts its own ranks: run it without a launcher, or name one with --launcher",
        ));
    }
    let known = request.expect.as_deref().map(known::read).transpose()?;
    request.output.as_deref().map_or(Ok(()), file::check_writable)?;

    let launcher = request.launch.launcher()?;
    let mut ledger = Ledger::new();
    let flags = Vec::from_iter(request.assume_gpu_aware.then(|| "--assume-gpu-aware".to_owned()));
    let arguments = ["check".into()].into_iter().chain(flags.iter().map(Into::into)).collect();
    let supervisor =
        Supervisor::new(launcher.clone(), arguments, request.launch.timeout.unwrap_or(PATIENCE))?;
    let supervised = supervise(&checks, supervisor, &mut ledger);
    if supervised.is_err() && ledger.run.ranks == 0 {
        return supervised;
    }
    let mut results = ledger.results(&checks, &[flags, launcher.as_flags()].concat());
    known.iter().for_each(|known| known::accept(&mut results, known));
    let written = write(request, &results);

    let news = results.checks.iter().filter(|check| check.verdict.is_failure() && !check.expected).count();
    let verdict = Error::finding(format!("{news} of {} checks failed", results.checks.len()));
    worst([supervised, if news > 0 { Err(verdict) } else { Ok(()) }, written])
}

/// A check is also selected by any beginning of its path, and by the symbols that it tests.
fn names(check: &Check) -> Names {
    let beginnings =
        check.name.match_indices('/').flat_map(|(at, _)| [&check.name[..at], &check.name[..=at]]);
    let groups =
        beginnings.map(str::to_owned).chain(check.symbols.iter().map(|symbol| symbol.to_lowercase()));
    Names { own: check.name.clone(), groups: groups.collect() }
}

/// A rank that a supervisor has started.
fn work(checks: Vec<&Check>) -> JobResult<()> {
    let first = checks.first().ok_or_else(|| Error::usage("a worker needs a check"))?;
    if first.launch == Launch::SecondSession {
        job::with_mpi(first.startup(), |_| Ok(()))?;
    }
    let tasks: Vec<(&str, &Check)> = checks.iter().map(|&check| (check.name.as_str(), check)).collect();
    worker::serve(first.startup(), String::new(), &tasks, |job, check| {
        if job.world().size() < 2 {
            return job.world().agree(Err(Error::usage("the checks need at least 2 ranks")));
        }
        check.perform(job, || channel::send(&Message::Progress))
    })
}

fn supervise(checks: &[&Check], mut supervisor: Supervisor, ledger: &mut Ledger) -> Result<()> {
    let mut present = Vec::new();
    for check in checks {
        match check.is_present() {
            Ok(()) => present.push(check),
            Err(error) => ledger.done(&check.name, Err(error))?,
        }
    }
    ledger.progress = Progress::new(present.len());
    let is_shared = |check: &Check| matches!(check.launch, Launch::Shared(_));
    present.sort_by_key(|check| (!is_shared(check), check.startup()));
    // A control, to tell a launcher that does not work from a way of starting MPI that does not.
    if present.first().is_some_and(|first| first.startup() != Startup::PLAIN) {
        supervisor.perform(&[PLAIN_START], true, &mut Ledger::new())?;
    }
    present.chunk_by(|a, b| is_shared(a) && a.launch == b.launch).try_for_each(|batch| {
        let tasks: Vec<&str> = batch.iter().map(|check| check.name.as_str()).collect();
        supervisor.perform(&tasks, !is_shared(batch[0]), ledger)
    })
}

/// With a file, stdout gets the text.
fn write(request: &CheckRequest, results: &CheckResults) -> Result<()> {
    let render = |format| match format {
        CheckFormat::Text => Ok(write::checks::text(results, request.verbose)),
        CheckFormat::Json => write::json(results),
        CheckFormat::Junit => Ok(write::checks::junit(results)),
    };
    let Some(file) = &request.output else { return output::print(&render(request.format())?) };
    let saved = file::replace(file, render(request.format())?.as_bytes()).map_err(Error::from);
    worst([saved, output::print(&render(CheckFormat::Text)?)])
}
