//! A set of requests that start and complete together.

use std::ffi::c_int;

use super::buffer;
use super::ffi::{self, narrow};
use crate::error::Result;

/// Whoever owns this also owns the buffers of the requests, and declares it before them.
pub(super) struct Requests {
    handles: Vec<ffi::MPI_Request>,
    count: c_int,
    in_flight: bool,
}

impl Requests {
    pub fn new(count: usize) -> Result<Self> {
        // SAFETY: this constant is never written.
        let handles = vec![unsafe { ffi::RSMPI_REQUEST_NULL }; count.max(1)];
        Ok(Self { handles, count: narrow(count)?, in_flight: false })
    }

    /// The handles, for calls that begin an operation at once.
    #[inline]
    pub fn for_posting(&mut self) -> &mut [ffi::MPI_Request] {
        self.in_flight = true;
        &mut self.handles
    }

    /// The handles, for calls that make persistent requests or take them as they are.
    #[inline]
    pub fn handles(&mut self) -> &mut [ffi::MPI_Request] {
        &mut self.handles
    }

    /// Starts the first request.
    #[inline]
    pub fn start(&mut self) -> Result<()> {
        // SAFETY: there is at least one handle, and its buffers live as long as `self`.
        unsafe { call!(MPI_Start(self.for_posting().as_mut_ptr())) }
    }

    #[inline]
    pub fn start_all(&mut self) -> Result<()> {
        // SAFETY: there are `count` handles, and their buffers live as long as `self`.
        unsafe { call!(MPI_Startall(self.count, self.for_posting().as_mut_ptr())) }
    }

    /// Completes the first request.
    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        self.in_flight &= self.count > 1;
        // SAFETY: there is at least one handle.
        unsafe { call!(MPI_Wait(self.handles.as_mut_ptr(), ffi::RSMPI_STATUS_IGNORE)) }
    }

    #[inline]
    pub fn wait_all(&mut self) -> Result<()> {
        self.in_flight = false;
        // SAFETY: there are `count` handles.
        unsafe { call!(MPI_Waitall(self.count, self.handles.as_mut_ptr(), ffi::RSMPI_STATUSES_IGNORE)) }
    }

    /// Whether the first request has completed.
    #[inline]
    pub fn test(&mut self) -> Result<bool> {
        let mut done = 0;
        // SAFETY: there is at least one handle.
        unsafe { call!(MPI_Test(self.handles.as_mut_ptr(), &mut done, ffi::RSMPI_STATUS_IGNORE))? };
        Ok(done != 0)
    }

    /// Frees the requests that outlast their completion: the persistent ones.
    pub fn free(mut self) -> Result<()> {
        for handle in &mut self.handles {
            // SAFETY: the handle is live unless it is null, and ends with `self`.
            unsafe {
                if *handle != ffi::RSMPI_REQUEST_NULL {
                    call!(MPI_Request_free(handle))?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Requests {
    fn drop(&mut self) {
        if self.in_flight {
            buffer::quarantine();
        }
    }
}
