//! One benchmark at one size: what its traffic is given, and what it gives back.

use mpimark_results::{Congestion, Overlap, stats};

use super::metric::Metric;
use super::ranks::Link;
use super::settings::{Choices, Settings};
use crate::error::Result;
use crate::job::Job;
use crate::measure::{Conditions, Counters, Protocol, Schedule, Timing, TimingLoop, Workload};
use crate::mpi::{Comm, Op, Payload};
use crate::validate::{Findings, Regions};

/// What all trials of a run share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub job: &'a Job<'a>,
    /// The job's world, or the same ranks with a topology.
    pub comm: &'a Comm<'a>,
    /// Those that this rank is on.
    pub links: &'a [Link],
    /// How many the whole job has.
    pub link_count: usize,
    pub settings: &'a Settings,
    pub choices: Choices,
    pub conditions: Conditions,
    pub counters: Option<&'a Counters>,
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub context: Context<'a>,
    pub payload: &'a Payload<'a>,
    pub op: Op,
    /// Messages in flight at once.
    pub window: usize,
    pub schedule: Schedule,
}

pub struct Measurement {
    pub timing: Timing,
    pub metric: Metric,
    pub findings: Findings,
    pub overlap: Option<Overlap>,
    pub congestion: Option<Congestion>,
    /// As [`Row::beside`](mpimark_results::Row::beside).
    pub beside: Vec<(&'static str, f64)>,
    pub note: Option<&'static str>,
    /// What this rank's counters have counted in the timed iterations.
    pub counts: Vec<f64>,
}

impl Measurement {
    pub fn new(timing: Timing, metric: Metric, findings: Findings) -> Self {
        let (overlap, congestion, beside, note, counts) = Default::default();
        Self { timing, metric, findings, overlap, congestion, beside, note, counts }
    }

    /// The median time of an iteration.
    pub fn seconds(&self) -> f64 {
        stats::median(&self.timing.samples).unwrap_or(0.0)
    }

    /// Takes in another pass over the same row: its median under this name, and any wrong data that it found.
    pub fn set_beside(&mut self, name: &'static str, other: Self) {
        self.beside.push((name, other.metric.value(other.seconds())));
        self.findings.mismatches.splice(0..0, other.findings.mismatches);
    }
}

impl Context<'_> {
    pub fn own_links(&self) -> impl Iterator<Item = Link> {
        self.links.iter().copied()
    }
}

impl<'a> Trial<'a> {
    /// Runs a workload through the timing loop. Collective.
    pub fn measure(
        &self,
        workload: &mut dyn Workload,
        protocol: Protocol,
        metric: Metric,
    ) -> Result<Measurement> {
        let Context { comm, conditions, counters, .. } = self.context;
        let clock_cost = self.schedule.clock_cost.filter(|_| conditions.allow_batches(protocol));
        let mut timing_loop = TimingLoop::new(comm, protocol, conditions)?;
        timing_loop.counters = counters;
        let timing = Schedule { clock_cost, ..self.schedule }
            .follow(comm, &mut |stage| timing_loop.run(workload, stage))?;
        let counts = counters.map(Counters::take).unwrap_or_default();
        Ok(Measurement { counts, ..Measurement::new(timing, metric, timing_loop.findings) })
    }

    /// The same with each iteration timed by itself, for a workload that prepares each.
    pub fn unbatched(&self) -> Self {
        Self { schedule: Schedule { clock_cost: None, ..self.schedule }, ..*self }
    }

    /// As many as were asked for, or the most below that into which the elements divide.
    pub fn partitions(&self) -> usize {
        (1..=self.context.settings.partitions)
            .rfind(|&count| self.payload.elements().is_multiple_of(count))
            .unwrap_or(1)
    }

    pub fn validates(&self) -> bool {
        self.context.settings.validation.is_some()
    }

    pub fn regions(&self) -> Regions<'a> {
        Regions::new(self.payload, self.op, self.context.comm.size())
    }
}
