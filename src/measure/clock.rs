//! What the clock costs, and one time for all ranks.

use crate::error::Result;
use crate::mpi::Comm;

/// Seconds that one reading of the clock takes: the best of a few runs, since noise only adds.
pub fn clock_cost(comm: &Comm) -> f64 {
    const READINGS: u32 = 32;
    let run = |_| {
        let start = comm.now();
        let end = (0..READINGS).fold(start, |_, _| comm.now());
        (end - start) / f64::from(READINGS)
    };
    (0..8).map(run).fold(f64::INFINITY, f64::min)
}

/// Rank 0's clock as seen from this rank, for starting at one instant. A barrier releases ranks at
/// different times, and the skew is then measured as part of the operation.
pub struct SharedClock {
    offset: f64,
    /// How far ahead to set a start, so that every rank hears of it in time.
    notice: f64,
}

impl SharedClock {
    /// Rank 0's time spreads down a binary tree. Each rank takes its offset from the quickest of several round
    /// trips to its parent, and then answers its two children. Collective.
    pub fn synchronize(comm: &Comm) -> Result<Self> {
        const TRIPS: usize = 16;
        let (rank, mut quickest, mut offset) = (comm.rank(), f64::INFINITY, 0.0);
        for parent in rank.checked_sub(1).into_iter().flat_map(|before| [before / 2; TRIPS]) {
            let asked = comm.now();
            comm.send_number(parent, asked)?;
            let (told, heard) = (comm.receive_number(parent)?, comm.now());
            if heard - asked < quickest {
                (quickest, offset) = (heard - asked, told - asked.midpoint(heard));
            }
        }
        for child in (2 * rank + 1..comm.size()).take(2).flat_map(|child| [child; TRIPS]) {
            comm.receive_number(child)?;
            comm.send_number(child, comm.now() + offset)?;
        }

        let mut agreeing = f64::INFINITY;
        for _ in 0..TRIPS {
            let start = comm.now();
            comm.max(0.0)?;
            agreeing = agreeing.min(comm.now() - start);
        }
        Ok(Self { offset, notice: 4.0 * comm.max(agreeing)? })
    }

    /// Returns on all ranks at the same instant, shortly after the last one has called it.
    pub fn await_start(&self, comm: &Comm) -> Result<()> {
        let start = comm.max(comm.now() + self.offset)? + self.notice - self.offset;
        while comm.now() < start {}
        Ok(())
    }
}
