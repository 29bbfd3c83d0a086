//! `mpimark run`: a selection of benchmarks, under a launcher that it starts or one that started it.

mod collector;

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use collector::Collector;

use super::worker;
use crate::benchmarks::{self, Benchmark, Event, Listener, Plan, Repetition, Settings};
use crate::cli::RunRequest;
use crate::commands::selection::{Names, select};
use crate::error::{Error, JobResult, Result, survive};
use crate::launch::channel::{self, Message};
use crate::launch::{Casualty, Supervisor, Tracker};
use crate::mpi::Startup;
use crate::random::mix;
use crate::{job, surroundings};
use mpimark_results::Row;
use mpimark_results::stats;

pub fn run(request: RunRequest) -> JobResult<()> {
    let settings = &request.options.settings;
    if let Some(tasks) = &request.launch.worker {
        return work(tasks, settings);
    }
    // Each benchmark would find only its own folder taken, and be skipped for having failed before.
    settings.validation.iter().try_for_each(|validation| validation.check_log_is_new())?;
    let all: Vec<&Benchmark> = benchmarks::all().iter().collect();
    let families: BTreeSet<&str> = all.iter().flat_map(|benchmark| benchmark.all_families()).collect();
    let hint = format!(
        "give benchmarks from `mpimark list`, globs, or families: {}",
        Vec::from_iter(families).join(", ")
    );
    let selected = select(&request.launch.patterns, &all, names, &hint)?;
    let plans: Vec<(&Benchmark, Result<Plan>)> =
        selected.into_iter().map(|it| (it, plan(it, settings))).collect();

    let mut runnable = plans.iter().flat_map(|(_, plan)| plan);
    runnable.try_for_each(|plan| plan.check_request(request.launch.ranks))?;

    if surroundings::is_inside_launcher() && !request.launch.names_a_launch() {
        return inside_launcher(&request, plans);
    }
    let mut collector = Collector::new(&request, true)?;
    let plans = collector.admit(plans, request.launches)?;
    let outcome = supervise(&request, &plans, &mut collector);
    Ok(collector.finish(outcome)?)
}

/// What a benchmark can be selected by.
fn names(benchmark: &Benchmark) -> Names {
    let groups = benchmark.all_families().map(str::to_owned).chain([format!("osu_{}", benchmark.name)]);
    Names { own: benchmark.name.clone(), groups: groups.collect() }
}

fn plan(benchmark: &'static Benchmark, settings: &Settings) -> Result<Plan> {
    if benchmark.repetition == Repetition::Never {
        return Err(Error::usage("it measures nothing"));
    }
    let mut settings = settings.clone();
    if let Some(log) = settings.validation.as_mut().and_then(|validation| validation.log.as_mut()) {
        log.push(&benchmark.name);
    }
    Plan::new(benchmark, settings)
}

/// Passes on the rows of a benchmark.
struct Rows<F>(F);

impl<F: FnMut(&Row) -> Result<()>> Listener for Rows<F> {
    fn on_event(&mut self, _: &Plan, event: Event) -> Result<()> {
        if let Event::Row(row) = event { self.0(row) } else { Ok(()) }
    }
}

/// Thread support slows every call, so it is asked for only if all the plans need it.
fn common_startup<'a>(plans: impl Iterator<Item = &'a Plan>) -> Startup {
    plans.map(Plan::startup).min().unwrap_or_default()
}

/// A rank that a supervisor has started.
fn work(tasks: &[String], settings: &Settings) -> JobResult<()> {
    let known = tasks.iter().filter_map(|name| benchmarks::find(name));
    let tasks: Vec<(&str, Plan)> =
        known.map(|it| Ok((it.name.as_str(), plan(it, settings)?))).collect::<Result<_>>()?;
    let startup = common_startup(tasks.iter().map(|(_, plan)| plan));
    worker::serve(startup, settings.describe(), &tasks, |job, plan| {
        let mut rows = Rows(|row: &Row| channel::send(&Message::Row(row.clone().into())));
        benchmarks::run(job, plan, &mut rows).map(|()| String::new())
    })
}

fn inside_launcher(request: &RunRequest, plans: Vec<(&Benchmark, Result<Plan>)>) -> JobResult<()> {
    if request.launches > 1 {
        return Err(Error::usage(
            "--launches needs to start the ranks itself: run mpimark without a launcher",
        )
        .into());
    }
    job::with_mpi(common_startup(plans.iter().flat_map(|(_, plan)| plan)), |job| {
        let world = job.world();
        let mut collector = world.agree(Collector::new(request, job.is_leader()))?;
        let run = job.describe(request.options.settings.describe())?;
        let plans = world.agree(collector.started(run).and_then(|()| collector.admit(plans, 1)))?;
        for plan in &plans {
            collector.begun(&plan.benchmark.name);
            match survive(benchmarks::run(job, plan, &mut Rows(|row: &Row| collector.row(row.clone())))) {
                Err(error) => {
                    let lost = collector.lost(&plan.benchmark.name, Casualty::Error(error.clone()));
                    // The abort that follows reports the error itself.
                    let _ = collector.finish(lost);
                    return Err(error.about(&plan.benchmark.name).into());
                }
                Ok(outcome) => {
                    world.agree(collector.done(&plan.benchmark.name, outcome.map(|()| String::new())))?
                }
            }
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

fn supervise(request: &RunRequest, plans: &[Plan], collector: &mut Collector) -> Result<()> {
    let patience = request.launch.timeout.unwrap_or(default_patience(&request.options.settings));
    let mut supervisor =
        Supervisor::new(request.launch.launcher()?, std::env::args_os().skip(1).collect(), patience)?;

    // MPI starts once a launch, so an interval for that takes launches of its own.
    if let Some(init) = plans.iter().find(|plan| plan.benchmark.repetition == Repetition::OncePerLaunch) {
        for _ in request.launches..stats::FEWEST {
            collector.quietly(|collector| supervisor.perform(&[&init.benchmark.name], false, collector))?;
        }
    }
    let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    for launch in 0..request.launches as u64 {
        let mut order: Vec<(u64, &Plan)> =
            (0..).zip(plans).filter(|(_, plan)| !collector.has_ended(plan)).collect();
        // Shuffled, so that drift and the after-effects of one benchmark fall on no other in particular.
        let place = |index| if request.launches > 1 { mix(mix(seed, launch), index) } else { index };
        order.sort_by_key(|&(index, plan)| (plan.startup(), place(index)));
        for batch in order.chunk_by(|a, b| a.1.startup() == b.1.startup()) {
            let tasks: Vec<&str> = batch.iter().map(|(_, plan)| plan.benchmark.name.as_str()).collect();
            supervisor.perform(&tasks, false, collector)?;
        }
    }
    Ok(())
}
