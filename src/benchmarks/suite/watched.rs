//! The plainest workload: some calls, and the regions that they must leave right.

use crate::error::Result;
use crate::measure::Workload;
use crate::mpi::Buffer;
use crate::validate::{Findings, Regions, Round};

pub struct Watched<'a, F> {
    pub regions: Regions<'a>,
    pub calls: F,
}

impl<F: FnMut() -> Result<()>> Workload for Watched<'_, F> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        (self.calls)()
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.regions.buffers()
    }
}
