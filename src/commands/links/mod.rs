//! `mpimark links`: every pair of hosts, under a launcher that it starts or one that started it.

mod collector;
mod task;

use std::path::Path;
use std::time::Duration;

use collector::Collector;
use mpimark_results::limits::Limits;
use mpimark_results::links::{MOST_HOSTS, Placed};
use task::LinksTask;

use super::reachable::Reachable;
use super::worker;
use crate::benchmarks::Accelerator;
use crate::cli::{HostOptions, LinksRequest};
use crate::error::{Error, JobResult, Result};
use crate::launch::{Record, Tracker};
use crate::links::{self, LinkSettings};
use crate::{job, surroundings};

const MESSAGE_BYTES: usize = 1 << 20;
const METHOD: &str =
    "the best of a few validated samples in rounds of disjoint pairs; outliers retested alone";

pub fn links(request: &LinksRequest) -> JobResult<()> {
    if let Some(assignment) = &request.hosts.launcher.worker {
        return worker::serve(assignment, perform);
    }
    if surroundings::is_inside_launcher() && !request.hosts.names_a_launch() {
        return inside_launcher(request);
    }
    Ok(supervise(request)?)
}

/// Reads the file of limits, so only one process calls it.
fn settings_and_limits(request: &LinksRequest) -> Result<(LinkSettings, Option<Limits>)> {
    let limits = request.limits.as_deref().map(Limits::read).transpose()?;
    let size = request.message_size.or(limits.as_ref().and_then(Limits::link_size).map(|size| size as usize));
    let size = size.unwrap_or(MESSAGE_BYTES).max(1);
    limits.iter().try_for_each(|limits| limits.check_links(size as u64))?;
    // Enough for both directions of a link of 1 MB/s.
    let patience = Duration::from_secs(20 + 2 * size as u64 / 1_000_000);
    let settings = LinkSettings {
        size,
        tolerance: request.tolerance / 100.0,
        rounds: request.rounds,
        bounds: limits.as_ref().map(Limits::link_bounds).unwrap_or_default(),
        patience: request.hosts.launcher.timeout.unwrap_or(patience),
        accelerator: request.accelerator,
        assume_gpu_aware: request.assume_gpu_aware,
    };
    Ok((settings, limits))
}

fn method(accelerator: Option<Accelerator>) -> String {
    METHOD.to_owned() + &accelerator.map(|it| format!("; {} memory", it.place.name())).unwrap_or_default()
}

fn prepare<'a>(request: &'a LinksRequest, host_file: Option<&Path>) -> Result<Collector<'a>> {
    let (settings, limits) = settings_and_limits(request)?;
    Collector::new(request, settings, limits, job::planned_run(method(request.accelerator)), host_file)
}

/// Fails on the mistakes in a request that show before any launch.
pub fn check_request(request: &LinksRequest) -> Result<()> {
    settings_and_limits(request).map(drop)
}

fn supervise(request: &LinksRequest) -> Result<()> {
    let HostOptions { placement: options, launcher } = &request.hosts;
    let launcher = launcher.command()?;
    let placement = match options.has_counts() {
        true => options.placements(&launcher)?.remove(0),
        false => launcher.without(&launcher.one_per_host(), &options.without)?,
    };
    let hosts = placement.nodes.unwrap_or(if options.has_counts() { 0 } else { launcher.hosts().len() });
    if hosts > MOST_HOSTS {
        return Err(links::too_many(hosts));
    }
    let mut collector = prepare(request, launcher.host_file())?;
    let (task, patience) = (LinksTask(collector.settings.clone()), collector.settings.patience);
    let reachable = Reachable { subcommand: "links", launcher, placement, patience, fewest_hosts: 2 };
    let outcome = reachable.perform(task, &mut collector);
    collector.finish(outcome)
}

fn perform(tasks: &[LinksTask]) -> JobResult<()> {
    let accelerator = tasks.first().and_then(|task| task.0.accelerator);
    worker::perform_all(
        links::startup(accelerator),
        method(accelerator),
        links::admit,
        tasks,
        |job, LinksTask(settings)| {
            let mut report = |links: &[Placed]| worker::report(&Record::Links(links.to_vec()));
            links::run(job, settings, &mut report).map(|()| String::new())
        },
    )
}

fn inside_launcher(request: &LinksRequest) -> JobResult<()> {
    job::with_mpi(links::startup(request.accelerator), |job| {
        let world = job.world();
        let mut collector = world.on_first(|| {
            links::admit(job)?;
            let mut collector = prepare(request, None)?;
            collector.started(job.describe(method(request.accelerator))?).map(|()| Some(collector))
        })?;
        let settings = world.broadcast(&collector.as_ref().map(|collector| collector.settings.clone()))?;
        let settings = settings.ok_or_else(|| Error::bug("rank 0 sent no settings"))?;
        links::run(job, &settings, &mut |links| {
            collector.iter_mut().for_each(|collector| collector.links(links));
            Ok(())
        })?;
        world.agree(collector.map_or(Ok(()), |collector| collector.finish(Ok(()))))
    })
}
