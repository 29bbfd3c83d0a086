//! What the checks that make their own MPI calls have in common.

#![allow(unsafe_code)]

use std::ffi::c_int;

use crate::error::Result;
use crate::mpi::Comm;
use crate::mpi::ffi::{self, narrow};

/// This rank, the one before it and the one after it.
pub fn ring(comm: &Comm) -> Result<[c_int; 3]> {
    let (rank, size): (c_int, c_int) = (narrow(comm.rank())?, narrow(comm.size())?);
    Ok([rank, (rank + size - 1) % size, (rank + 1) % size])
}

/// The sum of `value` over a new communicator, which shows that it carries messages. Then frees it.
///
/// # Safety
/// The communicator is live, and nothing else uses it.
pub unsafe fn sum_and_free(mut comm: ffi::MPI_Comm, value: c_int) -> Result<c_int> {
    let mut sum: c_int = -1;
    // SAFETY: one int is read and one written; the caller vouches for the communicator.
    unsafe {
        let (from, into) = ((&raw const value).cast(), (&raw mut sum).cast());
        call!(MPI_Allreduce(from, into, 1, ffi::mpimark_INT, ffi::RSMPI_SUM, comm))?;
        call!(MPI_Comm_free(&mut comm))?;
    }
    Ok(sum)
}

/// A status whose every field MPI has yet to write.
pub fn blank_status() -> ffi::MPI_Status {
    // SAFETY: a status is plain integers.
    let mut status: ffi::MPI_Status = unsafe { std::mem::zeroed() };
    (status.MPI_SOURCE, status.MPI_TAG) = (-77, -77);
    status
}
