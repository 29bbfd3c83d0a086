//! `mpimark check`: starts the ranks, and reports on each check.

mod known;
mod ledger;
mod task;

use known::KnownFailures;
use ledger::Ledger;
use mpimark_results::write;
use task::CheckTask;

use super::selection::{Names, select};
use super::worker;
use crate::checks::{self, Check, Launch, PATIENCE, PLAIN_START};
use crate::cli::CheckRequest;
use crate::error::{Error, JobResult, Result};
use crate::launch::{Batch, Placement, ProcessLauncher, Progress, Supervisor, Tracker};
use crate::mpi::Startup;
use crate::surroundings;

pub fn check(request: CheckRequest) -> JobResult<()> {
    let all = checks::all(request.assume_gpu_aware);
    match &request.launch.launcher.worker {
        Some(assignment) => worker::serve(assignment, |tasks| task::perform(tasks, &all)),
        None => Ok(supervise(&request, &all)?),
    }
}

/// A check is also selected by any beginning of its path, and by the symbols that it tests.
fn names(check: &Check) -> Names {
    let beginnings =
        check.name.match_indices('/').flat_map(|(at, _)| [&check.name[..at], &check.name[..=at]]);
    let groups =
        beginnings.map(str::to_owned).chain(check.symbols.iter().map(|symbol| symbol.to_lowercase()));
    Names { own: check.name.clone(), groups: groups.collect() }
}

fn selection<'a>(request: &CheckRequest, all: &'a [Check]) -> Result<Vec<&'a Check>> {
    select(&request.launch.patterns, &Vec::from_iter(all), names, "`mpimark check --list` names the checks")
}

/// Fails on the mistakes in a request that show before any launch.
pub fn check_request(request: &CheckRequest) -> Result<()> {
    selection(request, &checks::all(request.assume_gpu_aware))?;
    request.expect.as_deref().map(KnownFailures::read).transpose().map(drop)
}

fn supervise(request: &CheckRequest, all: &[Check]) -> Result<()> {
    let checks = selection(request, all)?;
    if request.list {
        let lines = checks.iter().map(|check| format!("{:48} {}\n", check.name, check.symbols.join(" ")));
        return Ok(write::print(&lines.collect::<String>())?);
    }
    if surroundings::is_inside_launcher() && !request.launch.names_a_launch() {
        return Err(Error::usage(
            "check starts its own ranks: run it without a launcher, or name one with --launcher",
        ));
    }
    let command = request.launch.launcher.command()?;
    let placement = request.launch.placement.placements(&command)?.remove(0);
    let flags = Vec::from_iter(request.assume_gpu_aware.then(|| "--assume-gpu-aware".to_owned()));
    let repeat_flags = [flags.clone(), command.as_flags(&placement)].concat();
    let mut ledger = Ledger::new(request, &checks, repeat_flags, command.host_file())?;

    let arguments = ["check".into()].into_iter().chain(flags.iter().map(Into::into)).collect();
    let patience = request.launch.launcher.timeout.unwrap_or(PATIENCE);
    let mut supervisor = Supervisor::new(ProcessLauncher::new(command, arguments)?, patience);
    let outcome = launch_all(&mut supervisor, &placement, &checks, &mut ledger);
    ledger.finish(outcome)
}

fn launch_all(
    supervisor: &mut Supervisor<ProcessLauncher>,
    placement: &Placement,
    checks: &[&Check],
    ledger: &mut Ledger,
) -> Result<()> {
    let task = |check: &&Check| CheckTask { name: check.name.clone() };
    let mut present = Vec::new();
    for check in checks {
        match check.is_present() {
            Ok(()) => present.push(*check),
            Err(error) => ledger.done(&task(check), Err(error))?,
        }
    }
    let is_shared = |check: &Check| matches!(check.launch, Launch::Shared(_));
    present.sort_by_key(|check| (!is_shared(check), check.startup()));
    // A control, to tell a launcher that does not work from a way of starting MPI that does not. Its verdict
    // is reported only if it was selected, and then it is run again.
    if present.first().is_some_and(|first| first.startup() != Startup::PLAIN) {
        let tasks = &[CheckTask { name: PLAIN_START.into() }];
        supervisor.perform(Batch { tasks, placement, tests_start: true, tests_end: true }, ledger)?;
    }
    ledger.progress = Progress::new(present.len());
    present.chunk_by(|a, b| is_shared(a) && a.launch == b.launch).try_for_each(|batch| {
        let tasks: &[_] = &batch.iter().map(task).collect::<Vec<_>>();
        let tests_start = batch[0].launch != Launch::Shared(Startup::PLAIN);
        supervisor.perform(Batch { tasks, placement, tests_start, tests_end: !is_shared(batch[0]) }, ledger)
    })
}
