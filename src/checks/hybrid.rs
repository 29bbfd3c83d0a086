//! Worker threads that use data fetched through a window, with one thread calling MPI or with all of them.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::thread;

use super::check::{Check, Launch};
use super::expect::expect_all;
use super::generated::Pool;
use crate::error::{Error, Kind, Result};
use crate::mpi::ffi::{self, narrow};
use crate::mpi::{Lock, Runtime, Startup, Threads, Window, WindowKind};
use crate::random::{key, mix};

pub fn all() -> Vec<Check> {
    let check = |(name, threads)| {
        let (startup, symbols) = (Startup { threads, ..Startup::PLAIN }, ["MPI_Init_thread", "MPI_Get"]);
        let pool =
            Pool::standing_in("one-sided calls").with("call", "MPI_Get").with("window", "MPI_Win_allocate");
        Check::new(name, &symbols, move |job| fetch_for_workers(job.runtime, threads))
            .launched(Launch::Own(startup))
            .like(pool.with("synchronization", "MPI_Win_lock_all").with("flush", "MPI_Win_flush"))
    };
    [("hybrid/funneled", Threads::Funneled), ("hybrid/multiple", Threads::Multiple)].map(check).into()
}

const WORKERS: usize = 8;
const SHARE: usize = 1024;
const ROUNDS: usize = 4;

/// What a rank exposes for one worker in one round.
fn share(rank: usize, index: usize) -> Vec<u8> {
    (0..SHARE as u64).map(|at| mix(key(&[rank as u64, index as u64]), at) as u8).collect()
}

/// A window inside `MPI_Win_lock_all`, and the rank to fetch from.
struct Remote(ffi::MPI_Win, c_int);
// SAFETY: other threads call `fetch` only when the library has granted MPI_THREAD_MULTIPLE.
unsafe impl Sync for Remote {}

impl Remote {
    fn fetch(&self, index: usize) -> Result<Vec<u8>> {
        // Leaked after an error, since the get may still be under way.
        let mut bytes = std::mem::ManuallyDrop::new(vec![0u8; SHARE]);
        // SAFETY: both ends hold a share at this index, and the flush completes the get.
        unsafe {
            let (into, count, byte) = (bytes.as_mut_ptr().cast(), narrow::<c_int>(SHARE)?, ffi::mpimark_BYTE);
            call!(MPI_Get(into, count, byte, self.1, narrow(index * SHARE)?, count, byte, self.0))?;
            call!(MPI_Win_flush(self.1, self.0))?;
        }
        Ok(std::mem::ManuallyDrop::into_inner(bytes))
    }
}

/// Each rank's workers read the next rank's window. If funneled, the main thread fetches for them while
/// the earlier ones are at work.
fn fetch_for_workers(runtime: &Runtime, threads: Threads) -> Result<()> {
    runtime.require(threads.max(Threads::Funneled))?;
    let comm = runtime.world();
    let (rank, next) = (comm.rank(), (comm.rank() + 1) % comm.size());
    let window = Window::new(comm, WindowKind::Allocate, ROUNDS * WORKERS * SHARE, next)?;
    window.locked(rank, Lock::Exclusive, |_| {
        (0..ROUNDS * WORKERS).try_for_each(|index| window.memory().upload(index * SHARE, &share(rank, index)))
    })?;
    comm.meet()?;

    let remote = &Remote(window.raw(), narrow(next)?);
    let round = |first: usize| {
        thread::scope(|scope| {
            let mut workers = Vec::new();
            for index in first..first + WORKERS {
                let fetched = (threads != Threads::Multiple).then(|| remote.fetch(index)).transpose()?;
                let work = move || {
                    let bytes = fetched.map_or_else(|| remote.fetch(index), Ok)?;
                    expect_all(&format!("share {index} of rank {next}"), &share(next, index), &bytes)
                };
                workers.push(thread::Builder::new().spawn_scoped(scope, work).map_err(Error::machine)?);
            }
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().map_err(|_| Error::bug("a worker panicked"))?)
        })
    };
    match window.all_locked(|_| (0..ROUNDS).try_for_each(|index| round(index * WORKERS))) {
        Err(error) if error.kind != Kind::Finding => Err(error),
        verdict => window.free().and(verdict),
    }
}
