//! The harness's own traffic: statistics, verdicts and agreement between ranks.
//!
//! It goes through the `PMPI_` names, so that a profiler sees only the calls under test, and a tool that
//! corrupts those cannot also corrupt the verdict on them.

use std::ffi::c_int;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::comm::Comm;
use super::ffi::{self, narrow};
use crate::error::{Error, JobError, JobResult, Result};

impl Comm<'_> {
    /// A barrier that is no part of any benchmark's method.
    pub fn meet(&self) -> Result<()> {
        // SAFETY: the communicator is live.
        unsafe { call!(PMPI_Barrier(self.raw)) }
    }

    /// The same, asleep: many libraries spin while they wait, and would take a core from ranks at work.
    pub fn meet_asleep(&self) -> Result<()> {
        // SAFETY: the communicator is live, and MPI writes the request and the flag.
        unsafe {
            let (mut request, mut done) = (ffi::RSMPI_REQUEST_NULL, 0);
            call!(PMPI_Ibarrier(self.raw, &mut request))?;
            while done == 0 {
                std::thread::sleep(Duration::from_micros(500));
                call!(PMPI_Test(&mut request, &mut done, ffi::RSMPI_STATUS_IGNORE))?;
            }
        }
        Ok(())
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

    /// Every rank's value, in rank order. It travels as JSON, which reads the same on any host.
    pub fn all_gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>> {
        let garbled = |error| Error::finding(format!("a message between ranks is garbled: {error}"));
        let mut own = serde_json::to_vec(value).map_err(garbled)?;
        let width = self.max(own.len() as f64)? as usize;
        own.resize(width, b' ');
        let mut all = vec![0u8; width * self.size()];
        let count: c_int = narrow(width)?;
        // SAFETY: `own` holds `count` bytes, and `all` as many for each rank.
        unsafe {
            let (own, all, byte) = (own.as_ptr().cast(), all.as_mut_ptr().cast(), ffi::mpimark_BYTE);
            call!(PMPI_Allgather(own, count, byte, all, count, byte, self.raw))?;
        }
        all.chunks(width).map(|text| serde_json::from_slice(text).map_err(garbled)).collect()
    }

    /// Turns an error on any rank into the same, shared error on all: that of the lowest rank.
    ///
    /// Only for work that leaves no rank waiting when another fails.
    pub fn agree<T>(&self, outcome: Result<T>) -> JobResult<T> {
        if self.max(f64::from(outcome.is_err()))? == 0.0 {
            return Ok(outcome?);
        }
        let errors = self.all_gather(&outcome.as_ref().err().cloned())?;
        match errors.into_iter().flatten().next() {
            Some(error) => Err(JobError::Shared(error)),
            None => Ok(outcome?),
        }
    }

    /// Sends a time to `peer`.
    pub fn post_time(&self, peer: usize, time: f64) -> Result<()> {
        let peer = narrow(peer)?;
        // SAFETY: one double is read.
        unsafe { call!(PMPI_Send((&raw const time).cast(), 1, ffi::RSMPI_DOUBLE, peer, TIME_TAG, self.raw)) }
    }

    pub fn take_time(&self, peer: usize) -> Result<f64> {
        let (mut time, peer) = (0.0f64, narrow(peer)?);
        // SAFETY: one double is written.
        unsafe {
            let (time, status) = ((&raw mut time).cast(), ffi::RSMPI_STATUS_IGNORE);
            call!(PMPI_Recv(time, 1, ffi::RSMPI_DOUBLE, peer, TIME_TAG, self.raw, status))?;
        }
        Ok(time)
    }

    /// Has `late` enter `operation` well after the others, and gives the ranks that left it before then.
    ///
    /// The evidence is a message sent on leaving and seen before entering, so a slow machine can hide an
    /// early leaver but never invent one.
    pub fn early_leavers(&self, late: usize, operation: impl FnOnce() -> Result<()>) -> Result<Vec<usize>> {
        const DELAY: Duration = Duration::from_millis(25);
        let others = || (0..self.size()).filter(|&rank| rank != late);
        let mut leavers = Vec::new();
        self.meet()?;
        if self.rank() == late {
            let start = Instant::now();
            while start.elapsed() < DELAY && leavers.len() < self.size() - 1 {
                std::thread::sleep(Duration::from_millis(1));
                leavers.clear();
                for rank in others() {
                    leavers.extend(self.has_time_from(rank)?.then_some(rank));
                }
            }
            operation()?;
            others().try_for_each(|rank| self.take_time(rank).map(drop))?;
        } else {
            operation()?;
            self.post_time(late, 0.0)?;
        }
        Ok(self.all_gather(&leavers)?.concat())
    }

    fn has_time_from(&self, peer: usize) -> Result<bool> {
        let mut found = 0;
        // SAFETY: MPI writes one int.
        unsafe {
            call!(PMPI_Iprobe(narrow(peer)?, TIME_TAG, self.raw, &mut found, ffi::RSMPI_STATUS_IGNORE))?
        };
        Ok(found != 0)
    }
}

/// The largest tag that every library allows; no benchmark uses it.
const TIME_TAG: c_int = 32767;
