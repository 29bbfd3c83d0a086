//! The one loop that drives every benchmark. Without validation it allocates nothing.

use super::clock::SharedClock;
use super::counters::Counters;
use super::progress::Pulse;
use super::samples::Samples;
use super::schedule::Stage;
use crate::error::Result;
use crate::mpi::{Buffer, Comm};
use crate::validate::{Findings, Round};

/// One rank's part in a benchmark. The value owns its buffers and requests.
pub trait Workload {
    /// One iteration: the calls that are timed.
    fn run(&mut self) -> Result<()>;

    /// Iterations back to back, with no dynamic dispatch between them.
    fn repeat(&mut self, iterations: u64) -> Result<()> {
        (0..iterations).try_for_each(|_| self.run())
    }

    /// Called before each iteration that is timed by itself.
    fn approach(&mut self, _iteration: u64) -> Result<()> {
        Ok(())
    }

    /// Called after such an iteration, if it counts toward the result.
    fn record(&mut self) {}

    /// Gives the next `run` its data, and poisons what it will receive.
    fn fill(&mut self, round: Round) -> Result<()>;

    /// Checks what the last `run` delivered.
    fn verify(&mut self, findings: &mut Findings) -> Result<()>;

    fn buffers(&self) -> Vec<Buffer>;
}

/// Calls that carry no data. If they owe anything else, their benchmark checks that itself.
pub struct Dataless<F>(pub F);

impl<F: FnMut() -> Result<()>> Workload for Dataless<F> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        self.0()
    }

    fn fill(&mut self, _: Round) -> Result<()> {
        Ok(())
    }

    fn verify(&mut self, _: &mut Findings) -> Result<()> {
        Ok(())
    }

    fn buffers(&self) -> Vec<Buffer> {
        Vec::new()
    }
}

/// What a benchmark's method puts around each iteration.
#[derive(Clone, Copy, Default)]
pub struct Protocol {
    /// Whether this rank reads the clock.
    pub timer: bool,
    pub barriers_before: usize,
    pub barrier_after: bool,
    /// Other ranks do not keep step with this one, so it must not wait for them in a barrier.
    pub unaccompanied: bool,
    /// Open MPI 5 may deliver a first partition before its receive is started. Filling the buffer would erase it,
    /// so the first round of validation waits until all ranks have done that.
    pub has_partitions: bool,
}

impl Protocol {
    /// Every rank reads the clock, and nothing stands between the iterations.
    pub const BACK_TO_BACK: Self = Self {
        timer: true,
        barriers_before: 0,
        barrier_after: false,
        unaccompanied: false,
        has_partitions: false,
    };
}

/// What the user adds to the method.
#[derive(Clone, Copy, Default)]
pub struct Conditions {
    /// Validate, with this many untimed rounds before each timed one.
    pub validation: Option<u64>,
    pub cold: bool,
    /// Some rank's managed memory is touched before each iteration.
    pub touches: bool,
    pub start_by_clock: bool,
}

impl Conditions {
    fn prepares_buffers(&self) -> bool {
        self.validation.is_some() || self.cold || self.touches
    }

    /// Whether nothing has to happen between iterations, so that several can share one sample.
    pub fn allow_batches(&self, protocol: Protocol) -> bool {
        !self.prepares_buffers()
            && !self.start_by_clock
            && protocol.barriers_before == 0
            && !protocol.barrier_after
    }
}

#[inline]
fn counted(counters: Option<&Counters>, iterations: u64, work: impl FnOnce() -> Result<()>) -> Result<()> {
    match counters {
        Some(counters) => counters.count(iterations, work),
        None => work(),
    }
}

pub struct TimingLoop<'a> {
    comm: &'a Comm<'a>,
    protocol: Protocol,
    conditions: Conditions,
    clock: Option<SharedClock>,
    pulse: Pulse,
    pub counters: Option<&'a Counters>,
    pub findings: Findings,
}

