//! The harness's own traffic: barriers, sums and single numbers.
//!
//! It goes through the `PMPI_` names, so that a profiler sees only the calls under test, and a tool that
//! corrupts those cannot also corrupt the verdict on them.

use std::collections::HashSet;
use std::ffi::c_int;
use std::time::{Duration, Instant};

use super::comm::Comm;
use super::ffi::{self, narrow};
use crate::error::Result;

pub struct Meeting<'a> {
    request: ffi::MPI_Request,
    _comm: &'a Comm<'a>,
}

impl Meeting<'_> {
    /// Whether every rank has arrived.
    pub fn is_over(&mut self) -> Result<bool> {
        let mut done = 0;
        // SAFETY: the request is live or null, and MPI writes it and the flag.
        unsafe { call!(PMPI_Test(&mut self.request, &mut done, ffi::RSMPI_STATUS_IGNORE))? };
        Ok(done != 0)
    }
}

impl Comm<'_> {
    /// A barrier that is no part of any benchmark's method.
    pub fn meet(&self) -> Result<()> {
        // SAFETY: the communicator is live.
        unsafe { call!(PMPI_Barrier(self.raw)) }
    }

    /// The same, asleep: many libraries spin while they wait, and would take a core from ranks at work.
    pub fn meet_asleep(&self) -> Result<()> {
        let (start, mut meeting) = (Instant::now(), self.begin_meeting()?);
        while !meeting.is_over()? {
            // A long wait wakes seldom, and a short one ends soon.
            std::thread::sleep(
                (start.elapsed() / 32).clamp(Duration::from_micros(500), Duration::from_millis(10)),
            );
        }
        Ok(())
    }

    /// Arrives at such a barrier without waiting there. The meeting must be seen to be over.
    pub fn begin_meeting(&self) -> Result<Meeting<'_>> {
        // SAFETY: the communicator is live, and MPI writes the request.
        unsafe {
            let mut request = ffi::RSMPI_REQUEST_NULL;
            call!(PMPI_Ibarrier(self.raw, &mut request))?;
            Ok(Meeting { request, _comm: self })
        }
    }

    /// Replaces each value by its sum over the ranks, which all pass the same number of values.
    pub fn sum(&self, values: &mut [f64]) -> Result<()> {
        // SAFETY: this constant is never written.
        self.combine(values, unsafe { ffi::RSMPI_SUM })
    }

    pub fn max(&self, value: f64) -> Result<f64> {
        let mut values = [value];
        // SAFETY: this constant is never written.
        self.combine(&mut values, unsafe { ffi::RSMPI_MAX })?;
        Ok(values[0])
    }

    /// The same, and a barrier that opens only once rank 0 has done `first` with the result. For a few ranks: it
    /// goes through rank 0, and so avoids MPICH's shared-memory collectives, which spin on a crowded core.
    pub fn max_after(&self, value: f64, first: impl FnOnce(f64) -> Result<()>) -> Result<f64> {
        let (mut own, mut all) = (value, vec![value; self.size()]);
        // SAFETY: this constant is never written.
        let double = unsafe { ffi::RSMPI_DOUBLE };
        // SAFETY: one double is read, and `all` has room for one from each rank.
        unsafe {
            call!(PMPI_Gather(
                (&raw const own).cast(),
                1,
                double,
                all.as_mut_ptr().cast(),
                1,
                double,
                0,
                self.raw
            ))?
        };
        if self.rank() == 0 {
            let max = all.iter().copied().fold(value, f64::max);
            first(max)?;
            all.fill(max);
        }
        // SAFETY: the same, the other way.
        unsafe {
            call!(PMPI_Scatter(
                all.as_ptr().cast(),
                1,
                double,
                (&raw mut own).cast(),
                1,
                double,
                0,
                self.raw
            ))?
        };
        Ok(own)
    }

    fn combine(&self, values: &mut [f64], op: ffi::MPI_Op) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let (count, values) = (narrow(values.len())?, values.as_mut_ptr().cast());
        // SAFETY: `values` holds `count` doubles.
        unsafe {
            call!(PMPI_Allreduce(ffi::mpimark_IN_PLACE, values, count, ffi::RSMPI_DOUBLE, op, self.raw))
        }
    }

    /// How many ranks pass true.
    pub fn count(&self, holds: bool) -> Result<usize> {
        let mut count = [f64::from(holds)];
        self.sum(&mut count).map(|()| count[0] as usize)
    }

    pub fn send_number(&self, peer: usize, number: f64) -> Result<()> {
        let peer = narrow(peer)?;
        // SAFETY: one double is read.
        unsafe {
            call!(PMPI_Send((&raw const number).cast(), 1, ffi::RSMPI_DOUBLE, peer, NUMBER_TAG, self.raw))
        }
    }

    pub fn receive_number(&self, peer: usize) -> Result<f64> {
        self.take_from(narrow(peer)?)
    }

    fn take_from(&self, peer: c_int) -> Result<f64> {
        let mut number = 0.0f64;
        // SAFETY: one double is written.
        unsafe {
            let (number, status) = ((&raw mut number).cast(), ffi::RSMPI_STATUS_IGNORE);
            call!(PMPI_Recv(number, 1, ffi::RSMPI_DOUBLE, peer, NUMBER_TAG, self.raw, status))?;
        }
        Ok(number)
    }

    /// Has `late` enter `operation` well after the others, and says whether this rank left it before then.
    ///
    /// The evidence is a message sent on leaving and seen before entering, so a slow machine can hide an
    /// early leaver but never invent one. A rank that has waited out the delay has no such message to send.
    pub fn leaves_early(&self, late: usize, operation: impl FnOnce() -> Result<()>) -> Result<bool> {
        const DELAY: Duration = Duration::from_millis(25);
        // SAFETY: this constant is never written.
        let anyone = unsafe { ffi::RSMPI_ANY_SOURCE };
        let mut leavers = Vec::new();
        self.meet()?;
        let start = Instant::now();
        while self.rank() == late && start.elapsed() < DELAY && leavers.len() < self.size() - 1 {
            std::thread::sleep(Duration::from_millis(1));
            while self.has_number_from(anyone)? {
                leavers.push(self.take_from(anyone)? as usize);
            }
        }
        operation()?;
        let is_quick = self.rank() != late && start.elapsed() < DELAY * 9 / 10;
        if is_quick {
            self.send_number(late, self.rank() as f64)?;
        }
        let sent = self.count(is_quick)?;
        if self.rank() == late {
            (leavers.len()..sent).try_for_each(|_| self.take_from(anyone).map(drop))?;
        }

        let leavers: HashSet<usize> = self.gather(&leavers)?.into_iter().flatten().collect();
        let ranks = if self.rank() == 0 { self.size() } else { 0 };
        self.scatter(&Vec::from_iter((0..ranks).map(|rank| leavers.contains(&rank))))
    }

    fn has_number_from(&self, peer: c_int) -> Result<bool> {
        let mut found = 0;
        // SAFETY: MPI writes one int.
        unsafe { call!(PMPI_Iprobe(peer, NUMBER_TAG, self.raw, &mut found, ffi::RSMPI_STATUS_IGNORE))? };
        Ok(found != 0)
    }
}

/// The largest tag that every library allows; no benchmark uses it.
const NUMBER_TAG: c_int = 32767;
