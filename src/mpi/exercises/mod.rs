//! Short uses of calls that no benchmark makes, each compared with what the standard promises.
//!
//! An exercise finishes its communication before it judges, so that a wrong value leaves no rank waiting.

pub mod buffered;
pub mod communicators;
pub mod datatypes;
pub mod hybrid;
pub mod local;
pub mod requests;
pub mod sessions;

use std::ffi::c_int;
use std::fmt::Debug;

use super::comm::Comm;
use super::ffi::{self, narrow};
use crate::error::{Error, Result};

pub fn expect<T: PartialEq + Debug>(what: &str, expected: T, actual: T) -> Result<()> {
    if expected == actual {
        return Ok(());
    }
    Err(Error::finding(format!("{what}: expected {expected:?}, actual {actual:?}")))
}

/// Names the first element that differs.
pub fn expect_all<T: PartialEq + Debug>(what: &str, expected: &[T], actual: &[T]) -> Result<()> {
    let at = expected.iter().zip(actual).take_while(|(expected, actual)| expected == actual).count();
    expect(&format!("{what}, element {at}"), expected.get(at), actual.get(at))
}

/// This rank, the one before it and the one after it.
fn ring(comm: &Comm) -> Result<[c_int; 3]> {
    let (rank, size): (c_int, c_int) = (narrow(comm.rank())?, narrow(comm.size())?);
    Ok([rank, (rank + size - 1) % size, (rank + 1) % size])
}

/// The sum of `value` over a new communicator, which shows that it carries messages. Then frees it.
///
/// # Safety
/// The communicator is live, and nothing else uses it.
unsafe fn sum_and_free(mut comm: ffi::MPI_Comm, value: c_int) -> Result<c_int> {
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
fn blank_status() -> ffi::MPI_Status {
    // SAFETY: a status is plain integers.
    let mut status: ffi::MPI_Status = unsafe { std::mem::zeroed() };
    (status.MPI_SOURCE, status.MPI_TAG) = (-77, -77);
    status
}
