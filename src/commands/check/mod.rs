//! `mpimark check`: starts the ranks, and reports on each check.

mod known;
mod launches;
mod ledger;
mod reproducers;
mod searching;
mod sides;
mod task;

use std::path::Path;

use known::KnownFailures;
use launches::{Launches, Placements};
use ledger::Ledger;
use mpimark_results::write;
use tempfile::TempDir;

use super::selection::{Names, select};
use super::worker;
use crate::checks::{self, Check, Context, PATIENCE};
use crate::cli::CheckRequest;
use crate::error::{Error, JobResult, Result};
use crate::launch::{ProcessLauncher, Record, Supervisor};
use crate::surroundings;

pub fn check(request: CheckRequest) -> JobResult<()> {
    let (all, scratch) = (checks::all(request.assume_gpu_aware), request.scratch.clone().unwrap_or_default());
    let context = Context { heartbeat: || worker::report(&Record::Progress), scratch };
    match (&request.launch.launcher.worker, &request.spawned) {
        (Some(assignment), _) => worker::serve(assignment, |tasks| task::perform(tasks, &all, &context)),
        (None, Some(name)) => task::perform_as_child(name, &all, &context),
        (None, None) => Ok(supervise(&request, &all)?),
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
    let (command, sides) = (request.launch.launcher.command()?, request.sides.sides()?);
    let [side] = &sides[..] else {
        return check_request(request).and_then(|()| sides::check_each(request, &sides));
    };
    let mut usual = request.launch.placement.placements(&command)?.remove(0);
    usual.environment.clone_from(&side.environment);
    let placements = &Placements::new(usual, &command);
    let flags = Vec::from_iter(request.assume_gpu_aware.then(|| "--assume-gpu-aware".to_owned()));
    let repeat_flags = |check: &Check| [flags.clone(), command.as_flags(placements.of(check))].concat();
    let mut ledger = Ledger::new(request, &checks, repeat_flags, command.host_file())?;

    let uses_files = checks.iter().any(|check| check.uses_files && check.is_present().is_ok());
    let scratch = uses_files.then(|| scratch_folder(request)).transpose()?;
    let scratch_flag = scratch.iter().flat_map(|folder| ["--scratch".into(), folder.path().into()]);
    let arguments =
        ["check".into()].into_iter().chain(flags.iter().map(Into::into)).chain(scratch_flag).collect();
    let patience = request.launch.launcher.timeout.unwrap_or(PATIENCE);
    let supervisor = Supervisor::new(ProcessLauncher::new(command, arguments)?, patience);
    let outcome = Launches { supervisor, placements, request, ledger: &mut ledger }.perform(&checks);
    drop(scratch);
    ledger.finish(outcome)
}

/// A new folder for the files of the checks, which goes with all that is in it.
fn scratch_folder(request: &CheckRequest) -> Result<TempDir> {
    let new_in = |folder: &Path| tempfile::Builder::new().prefix("mpimark-scratch-").tempdir_in(folder);
    let made = match &request.scratch {
        Some(folder) => new_in(folder),
        None => new_in(Path::new(".")).or_else(|_| new_in(&std::env::temp_dir())),
    };
    made.map_err(|error| {
        Error::machine(format!("cannot make a scratch folder: {error}; name another with --scratch"))
    })
}
