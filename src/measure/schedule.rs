//! How many iterations to run: a fixed number, or as many as the interval needs.

use std::ops::Range;
use std::time::Instant;

use super::samples::{Samples, Timing};
use crate::error::Result;
use crate::mpi::Comm;
use mpimark_results::stats;

/// The share of a sample that reading the clock may take. Shorter iterations are timed in batches.
const CLOCK_SHARE: f64 = 0.002;
/// Seconds that a row may spend on its fewest samples, however small its budget.
const OVERTIME: f64 = 5.0;
/// A warm-up iteration that takes this many seconds needs no other after it.
const SLOW_ITERATION: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub enum Length {
    Fixed(u64),
    Adaptive(Goal),
}

/// Sample until the interval's half-width is within `precision` of the median, or `budget` seconds are spent.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub budget: f64,
    pub precision: f64,
    /// The samples to take in any case, unless they would last too long.
    pub fewest: u64,
}

impl Goal {
    /// How many of the fewest samples are still to be taken, at `cost` seconds each.
    fn owed(self, taken: u64, spent: f64, cost: f64) -> u64 {
        self.fewest.saturating_sub(taken).min(((self.budget.max(OVERTIME) - spent) / cost) as u64)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub warmup: u64,
    pub length: Length,
    /// The cost of reading the clock, if iterations may be timed in batches.
    pub clock_cost: Option<f64>,
    /// Take the mean from one span over all iterations.
    pub one_span: bool,
}

/// A run of iterations, the same on every rank.
pub struct Stage<'a> {
    pub iterations: Range<u64>,
    pub batch: u64,
    pub is_warmup: bool,
    pub samples: &'a mut Samples,
}

/// Hands out stages with consecutive iteration numbers.
struct Stages<'a> {
    run: &'a mut dyn FnMut(Stage) -> Result<()>,
    next: u64,
}

impl Stages<'_> {
    /// Gives the seconds that it took on this rank.
    fn run(&mut self, count: u64, batch: u64, is_warmup: bool, samples: &mut Samples) -> Result<f64> {
        let (start, iterations) = (Instant::now(), self.next..self.next + count);
        self.next = iterations.end;
        if count > 0 {
            (self.run)(Stage { iterations, batch, is_warmup, samples })?;
        }
        Ok(start.elapsed().as_secs_f64())
    }
}

impl Schedule {
    /// Has `run` perform each stage, and pools the result. Collective.
    pub fn follow(&self, comm: &Comm, run: &mut dyn FnMut(Stage) -> Result<()>) -> Result<Timing> {
        let mut stages = Stages { run, next: 0 };
        let mut pilot = Samples::with_room_for(self.warmup.min(Samples::LIMIT));
        let warming = stages.run(self.warmup, 1, true, &mut pilot)?;
        match self.length {
            Length::Fixed(iterations) => {
                let batch = self.batch(comm, &pilot)?.min(iterations / stats::BLOCKS as u64).max(1);
                let mut samples = Samples::with_room_for(iterations.div_ceil(batch));
                stages.run(iterations, batch, false, &mut samples)?;
                self.conclude(comm, &samples, iterations, batch, None)
            }
            Length::Adaptive(goal) => {
                let (batch, cost) = match comm.max(warming)? / self.warmup.max(1) as f64 {
                    cost if cost >= SLOW_ITERATION => (1, cost),
                    _ => self.pilot(comm, &mut stages, goal.budget / 10.0)?,
                };
                self.adapt(comm, stages, batch, cost, goal)
            }
        }
    }

    /// Warms up for `seconds`. Gives the iterations to a sample, and what a sample then costs.
    fn pilot(&self, comm: &Comm, stages: &mut Stages, seconds: f64) -> Result<(u64, f64)> {
        let (mut count, mut spent) = (1, 0.0);
        loop {
            let mut pilot = Samples::with_room_for(count);
            let took = comm.max(stages.run(count, 1, true, &mut pilot)?)?;
            spent += took;
            if spent >= seconds {
                let batch = self.batch(comm, &pilot)?;
                return Ok((batch, took / count as f64 * batch as f64));
            }
            count *= 2;
        }
    }

    fn adapt(&self, comm: &Comm, mut stages: Stages, batch: u64, cost: f64, goal: Goal) -> Result<Timing> {
        let mut samples = Samples::with_room_for(Samples::LIMIT);
        let (mut taken, mut spent) = (0, 0.0);
        let mut wanted = ((goal.budget / 4.0 / cost) as u64).max(goal.owed(0, 0.0, cost));
        loop {
            let count = wanted.clamp(1, Samples::LIMIT - taken);
            spent += comm.max(stages.run(count * batch, batch, false, &mut samples)?)?;
            taken += count;
            // Sums can differ in the last bit between ranks, so the verdict is agreed on.
            let spread = stats::half_width(&samples.pool(comm)?);
            let settled = comm.max(spread)? <= goal.precision && taken >= goal.fewest;
            let cost = spent / taken as f64;
            let affordable = (((goal.budget - spent) / cost) as u64).max(goal.owed(taken, spent, cost));
            if settled || affordable == 0 || taken == Samples::LIMIT {
                return self.conclude(comm, &samples, taken * batch, batch, Some(settled));
            }
            wanted = taken.min(affordable);
        }
    }

    /// Iterations to a sample, judged by the quickest timing rank.
    fn batch(&self, comm: &Comm, pilot: &Samples) -> Result<u64> {
        let Some(clock_cost) = self.clock_cost else { return Ok(1) };
        let iteration = stats::median(pilot.kept()).map(|seconds| seconds.max(clock_cost));
        let batch = iteration.map_or(1.0, |seconds| (clock_cost / seconds / CLOCK_SHARE).ceil());
        Ok(comm.max(batch.max(1.0))? as u64)
    }

    fn conclude(
        &self,
        comm: &Comm,
        own: &Samples,
        iterations: u64,
        batch: u64,
        settled: Option<bool>,
    ) -> Result<Timing> {
        let (own_mean, own_samples) = (own.mean(self.one_span), own.kept().to_vec());
        let (rank_means, samples) = (comm.gather(&own_mean)?, own.pool(comm)?);
        Ok(Timing { samples, rank_means, own_mean, own_samples, iterations, batch, settled })
    }
}
