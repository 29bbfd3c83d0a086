//! The one-sided calls, which exist only inside an epoch.

use std::ffi::c_int;

use super::epoch::Epoch;
use super::ffi::{self, narrow};
use super::op::Op;
use super::payload::Message;
use crate::error::{Error, Result};

/// A byte offset in the memory that a rank exposes.
#[derive(Clone, Copy)]
pub struct Target {
    pub rank: usize,
    pub offset: usize,
}

impl<'env> Epoch<'env> {
    /// The rank and displacement at which the first message's payload lies, if it is inside the window
    /// and the other messages have the same payload.
    #[inline]
    fn aim(&self, target: Target, first: &Message, others: &[&Message]) -> Result<(c_int, ffi::MPI_Aint)> {
        if others.iter().any(|other| !std::ptr::eq(other.payload, first.payload)) {
            return Err(Error::bug("the buffers of a one-sided call hold different payloads"));
        }
        if self.only.is_some_and(|only| only != target.rank) {
            return Err(Error::bug("an access goes to a rank that its epoch does not cover"));
        }
        let displacement = self.window.displacement(target.rank, target.offset, first.payload.room(1))?;
        Ok((narrow(target.rank)?, displacement))
    }

    /// The same for a call that takes no count.
    #[inline]
    fn aim_at_one(
        &self,
        target: Target,
        first: &Message,
        others: &[&Message],
    ) -> Result<(c_int, ffi::MPI_Aint)> {
        if first.payload.items() != 1 {
            return Err(Error::bug("this one-sided call works on exactly one element"));
        }
        self.aim(target, first, others)
    }

    #[inline]
    pub fn put(&self, origin: &'env Message, target: Target) -> Result<()> {
        let ((rank, at), (data, kind), window) =
            (self.aim(target, origin, &[])?, origin.parts(), self.window.raw);
        // SAFETY: both ends hold the payload, and the message outlives the epoch.
        unsafe {
            call_counted!(origin.payload, |n| MPI_Put / MPI_Put_c(data, n, kind, rank, at, n, kind, window))
        }
    }

    #[inline]
    pub fn get(&self, result: &'env Message, target: Target) -> Result<()> {
        let ((rank, at), (data, kind), window) =
            (self.aim(target, result, &[])?, result.parts(), self.window.raw);
        // SAFETY: both ends hold the payload, and the message outlives the epoch.
        unsafe {
            call_counted!(result.payload, |n| MPI_Get / MPI_Get_c(data, n, kind, rank, at, n, kind, window))
        }
    }

    /// `MPI_Rput` and its wait, after which the origin's buffer is free again.
    #[inline]
    pub fn put_by_request(&self, origin: &'env Message, target: Target) -> Result<()> {
        let ((rank, at), (data, kind), window) =
            (self.aim(target, origin, &[])?, origin.parts(), self.window.raw);
        // SAFETY: both ends hold the payload, and the message outlives the epoch.
        unsafe {
            let mut request = ffi::RSMPI_REQUEST_NULL;
            call_counted!(origin.payload, |n| MPI_Rput
                / MPI_Rput_c(data, n, kind, rank, at, n, kind, window, &mut request))?;
            call!(MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE))
        }
    }

    /// `MPI_Rget` and its wait.
    #[inline]
    pub fn get_by_request(&self, result: &'env Message, target: Target) -> Result<()> {
        let ((rank, at), (data, kind), window) =
            (self.aim(target, result, &[])?, result.parts(), self.window.raw);
        // SAFETY: both ends hold the payload, and the message outlives the epoch.
        unsafe {
            let mut request = ffi::RSMPI_REQUEST_NULL;
            call_counted!(result.payload, |n| MPI_Rget
                / MPI_Rget_c(data, n, kind, rank, at, n, kind, window, &mut request))?;
            call!(MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE))
        }
    }

    #[inline]
    pub fn accumulate(&self, origin: &'env Message, op: Op, target: Target) -> Result<()> {
        let ((rank, at), (data, kind), window) =
            (self.aim(target, origin, &[])?, origin.parts(), self.window.raw);
        // SAFETY: both ends hold the payload, and the message outlives the epoch.
        unsafe {
            call_counted!(origin.payload, |n| MPI_Accumulate
                / MPI_Accumulate_c(data, n, kind, rank, at, n, kind, op.raw(), window))
        }
    }

    #[inline]
    pub fn get_accumulate(
        &self,
        origin: &'env Message,
        result: &'env Message,
        op: Op,
        target: Target,
    ) -> Result<()> {
        let ((rank, at), window) = (self.aim(target, origin, &[result])?, self.window.raw);
        let ((data, kind), (fetched, _)) = (origin.parts(), result.parts());
        // SAFETY: all three buffers hold the payload, and the messages outlive the epoch.
        unsafe {
            call_counted!(origin.payload, |n| MPI_Get_accumulate
                / MPI_Get_accumulate_c(data, n, kind, fetched, n, kind, rank, at, n, kind, op.raw(), window))
        }
    }

    #[inline]
    pub fn fetch_and_op(
        &self,
        origin: &'env Message,
        result: &'env Message,
        op: Op,
        target: Target,
    ) -> Result<()> {
        let ((rank, at), window) = (self.aim_at_one(target, origin, &[result])?, self.window.raw);
        let ((data, kind), (fetched, _)) = (origin.parts(), result.parts());
        // SAFETY: all three buffers hold one element, and the messages outlive the epoch.
        unsafe { call!(MPI_Fetch_and_op(data, fetched, kind, rank, at, op.raw(), window)) }
    }

    #[inline]
    pub fn compare_and_swap(
        &self,
        origin: &'env Message,
        compare: &'env Message,
        result: &'env Message,
        target: Target,
    ) -> Result<()> {
        let ((rank, at), window) = (self.aim_at_one(target, origin, &[compare, result])?, self.window.raw);
        let ((data, kind), (compare, _), (fetched, _)) = (origin.parts(), compare.parts(), result.parts());
        // SAFETY: all four buffers hold one element, and the messages outlive the epoch.
        unsafe { call!(MPI_Compare_and_swap(data, compare, fetched, kind, rank, at, window)) }
    }

    /// Completes this rank's operations at `target`, inside a lock.
    #[inline]
    pub fn flush(&self, target: usize) -> Result<()> {
        // SAFETY: the window is live.
        unsafe { call!(MPI_Win_flush(narrow(target)?, self.window.raw)) }
    }

    /// Completes them at every rank.
    #[inline]
    pub fn flush_all(&self) -> Result<()> {
        // SAFETY: the window is live.
        unsafe { call!(MPI_Win_flush_all(self.window.raw)) }
    }

    /// Makes this rank's loads and stores and other ranks' accesses see each other.
    #[inline]
    pub fn sync(&self) -> Result<()> {
        // SAFETY: the window is live.
        unsafe { call!(MPI_Win_sync(self.window.raw)) }
    }

    /// Completes them at this rank only.
    #[inline]
    pub fn flush_local(&self, target: usize) -> Result<()> {
        // SAFETY: the window is live.
        unsafe { call!(MPI_Win_flush_local(narrow(target)?, self.window.raw)) }
    }
}
