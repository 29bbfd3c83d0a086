//! The ranks' side of `mpimark links`: every ordered pair of hosts, in rounds, and then the outliers alone.
//!
//! One rank on each host takes part. Rank 0 keeps the table, and gives the orders that depend on it. What the
//! table means is for `mpimark_results::links` to say.

mod direction;
mod rounds;
mod watchdog;

use std::collections::HashSet;
use std::time::Duration;

use direction::{Effort, Reading};
use mpimark_results::limits::LinkBounds;
use mpimark_results::links::{self, Link, Matrix, Placed};
pub use rounds::Rounds;
use serde::{Deserialize, Serialize};

use crate::benchmarks::{Accelerator, Link as Pair};
use crate::device::Place;
use crate::error::{Error, JobResult, Result};
use crate::job::Job;
use crate::mpi::{Comm, Startup, Threads};

const IN_ROUND: Effort = Effort { samples: 4, seconds: 0.04 };
/// A retest decides whether a host is accused.
const ALONE: Effort = Effort { samples: 12, seconds: 0.1 };

/// The watchdog is a thread, which calls no MPI.
pub fn startup(accelerator: Option<Accelerator>) -> Startup {
    Startup { threads: Threads::Funneled, gpu: accelerator.map(|it| it.gpu), ..Startup::PLAIN }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LinkSettings {
    /// The bytes of a message.
    pub size: usize,
    /// How far below the typical bandwidth an outlier lies, as a share of it.
    pub tolerance: f64,
    /// Run only this many rounds.
    pub rounds: Option<usize>,
    /// Links past these are retested too.
    pub bounds: LinkBounds,
    /// The time for one link that counts as a hang.
    pub patience: Duration,
    pub accelerator: Option<Accelerator>,
    pub assume_gpu_aware: bool,
}

impl LinkSettings {
    fn place(&self) -> Place {
        self.accelerator.map_or(Place::Host, |accelerator| accelerator.place)
    }
}

/// On rank 0, is given the links of each round, and each retested one. Hosts count as in the run's list.
pub type LinkListener<'l> = dyn FnMut(&[Placed]) -> Result<()> + 'l;

/// Whether the job's hosts are enough and not too many. Only rank 0 can tell.
pub fn admit(job: &Job) -> Result<()> {
    match first_rank_of_each_host(job).len() {
        1 => Err(Error::usage(
            "links needs ranks on at least 2 hosts; run it in an allocation, or give the launcher a list of hosts",
        )),
        hosts if hosts > links::MOST_HOSTS => Err(too_many(hosts)),
        _ => Ok(()),
    }
}

pub fn too_many(hosts: usize) -> Error {
    Error::usage(format!(
        "links takes at most {} hosts, and this job has {hosts}; test the machine in parts",
        links::MOST_HOSTS
    ))
}

/// Collective, on a job that is [admitted](admit).
pub fn run(job: &Job, settings: &LinkSettings, listener: &mut LinkListener) -> JobResult<()> {
    if let Some(accelerator) = settings.accelerator {
        job.require_gpu(accelerator.gpu, [accelerator.place; 2], settings.assume_gpu_aware)?;
    }
    let members = first_rank_of_each_host(job);
    let is_member = Vec::from_iter((0..job.ranks.len()).map(|rank| members.binary_search(&rank).is_ok()));
    job.among_members(&is_member, |job| {
        let hosts = job.world().broadcast(&Vec::from_iter(job.hosts().into_iter().map(str::to_owned)))?;
        let matrix = Matrix::new(if job.is_leader() { hosts.clone() } else { Vec::new() });
        Survey { comm: job.world(), hosts, settings, matrix, listener }.run()
    })
}

fn first_rank_of_each_host(job: &Job) -> Vec<usize> {
    let mut seen = HashSet::new();
    (0..job.ranks.len()).filter(|&rank| seen.insert(&job.ranks[rank].host)).collect()
}

struct Survey<'a, 'l> {
    /// One rank for each host.
    comm: &'a Comm<'a>,
    hosts: Vec<String>,
    settings: &'a LinkSettings,
    /// Empty except on rank 0.
    matrix: Matrix,
    listener: &'a mut LinkListener<'l>,
}

impl Survey<'_, '_> {
    fn run(&mut self) -> JobResult<()> {
        let (rounds, own) = (Rounds { hosts: self.comm.size() }, self.comm.rank());
        for round in rounds.sample(self.settings.rounds) {
            let upward = rounds
                .partner(round, own)
                .map(|other| Pair { sender: own.min(other), receiver: own.max(other) });
            self.step(upward.into_iter().flat_map(|pair| [pair, pair.reversed()]), false)?;
        }
        // Enough for all links of a few bad hosts. With more, the time would grow with the square of the hosts.
        let mut retests_left = 4 * self.comm.size();
        loop {
            let retests = self.comm.broadcast(&self.worth_retesting(retests_left))?;
            if retests.is_empty() {
                return Ok(());
            }
            retests_left -= retests.len();
            for (sender, receiver) in retests {
                self.step([sender, receiver].contains(&own).then_some(Pair { sender, receiver }), true)?;
            }
        }
    }

    /// The outliers first, since a limit that most links breach would use up all retests.
    fn worth_retesting(&self, most: usize) -> Vec<(usize, usize)> {
        let is_new = |&(from, to): &_| self.matrix.get(from, to).is_none_or(|link| !link.retested);
        let new = |links: Vec<_>| Vec::from_iter(links.into_iter().filter(is_new).take(most));
        let outliers = new(links::outliers(&self.matrix, self.settings.tolerance));
        if outliers.is_empty() { new(self.settings.bounds.breaching(&self.matrix)) } else { outliers }
    }

    /// Measures these links of this rank, while the other ranks measure theirs. Collective.
    fn step(&mut self, pairs: impl IntoIterator<Item = Pair>, is_retest: bool) -> JobResult<()> {
        let mut own = None;
        for pair in pairs {
            let measure = || {
                direction::measure(
                    self.comm,
                    pair,
                    self.settings.size,
                    self.settings.place(),
                    if is_retest { ALONE } else { IN_ROUND },
                )
            };
            let ends = [pair.sender, pair.receiver].map(|end| self.hosts[end].as_str());
            let reading = watchdog::watch(ends, self.settings.patience / 2, measure)?;
            own = own.or(reading.map(|reading| (pair, reading)));
        }
        // Bookkeeping must not reach a host whose link is still being timed.
        self.comm.meet_asleep()?;
        let readings = Vec::from_iter(self.comm.gather(&own)?.into_iter().flatten());
        let news = self.record(&readings, is_retest);
        // Agreeing also keeps every rank from starting the next step while this one is under way.
        self.comm.agree(if news.is_empty() { Ok(()) } else { (self.listener)(&news) })
    }

    /// Enters one step's readings in the table, and gives the links that have changed.
    fn record(&mut self, readings: &[(Pair, Reading)], retested: bool) -> Vec<Placed> {
        let mut news = Vec::new();
        let mut set = |matrix: &mut Matrix, Pair { sender, receiver }, link| {
            let link = matrix.get(sender, receiver).map_or(link, |earlier| best_of(earlier, link));
            matrix.set(sender, receiver, link);
            news.push((sender, receiver, link));
        };
        for &(pair, Reading { link, .. }) in readings {
            set(&mut self.matrix, pair, Link { retested, ..link });
        }
        for &(pair, Reading { link, .. }) in readings.iter().filter(|(_, reading)| reading.has_wrong_reply) {
            // After a sample of rounds, the way back may have no entry to bear it.
            let back = self.matrix.get(pair.receiver, pair.sender).map(|back| (pair.reversed(), back));
            let (pair, link) = back.unwrap_or((pair, Link { retested, ..link }));
            set(&mut self.matrix, pair, Link { wrong_data: true, ..link });
        }
        news
    }
}

fn best_of(earlier: Link, retest: Link) -> Link {
    Link {
        bandwidth: earlier.bandwidth.max(retest.bandwidth),
        latency: earlier.latency.min(retest.latency),
        wrong_data: earlier.wrong_data || retest.wrong_data,
        ..retest
    }
}
