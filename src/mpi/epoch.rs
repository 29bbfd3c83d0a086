//! Epochs on a window. An epoch is a scope: one-sided calls exist only inside it, and it closes itself.

use std::cell::Cell;
use std::ffi::c_int;
use std::marker::PhantomData;

use super::buffer;
use super::comm::Comm;
use super::ffi::{self, narrow};
use super::window::Window;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Shared,
    Exclusive,
}

/// The group of the one rank that a post or a start names.
pub struct Partner<'a> {
    group: ffi::MPI_Group,
    rank: usize,
    _runtime: PhantomData<&'a Comm<'a>>,
}

impl Partner<'_> {
    pub fn free(mut self) -> Result<()> {
        // SAFETY: the handle is live, and ends with `self`.
        unsafe { call!(MPI_Group_free(&mut self.group)) }
    }
}

/// An open epoch. Messages given to it live for `'env`, which outlasts the call that closes it.
pub struct Epoch<'env> {
    pub(super) window: &'env Window<'env>,
    /// The one rank at which closing it completes accesses, unless that holds for all.
    pub(super) only: Option<usize>,
    _invariant: PhantomData<Cell<&'env ()>>,
}

/// Closes an epoch whatever its body gave, so that no other rank waits for it. After a failed MPI call
/// that could hang, and the job is aborted instead.
#[inline]
fn close<T>(body: Result<T>, close: impl FnOnce() -> Result<()>) -> Result<T> {
    match &body {
        Err(error) if error.is_failed_call() => buffer::quarantine(),
        _ => close()?,
    }
    body
}

impl Window<'_> {
    #[inline]
    fn epoch(&self, only: Option<usize>) -> Epoch<'_> {
        Epoch { window: self, only, _invariant: PhantomData }
    }

    /// A run of `epochs` epochs with a fence before, between and after them. Collective.
    #[inline]
    pub fn fenced<'env>(
        &'env self,
        epochs: usize,
        mut body: impl FnMut(&Epoch<'env>, usize) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the window is live.
        let fence = || unsafe { call!(MPI_Win_fence(0, self.raw)) };
        fence()?;
        let mut outcome = Ok(());
        // After an error the remaining fences are still owed to the other ranks.
        for index in 0..epochs {
            outcome = close(outcome.and_then(|()| body(&self.epoch(None), index)), fence);
        }
        outcome
    }

    #[inline]
    pub fn locked<'env, T>(
        &'env self,
        target: usize,
        lock: Lock,
        body: impl FnOnce(&Epoch<'env>) -> Result<T>,
    ) -> Result<T> {
        let epoch = self.epoch(Some(target));
        let target: c_int = narrow(target)?;
        // SAFETY: the window is live.
        unsafe {
            let lock =
                if lock == Lock::Shared { ffi::mpimark_LOCK_SHARED } else { ffi::mpimark_LOCK_EXCLUSIVE };
            call!(MPI_Win_lock(lock, target, 0, self.raw))?;
        }
        // SAFETY: the window is live.
        close(body(&epoch), || unsafe { call!(MPI_Win_unlock(target, self.raw)) })
    }

    #[inline]
    pub fn all_locked<'env, T>(&'env self, body: impl FnOnce(&Epoch<'env>) -> Result<T>) -> Result<T> {
        // SAFETY: the window is live.
        unsafe { call!(MPI_Win_lock_all(0, self.raw))? };
        // SAFETY: the window is live.
        close(body(&self.epoch(None)), || unsafe { call!(MPI_Win_unlock_all(self.raw)) })
    }

    pub fn partner(&self, rank: usize) -> Result<Partner<'_>> {
        // SAFETY: MPI reads one rank, and writes each handle before the next call reads it.
        unsafe {
            let (mut all, mut one) = (ffi::RSMPI_GROUP_NULL, ffi::RSMPI_GROUP_NULL);
            call!(MPI_Comm_group(self.comm.raw, &mut all))?;
            call!(MPI_Group_incl(all, 1, &narrow(rank)?, &mut one))?;
            call!(MPI_Group_free(&mut all))?;
            Ok(Partner { group: one, rank, _runtime: PhantomData })
        }
    }

    /// From start to complete. The partner must be in [`Self::exposed`].
    #[inline]
    pub fn accessing<'env>(
        &'env self,
        partner: &Partner,
        body: impl FnOnce(&Epoch<'env>) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the window and the group are live.
        unsafe { call!(MPI_Win_start(partner.group, 0, self.raw))? };
        // SAFETY: the window is live.
        close(body(&self.epoch(Some(partner.rank))), || unsafe { call!(MPI_Win_complete(self.raw)) })
    }

    /// From post to wait.
    #[inline]
    pub fn exposed(&self, partner: &Partner, body: impl FnOnce() -> Result<()>) -> Result<()> {
        // SAFETY: the window and the group are live.
        unsafe { call!(MPI_Win_post(partner.group, 0, self.raw))? };
        // SAFETY: the window is live.
        close(body(), || unsafe { call!(MPI_Win_wait(self.raw)) })
    }
}
