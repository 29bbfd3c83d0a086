//! `mpimark run`: a selection of benchmarks, under a launcher that it starts or one that started it.

mod attempts;
mod collector;
mod experiment;
mod omb_side;
mod task;

use std::collections::BTreeSet;
use std::time::Duration;

use collector::Collector;
use mpimark_results::limits::Limits;
use mpimark_results::{Row, stats};
use task::{BenchmarkTask, check_requests, common_startup};

use super::selection::{Names, select};
use super::worker;
use crate::benchmarks::{self, Benchmark, Plan, Repetition, RowListener, Setting, Settings};
use crate::cli::RunRequest;
use crate::error::{Error, JobResult, Result, survive};
use crate::launch::{Batch, Casualty, Placement, ProcessLauncher, Supervisor, Tracker};
use crate::mpi::Threads;
use crate::random::{fresh_key, shuffled};
use crate::{job, surroundings};

/// Each selected benchmark, with its plan or the reason why it has none.
type Selection = Vec<(BenchmarkTask, Result<Plan>)>;

pub fn run(request: RunRequest) -> JobResult<()> {
    if let Some(assignment) = &request.launch.launcher.worker {
        return worker::serve(assignment, |tasks| task::perform(tasks, &request.options));
    }
    let selection = selection(&request)?;
    if surroundings::is_inside_launcher() && !request.launch.names_a_launch() {
        return inside_launcher(&request, selection);
    }
    Ok(supervise(&request, selection)?)
}

/// Fails on the mistakes in a request that show before any launch.
pub fn check_request(request: &RunRequest) -> Result<()> {
    read_limits(request, &selection(request)?).map(drop)
}

fn selection(request: &RunRequest) -> Result<Selection> {
    let settings = &request.options.settings;
    // Each benchmark would find only its own folder taken, and be skipped for having failed before.
    settings.validation.iter().try_for_each(|validation| validation.check_log_is_new())?;
    if settings.counted.file.is_some() {
        return Err(Error::usage(
            "the file of -P holds one benchmark; leave out :FILE, and keep the counts with -o",
        ));
    }
    let all: Vec<&Benchmark> = benchmarks::all().iter().collect();
    let families: BTreeSet<&str> = all.iter().flat_map(|benchmark| benchmark.all_families()).collect();
    let families = Vec::from_iter(families).join(", ");
    let hint = format!("give benchmarks from `mpimark list`, globs, or families: {families}");
    let patterns = &request.launch.patterns;
    // Nobody's disk is written to unasked.
    let names_files =
        |word: &str| word.trim().eq_ignore_ascii_case("io") || word.to_lowercase().contains("file");
    let wants_files = patterns.iter().flat_map(|pattern| pattern.split(',')).any(names_files);
    let is_asked_for = |benchmark: &&Benchmark| wants_files || !benchmark.takes(Setting::Files);
    let tasks = select(patterns, &all, names, &hint)?.into_iter().filter(is_asked_for).map(BenchmarkTask);
    let selection = Selection::from_iter(tasks.map(|task| (task, task.plan(settings))));
    if selection.is_empty() {
        return Err(Error::usage("only benchmarks that write files match; give their names, or io"));
    }
    Ok(selection)
}

fn read_limits(request: &RunRequest, selection: &Selection) -> Result<Option<Limits>> {
    let Some(path) = &request.limits else { return Ok(None) };
    let limits = Limits::read(path)?;
    let is_selected = |name: &&str| selection.iter().any(|(task, _)| task.0.name == *name);
    let names = limits.names();
    let refusal = match names.iter().find(|name| !is_selected(name)) {
        None if names.is_empty() => "it has limits only on links, which `mpimark links` judges".into(),
        None => return Ok(Some(limits)),
        Some(name) if benchmarks::find(name).is_some() => {
            format!("the limit on {name} matches no row; select that benchmark too")
        }
        Some(name) => format!("the limit on {name:?} matches no row; `mpimark list` names the benchmarks"),
    };
    Err(Error::usage(refusal).about(path.display()))
}

/// What a benchmark can be selected by.
fn names(benchmark: &Benchmark) -> Names {
    let groups = benchmark.all_families().map(str::to_owned).chain([format!("osu_{}", benchmark.name)]);
    Names { own: benchmark.name.clone(), groups: groups.collect() }
}

fn plans(selection: &Selection) -> impl Iterator<Item = &Plan> {
    selection.iter().flat_map(|(_, plan)| plan)
}

