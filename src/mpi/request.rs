//! Requests that start and complete together, and the memory that MPI uses through them.
//!
//! Idle requests are a [`Requests`]. Starting them lends them to an [`InFlight`], and only waiting gives them
//! back, so code that starts them twice or frees them early does not compile. Rust cannot force the wait: if
//! an `InFlight` is dropped instead, the requests refuse all further use and their memory is never released.

use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::{PoisonError, RwLock};

use super::comm::Comm;
use super::ffi::{self, narrow};
use crate::error::{Error, Result};

struct Handles {
    /// At least one.
    raw: Vec<ffi::MPI_Request>,
    /// The count for `MPI_Startall` and `MPI_Waitall`. A lone request takes `MPI_Start` and `MPI_Wait`.
    count: Option<c_int>,
    /// Of a partitioned request, and otherwise 0.
    partitions: usize,
    is_active: bool,
}

/// `Memory` owns all that the requests point to.
pub(super) struct Requests<Memory> {
    handles: Handles,
    memory: ManuallyDrop<Memory>,
}

/// Requests that have been started.
#[must_use = "requests that are not waited for can never be used again"]
pub struct InFlight<'r>(&'r mut Handles);

impl<Memory> Requests<Memory> {
    pub fn one(memory: Memory) -> Self {
        Self::with_count(None, memory)
    }

    pub fn partitioned(partitions: usize, memory: Memory) -> Self {
        let mut requests = Self::one(memory);
        requests.handles.partitions = partitions;
        requests
    }

    pub fn many(count: usize, memory: Memory) -> Result<Self> {
        Ok(Self::with_count(Some(narrow(count)?), memory))
    }

    fn with_count(count: Option<c_int>, memory: Memory) -> Self {
        // SAFETY: this constant is never written.
        let raw = vec![unsafe { ffi::RSMPI_REQUEST_NULL }; count.unwrap_or(1).max(1) as usize];
        Self {
            handles: Handles { raw, count, partitions: 0, is_active: false },
            memory: ManuallyDrop::new(memory),
        }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// For calls that leave nothing in flight: blocking ones, and those that make persistent requests.
    #[inline]
    pub fn idle(&mut self) -> Result<(&mut Memory, &mut [ffi::MPI_Request])> {
        if self.handles.is_active {
            return Err(never_completed());
        }
        Ok((&mut self.memory, &mut self.handles.raw))
    }

    /// Has `post` begin an operation on each handle.
    #[inline]
    pub fn post(
        &mut self,
        post: impl FnOnce(&Memory, &mut [ffi::MPI_Request]) -> Result<()>,
    ) -> Result<InFlight<'_>> {
        self.idle()?;
        self.handles.is_active = true;
        post(&self.memory, &mut self.handles.raw)?;
        Ok(InFlight(&mut self.handles))
    }

    /// Starts persistent requests.
    #[inline]
    pub fn start(&mut self) -> Result<InFlight<'_>> {
        let count = self.handles.count;
        // SAFETY: there are `count` handles or one, all idle, and their memory lives as long as `self`.
        self.post(|_, handles| unsafe {
            match count {
                Some(count) => call!(MPI_Startall(count, handles.as_mut_ptr())),
                None => call!(MPI_Start(handles.as_mut_ptr())),
            }
        })
    }

    /// Frees the requests that outlast their completion: the persistent ones.
    pub fn free(mut self) -> Result<()> {
        self.release()
    }

    /// The same, and keeps the memory for new ones.
    pub fn release(&mut self) -> Result<()> {
        for handle in self.idle()?.1 {
            // SAFETY: the handle is idle or null, and MPI makes it null.
            unsafe {
                if *handle != ffi::RSMPI_REQUEST_NULL {
                    call!(MPI_Request_free(handle))?;
                }
            }
        }
        Ok(())
    }
}

#[cold]
fn never_completed() -> Error {
    Error::bug("a request was used again before it had completed")
}

impl<Memory> Drop for Requests<Memory> {
    fn drop(&mut self) {
        if !self.handles.is_active {
            // SAFETY: the memory is not used again, and nothing can start the requests any more.
            unsafe { ManuallyDrop::drop(&mut self.memory) }
        }
    }
}

impl InFlight<'_> {
    #[inline]
    pub fn wait(self) -> Result<()> {
        let handles = self.0.raw.as_mut_ptr();
        // SAFETY: there are `count` handles or one.
        unsafe {
            match self.0.count {
                Some(count) => call!(MPI_Waitall(count, handles, ffi::RSMPI_STATUSES_IGNORE))?,
                None => call!(MPI_Wait(handles, ffi::RSMPI_STATUS_IGNORE))?,
            }
        }
        self.0.is_active = false;
        Ok(())
    }

    /// Whether the first request has completed. The wait is owed all the same.
    #[inline]
    pub fn test(&mut self) -> Result<bool> {
        let mut done = 0;
        // SAFETY: there is at least one handle.
        unsafe { call!(MPI_Test(self.0.raw.as_mut_ptr(), &mut done, ffi::RSMPI_STATUS_IGNORE))? };
        Ok(done != 0)
    }

    /// Marks one partition of a partitioned send as ready.
    #[inline]
    pub fn ready(&mut self, partition: usize) -> Result<()> {
        Partitioned(self.0.raw[0], self.0.partitions).ready(partition)
    }

    /// Lets other threads mark its partitions while `work` runs.
    pub fn lend(&mut self, partitions: &Partitions, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let set = |request| *partitions.0.write().unwrap_or_else(PoisonError::into_inner) = request;
        set(Some(Partitioned(self.0.raw[0], self.0.partitions)));
        let outcome = work();
        set(None);
        outcome
    }
}

/// An active request, and how many partitions it has.
#[cfg_attr(not(has_mpi_pready), allow(dead_code))]
struct Partitioned(ffi::MPI_Request, usize);
// SAFETY: other threads reach it only through `Partitions::ready`, which needs a communicator of their own.
unsafe impl Send for Partitioned {}
// SAFETY: as for `Send`.
unsafe impl Sync for Partitioned {}

impl Partitioned {
    #[inline]
    fn ready(&self, partition: usize) -> Result<()> {
        if partition >= self.1 {
            return Err(Error::bug("a request has no such partition"));
        }
        // SAFETY: the request is live.
        unsafe { call!(MPI_Pready(narrow::<c_int>(partition)?, self.0)) }
    }
}

/// Where threads find the partitioned send that is in flight, if one is.
#[derive(Default)]
pub struct Partitions(RwLock<Option<Partitioned>>);

impl Partitions {
    pub fn ready(&self, _this_thread: &Comm, partition: usize) -> Result<()> {
        let request = self.0.read().unwrap_or_else(PoisonError::into_inner);
        request.as_ref().map_or(Ok(()), |request| request.ready(partition))
    }
}
