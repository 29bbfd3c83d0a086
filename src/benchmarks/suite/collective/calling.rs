//! A collective as the timing loop drives it.

use super::layout;
use crate::benchmarks::metric::Metric;
use crate::benchmarks::suite::overlap::Nonblocking;
use crate::error::Result;
use crate::measure::Workload;
use crate::mpi::collective::Collective;
use crate::mpi::{Buffer, InFlight};
use crate::validate::{Findings, Regions, Round};

pub const METRIC: Metric = Metric::Latency { operations: 1 };

pub struct Calling<'a> {
    pub collective: Collective<'a>,
    /// Which of several groups this is. Each has data of its own, so that one's cannot pass for another's.
    pub group: u64,
    /// Made anew for each iteration, since the root may have moved.
    regions: Option<Regions<'a>>,
}

impl<'a> Calling<'a> {
    pub fn new(collective: Collective<'a>) -> Self {
        Self { collective, group: 0, regions: None }
    }

    pub fn free(self) -> Result<()> {
        self.collective.free()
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

impl Nonblocking for Calling<'_> {
    fn run_around(&mut self, meanwhile: &mut dyn FnMut(&mut InFlight) -> Result<()>) -> Result<()> {
        let mut in_flight = self.collective.start()?;
        meanwhile(&mut in_flight)?;
        in_flight.wait()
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
        let round = Round { number: round.number ^ self.group.reverse_bits(), ..round };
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