fn inside_launcher(request: &RunRequest, selection: Selection) -> JobResult<()> {
    if request.launches() > 1 || request.sides.is_given() {
        let flags = if request.sides.is_given() { "--vary or --side" } else { "--launches" };
        let advice = format!("{flags} needs to start the ranks itself: run mpimark without a launcher");
        return Err(Error::usage(advice).into());
    }
    job::with_mpi(common_startup(plans(&selection)), |job| {
        let world = job.world();
        world.agree(plans(&selection).try_for_each(|plan| plan.check_request_in(job)))?;
        let limits = world.on_first(|| read_limits(request, &selection))?;
        let mut collector = world.agree(Collector::new(request, job.is_leader(), limits, None))?;
        let run = job.describe(request.options.settings.describe())?;
        for plan in world.agree(collector.started(run).and_then(|()| collector.admit(selection, 1)))? {
            let task = BenchmarkTask(plan.benchmark);
            collector.begun(&task);
            match survive(benchmarks::run_on_part(
                job,
                &plan,
                &mut RowListener(|row: &Row| collector.row(row.clone())),
            )) {
                Ok(outcome) => {
                    if let Err(failure) = world.agree(collector.done(&task, outcome.map(|()| String::new())))
                    {
                        collector.break_off();
                        return Err(failure);
                    }
                }
                Err(error) => {
                    // The abort that follows reports this error, which matters more than one in printing it.
                    let _ = collector.lost(&task, Casualty::Error(error.clone()));
                    collector.break_off();
                    return Err(error.about(task).into());
                }
            }
        }
        if request.options.destination.keeps_json() {
            collector.note_controls(job.controls());
        }
        world.agree(collector.finish(Ok(())))
    })
}

/// How long a row may take before it counts as a hang: generous for its number of rounds.
fn default_patience(settings: &Settings) -> Duration {
    let iterations = settings.iterations.unwrap_or(if settings.validation.is_some() { 1000 } else { 0 });
    let rounds = settings.validation.as_ref().map_or(1, |_| 1 + settings.extra_rounds.unwrap_or(5));
    let seconds =
        20.0 + 4.0 * settings.budget + 0.1 * ((iterations + settings.warmup.unwrap_or(0)) * rounds) as f64;
    Duration::from_secs_f64(seconds.round())
}

fn supervise(request: &RunRequest, selection: Selection) -> Result<()> {
    let (command, sides) = (request.launch.launcher.command()?, request.sides.sides()?);
    let mut placements = request.launch.placement.placements(&command)?;
    placements.iter().try_for_each(|placement| check_requests(plans(&selection), placement.ranks))?;
    let limits = read_limits(request, &selection)?;
    let patience = request.launch.launcher.timeout.unwrap_or(default_patience(&request.options.settings));
    let [side] = &sides[..] else {
        let benchmarks = Vec::from_iter(selection.iter().map(|(task, _)| task.0));
        return experiment::conduct(request, sides, &benchmarks, limits, patience);
    };
    placements.iter_mut().for_each(|placement| placement.environment.clone_from(&side.environment));
    let mut collector = Collector::new(request, true, limits, command.host_file())?;
    let plans = collector.admit(selection, placements.len())?;

    let launcher = ProcessLauncher::new(command, request.words.clone())?;
    let mut supervisor = Supervisor::new(launcher, patience);
    let outcome = placements.iter().try_for_each(|placement| {
        collector.begin_placement();
        launch_all(&mut supervisor, placement, &plans, request.launches(), &mut collector)
    });
    collector.finish(outcome)
}

fn launch_all(
    supervisor: &mut Supervisor<ProcessLauncher>,
    placement: &Placement,
    plans: &[Plan],
    launches: usize,
    collector: &mut Collector,
) -> Result<()> {
    let mut perform = |plans: &[&Plan], collector: &mut Collector| {
        let tasks = plans.iter().map(|plan| BenchmarkTask(plan.benchmark));
        let tasks: &[_] = &tasks.filter(|task| !collector.has_given_up(task)).collect::<Vec<_>>();
        let tests_start = common_startup(plans.iter().copied()).threads != Threads::Single;
        supervisor.perform(Batch { tasks, placement, tests_start, tests_end: false }, collector)
    };

    // MPI starts once a launch, so an interval for that takes launches of its own.
    if let Some(init) = plans.iter().find(|plan| plan.benchmark.repetition == Repetition::OncePerLaunch) {
        for _ in launches..stats::FEWEST {
            collector.quietly(|collector| perform(&[init], collector))?;
        }
    }
    for launch in 0..launches {
        collector.launch = launch;
        // Shuffled, so that drift and the after-effects of one benchmark fall on no other in particular.
        let order =
            if launches > 1 { shuffled(plans.len(), fresh_key()) } else { (0..plans.len()).collect() };
        let mut order: Vec<&Plan> = order.into_iter().map(|index| &plans[index]).collect();
        order.sort_by_key(|plan| plan.startup());
        order.chunk_by(|a, b| a.startup() == b.startup()).try_for_each(|batch| perform(batch, collector))?;
    }
    Ok(())
}
