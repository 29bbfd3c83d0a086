//! Collectives in their three forms.

mod layout;
mod overlap;

use super::metric::Metric;
use super::trial::{Outcome, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::collective::{Collective, Flow, Form, Manner, Operation};
use crate::mpi::{Buffer, Comm};
use crate::validate::{Findings, Regions};

const METRIC: Metric = Metric::Latency { operations: 1 };

struct Calling<'a> {
    collective: Collective<'a>,
    /// Made anew for each round, since the root may have moved.
    regions: Option<Regions<'a>>,
}

pub fn run(trial: &Trial, operation: &'static Operation, form: Form) -> Result<Outcome> {
    let (settings, flow) = (&trial.plan.settings, operation.flow);
    let manner = Manner { form, op: trial.op, root: trial.plan.root(), in_place: settings.in_place };
    let collective = Collective::new(operation, manner, trial.comm, trial.payload)?;
    let mut calling = Calling { collective, regions: None };

    if !matches!(flow, Flow::Broadcast | Flow::Nothing) {
        trial.comm.barrier()?;
    }
    let protocol = Protocol { timer: true, barrier_after: flow != Flow::Nothing, ..Protocol::default() };
    let mut outcome = trial.measure(&mut calling, protocol, METRIC)?;
    if form == Form::Nonblocking {
        outcome = overlap::run(trial, &mut calling, outcome)?;
    }
    if flow == Flow::Nothing && trial.plan.validates() {
        check_barrier(trial.comm, &mut calling, &mut outcome.findings)?;
    }
    calling.collective.free()?;
    Ok(outcome)
}

/// A barrier moves no data. What it owes is that nobody leaves before everybody has entered.
fn check_barrier(comm: &Comm, calling: &mut Calling, findings: &mut Findings) -> Result<()> {
    for late in [0, comm.size() - 1] {
        if comm.early_leavers(late, || calling.run())?.contains(&comm.rank()) {
            findings.add("barrier", 0, format!("a wait for rank {late}"), "an early exit".into());
        }
    }
    Ok(())
}

impl Workload for Calling<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.collective.rotate(iteration)
    }

    #[inline]
    fn run(&mut self) -> Result<()> {
        self.collective.start()?;
        self.collective.finish()
    }

    fn fill(&mut self, round: u64) -> Result<()> {
        self.regions.insert(layout::regions(&self.collective)?).fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.as_mut().map_or(Ok(()), |regions| regions.verify(findings))
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.collective.buffers().map(Buffer::clone).into()
    }
}
