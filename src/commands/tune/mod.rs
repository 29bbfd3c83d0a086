//! `mpimark tune`: finds the fastest of the library's own collective algorithms, and writes settings that
//! choose them.

mod choices;
mod folder;
mod race;
mod task;
mod track;
mod tuner;
mod vendors;

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use folder::Folder;
use mpimark_results::experiment::Experiment;
use mpimark_results::{Library, Results, Run, write};
use task::{Heat, TuneTask};
use track::Track;
use tuner::{Contest, Tuner};
use vendors::Vendor;

use super::selection::{Names, select};
use super::worker;
use crate::benchmarks::Settings;
use crate::cli::TuneRequest;
use crate::error::{Error, JobResult, Kind, Result, warn, worst};
use crate::launch::{Environment, Placement, ProcessLauncher, Supervisor};
use crate::mpi::collective::OPERATIONS;
use crate::{job, output, surroundings};

/// The share of `--minutes` for the races. The rest is for confirming their winners.
const SEARCH_SHARE: f64 = 0.6;

pub fn tune(request: &TuneRequest) -> JobResult<()> {
    match &request.launch.launcher.worker {
        Some(assignment) => worker::serve(assignment, |tasks| task::perform(tasks, &request.output)),
        None => Ok(supervise(request)?),
    }
}

fn supervise(request: &TuneRequest) -> Result<()> {
    let start = Instant::now();
    if surroundings::is_inside_launcher() && !request.launch.names_a_launch() {
        return Err(Error::usage(
            "tune starts its own ranks: run it without a launcher, or name one with --launcher",
        ));
    }
    let (heats, command) = (heats(request)?, request.launch.launcher.command()?);
    let placements = request.launch.placement.placements(&command)?;
    if HashSet::<_>::from_iter(placements.iter().map(|it| it.ranks)).len() < placements.len() {
        return Err(Error::usage("rules go by the number of ranks, so no two placements may have the same"));
    }
    let folder = Folder::claim(&request.output)?;
    let arguments = vec!["tune".into(), "--output".into(), folder.file("").into()];
    let patience =
        request.launch.launcher.timeout.unwrap_or(Duration::from_secs_f64(20.0 + request.budget / 250.0));
    let supervisor = Supervisor::new(ProcessLauncher::new(command, arguments)?, patience);
    let mut track = Track { supervisor, neutral: Environment::new(), deadline: None };

    let (library, vendor, contests) = ask(&mut track, &placements[0], heats, request)?;
    let forced =
        contests.iter().flat_map(|contest| vendor.force(&contest.heat.collective, &contest.algorithms[0]));
    let variables = forced.chain(vendor.settings(&[], "").environment).map(|(name, _)| name);
    track.neutral =
        variables.filter(|name| std::env::var_os(name).is_some()).map(|name| (name, None)).collect();

    let results = Results::new(Run { library, ..job::planned_run(String::new()) });
    let (choices, unconfirmed, notes, has_a_result, is_cut_short) = Default::default();
    let mut tuner =
        Tuner { track, vendor, folder, choices, results, unconfirmed, notes, has_a_result, is_cut_short };
    let deadline =
        |share: f64| request.minutes.map(|minutes| start + Duration::from_secs_f64(60.0 * minutes * share));
    let outcome = search_and_confirm(&mut tuner, &placements, &contests, deadline);
    if tuner.is_cut_short {
        warn("--minutes ran out; what was not measured keeps the default");
    }
    if !tuner.has_a_result {
        warn("no race was finished, so the folder stays as it was");
        return outcome;
    }
    tuner.results.run.complete = outcome.is_ok() && !tuner.is_cut_short;
    worst([outcome, tuner.save().map(drop), output::print(&text(&tuner))])
}

/// The collectives that the user has selected, each with its sizes.
fn heats(request: &TuneRequest) -> Result<Vec<Heat>> {
    let all = Vec::from_iter(OPERATIONS.iter().filter(|it| !it.flow.among_neighbors()).map(|it| it.name));
    let names = |name: &str| Names { own: name.into(), groups: Vec::new() };
    let heat = |collective: &str| {
        let plan = task::plan(collective, Settings { sizes: request.message_size, ..Settings::default() });
        let sizes =
            plan.map(|plan| plan.sizes(plan.cases.allowed[0])).map_err(|error| error.about(collective))?;
        let sizes = sizes.into_iter().map(|size| size as u64).collect();
        Ok(Heat { collective: collective.into(), sizes, budget: request.budget / 1e3, validates: false })
    };
    let hint = format!("the collectives are {}", all.join(", "));
    select(&request.launch.patterns, &all, names, &hint)?.into_iter().map(heat).collect()
}

/// Asks the running library what there is to race.
fn ask(
    track: &mut Track,
    placement: &Placement,
    heats: Vec<Heat>,
    request: &TuneRequest,
) -> Result<(Library, Box<dyn Vendor>, Vec<Contest>)> {
    let nothing = |error: Error| {
        if error.kind == Kind::Lacking { error.about("the library has nothing to tune") } else { error }
    };
    let lap =
        track.lap(placement, Environment::new(), &[TuneTask::Ask]).map_err(nothing)?.unwrap_or_default();
    if let Some((_, how)) = lap.failures.first() {
        return Err(Error::finding(format!("asking the library for its algorithms {how}")));
    }
    let (library, controls) = (lap.run.library, serde_json::from_str(&lap.remark).map_err(Error::bug)?);
    let vendor =
        vendors::recognise(controls, library.loaded_file.as_deref().map(Path::new)).map_err(nothing)?;

    let contests =
        heats.into_iter().map(|heat| Contest { algorithms: vendor.algorithms(&heat.collective), heat });
    let (contests, fixed): (Vec<_>, Vec<_>) = contests.partition(|contest| !contest.algorithms.is_empty());
    let names = Vec::from_iter(fixed.iter().map(|contest| &*contest.heat.collective)).join(", ");
    let reason = format!("it offers no choice by size and ranks for {names}");
    if contests.is_empty() {
        return Err(nothing(Error::lacking(reason)));
    } else if !fixed.is_empty() && !request.launch.patterns.is_empty() {
        warn(format_args!("{}: {reason}", library.name()));
    }
    Ok((library, vendor, contests))
}

fn search_and_confirm(
    tuner: &mut Tuner,
    placements: &[Placement],
    contests: &[Contest],
    deadline: impl Fn(f64) -> Option<Instant>,
) -> Result<()> {
    tuner.track.deadline = deadline(SEARCH_SHARE);
    let mut raced = Vec::new();
    for placement in placements {
        let mut ranks = None;
        for contest in contests {
            ranks = tuner.race(placement, contest)?.or(ranks);
        }
        raced.extend(ranks.map(|ranks| (placement, ranks)));
    }
    tuner.track.deadline = deadline(1.0);
    raced.retain(|(_, ranks)| tuner.unconfirmed.contains(ranks));
    raced
        .into_iter()
        .try_for_each(|(placement, ranks)| tuner.confirm(placement, ranks, contests[0].heat.budget))
}

fn text(tuner: &Tuner) -> String {
    let gains = Experiment::of(&tuner.results.results).map(|it| write::standings::text(&it) + "\n");
    let script = tuner.folder.file(folder::SCRIPT).display().to_string();
    let usage = (!tuner.choices.rules().is_empty())
        .then(|| format!("To apply them: . {}", shell_words::quote(&script)));
    let lines = tuner.notes.iter().cloned().chain(tuner.comments()).chain(usage);
    gains.into_iter().chain(lines.map(|line| write::plain(&line) + "\n")).collect()
}
