//! One benchmark at one size: what a family needs to build its workload, and what it gives back.

use super::family::Family;
use super::metric::Metric;
use super::plan::Plan;
use super::setup::Setup;
use super::{collective, one_sided, pt2pt};
use crate::error::{Error, Result};
use crate::measure::{Protocol, Schedule, Timing, TimingLoop, Workload};
use crate::mpi::{Comm, Op, Payload};
use crate::results::Overlap;
use crate::validate::{Findings, Regions};

pub struct Trial<'a> {
    pub setup: &'a Setup<'a>,
    pub plan: &'a Plan,
    pub comm: &'a Comm,
    pub payload: &'a Payload,
    pub op: Op,
    pub size: usize,
    pub window: usize,
}

pub struct Outcome {
    pub timing: Timing,
    pub metric: Metric,
    pub findings: Findings,
    pub overlap: Option<Overlap>,
}

impl<'a> Trial<'a> {
    pub fn run(&self, windows: &mut one_sided::Windows) -> Result<Outcome> {
        match self.plan.family() {
            Family::PingPong(exchange, _) => pt2pt::ping_pong(self, exchange),
            Family::Forked => pt2pt::ping_pong(self, pt2pt::Exchange::Blocking),
            Family::Threaded => pt2pt::threaded(self),
            Family::Stream(stream) => pt2pt::stream(self, stream),
            Family::Collective(operation, form) => collective::run(self, operation, form),
            Family::OneSided(one_sided) => one_sided::run(self, one_sided, windows),
            Family::Init | Family::Hello => Err(Error::usage("this benchmark has no message sizes")),
        }
    }

    pub fn schedule(&self, protocol: Protocol) -> Schedule {
        let batches = self.plan.conditions().allow_batches(protocol);
        self.plan.schedule(self.size, batches.then_some(self.setup.job.clock_cost))
    }

    /// Runs a workload through the timing loop. Collective.
    pub fn measure(
        &self,
        workload: &mut dyn Workload,
        protocol: Protocol,
        metric: Metric,
    ) -> Result<Outcome> {
        let mut timing_loop = TimingLoop::new(self.comm, protocol, self.plan.conditions())?;
        let timing =
            self.schedule(protocol).follow(self.comm, &mut |stage| timing_loop.run(workload, stage))?;
        Ok(Outcome { timing, metric, findings: timing_loop.findings, overlap: None })
    }

    pub fn regions(&self) -> Regions<'a> {
        Regions::new(self.payload, self.op, self.comm.size())
    }
}
