//! A collective as the timing loop drives it.

use super::layout;
use crate::benchmarks::metric::Metric;
use crate::error::Result;
use crate::measure::Workload;
use crate::mpi::Buffer;
use crate::mpi::collective::Collective;
use crate::validate::{Findings, Regions, Round};

pub const METRIC: Metric = Metric::Latency { operations: 1 };

pub struct Calling<'a> {
    pub collective: Collective<'a>,
    /// Made anew for each iteration, since the root may have moved.
    regions: Option<Regions<'a>>,
}

impl<'a> Calling<'a> {
    pub fn new(collective: Collective<'a>) -> Self {
        Self { collective, regions: None }
    }

    /// A barrier moves no data. What it owes is that nobody leaves before everybody has entered.
    pub fn validate_barrier(&mut self, findings: &mut Findings) -> Result<()> {
        let comm = self.collective.comm();
        for late in [0, comm.size() - 1] {
            if comm.leaves_early(late, || self.collective.run())? {
                findings.add("barrier", 0, format!("a wait for rank {late}"), "an early exit".into());
            }
        }
        Ok(())
    }
}

impl Workload for Calling<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.collective.rotate(iteration)
    }

    #[inline]
    fn run(&mut self) -> Result<()> {
        self.collective.run()
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        match &mut self.regions {
            Some(regions) if !round.is_first => regions.fill(round),
            regions => regions.insert(layout::regions(&self.collective)?).fill(round),
        }
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.as_mut().map_or(Ok(()), |regions| regions.verify(findings))
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.collective.buffers().map(Buffer::clone).into()
    }
}