impl<'a> TimingLoop<'a> {
    /// Collective if the conditions ask for a start by the clock.
    pub fn new(comm: &'a Comm<'a>, mut protocol: Protocol, conditions: Conditions) -> Result<Self> {
        // Otherwise one rank's filling or flushing would be timed as another's waiting.
        if conditions.prepares_buffers() && !protocol.unaccompanied {
            protocol.barriers_before = protocol.barriers_before.max(1);
        }
        let clock = conditions.start_by_clock.then(|| SharedClock::synchronize(comm)).transpose()?;
        Ok(Self {
            comm,
            protocol,
            conditions,
            clock,
            pulse: Pulse::start(),
            counters: None,
            findings: Findings { rank: comm.rank(), ..Findings::default() },
        })
    }

    pub fn run(&mut self, workload: &mut dyn Workload, stage: Stage) -> Result<()> {
        if stage.batch > 1 {
            return self.run_batches(workload, stage);
        }
        let iterations = stage.iterations.clone();
        self.run_each(workload, iterations, stage)
    }

    fn run_batches(
        &mut self,
        workload: &mut dyn Workload,
        Stage { iterations, batch, samples, .. }: Stage,
    ) -> Result<()> {
        // A batch lasts microseconds, and even looking at the time after each would show in it.
        const BATCHES_TO_A_BEAT: u64 = 256;
        let stretch = if self.pulse.has_hook() { batch * BATCHES_TO_A_BEAT } else { u64::MAX };
        for first in iterations.clone().step_by(stretch as usize) {
            let count = stretch.min(iterations.end - first);
            counted(self.counters, count, || match self.protocol.timer {
                true => self.time_batches(workload, count, batch, samples),
                false => workload.repeat(count),
            })?;
            self.pulse.beat()?;
        }
        Ok(())
    }

    fn time_batches(
        &self,
        workload: &mut dyn Workload,
        iterations: u64,
        batch: u64,
        samples: &mut Samples,
    ) -> Result<()> {
        let mut start = self.comm.now();
        for first in (0..iterations).step_by(batch as usize) {
            let count = batch.min(iterations - first);
            workload.repeat(count)?;
            let end = self.comm.now();
            samples.push(start, end, count);
            start = end;
        }
        Ok(())
    }

    /// Times the given iterations of a stage one by one.
    pub fn run_each(
        &mut self,
        workload: &mut dyn Workload,
        iterations: impl Iterator<Item = u64>,
        stage: Stage,
    ) -> Result<()> {
        let Conditions { cold, touches, .. } = self.conditions;
        let buffers = if cold || touches { workload.buffers() } else { Vec::new() };
        let counters = self.counters.filter(|_| !stage.is_warmup);
        for iteration in iterations {
            workload.approach(iteration)?;
            if let Some(extra_rounds) = self.conditions.validation {
                self.rehearse(workload, iteration, extra_rounds)?;
            }
            buffers.iter().try_for_each(if cold { Buffer::evict } else { Buffer::touch })?;
            match &self.clock {
                Some(clock) => clock.await_start(self.comm)?,
                None => (0..self.protocol.barriers_before).try_for_each(|_| self.comm.barrier())?,
            }

            counted(counters, 1, || {
                let start = self.protocol.timer.then(|| self.comm.now());
                workload.run()?;
                start.into_iter().for_each(|start| stage.samples.push(start, self.comm.now(), 1));
                Ok(())
            })?;

            if self.protocol.barrier_after && self.clock.is_none() {
                self.comm.barrier()?;
            }
            if !stage.is_warmup {
                workload.record();
            }
            if self.conditions.validation.is_some() {
                workload.verify(&mut self.findings)?;
            }
            self.pulse.beat()?;
        }
        Ok(())
    }

    /// Runs and checks the untimed rounds of an iteration, then fills the buffers for the timed one.
    fn rehearse(&mut self, workload: &mut dyn Workload, iteration: u64, extra_rounds: u64) -> Result<()> {
        self.findings.iteration = iteration;
        let first = iteration * (extra_rounds + 1);
        let round =
            |index| Round { number: first + index, is_first: index == 0, is_timed: index == extra_rounds };
        for index in 0..extra_rounds {
            workload.fill(round(index))?;
            if self.protocol.barrier_after || (self.protocol.has_partitions && round(index).number == 0) {
                self.comm.barrier()?;
            }
            workload.run()?;
            workload.verify(&mut self.findings)?;
            self.pulse.beat()?;
        }
        workload.fill(round(extra_rounds))
    }
}
