//! Sending and receiving in one call that does not block.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use super::check::Check;
use super::expect::expect;
use super::raw::{blank_status, ring};
use crate::error::Result;
use crate::mpi::{Comm, ffi};

pub fn all() -> Vec<Check> {
    vec![
        Check::in_world("isendrecv/status", &["MPI_Isendrecv"], status),
        Check::in_world("isendrecv/replace", &["MPI_Isendrecv_replace"], replace),
    ]
}

const TAG: c_int = 7;

fn greeting(rank: c_int) -> [c_int; 3] {
    [rank, -rank - 1, 1000 + rank]
}

/// Passes three ints round the ring. Gives what arrived, and the source, tag and count in the status.
fn pass_on(comm: &Comm, replace: bool) -> Result<([c_int; 3], [c_int; 3])> {
    let [rank, left, right] = ring(comm)?;
    // Leaked, because an error leaves the request with MPI.
    let (out, into) = (Box::leak(Box::new(greeting(rank))), Box::leak(Box::new(greeting(rank))));
    let (mut status, mut count) = (blank_status(), -1);
    // SAFETY: both arrays hold three ints and are never freed.
    unsafe {
        let (out, into, int) =
            (out.as_ptr().cast::<c_void>(), into.as_mut_ptr().cast::<c_void>(), ffi::mpimark_INT);
        let mut request = ffi::RSMPI_REQUEST_NULL;
        match replace {
            true => {
                call!(MPI_Isendrecv_replace(into, 3, int, right, TAG, left, TAG, comm.raw(), &mut request))?
            }
            false => call!(MPI_Isendrecv(
                out,
                3,
                int,
                right,
                TAG,
                into,
                3,
                int,
                left,
                TAG,
                comm.raw(),
                &mut request
            ))?,
        }
        call!(MPI_Wait(&mut request, &mut status))?;
        call!(MPI_Get_count(&status, int, &mut count))?;
    }
    Ok((*into, [status.MPI_SOURCE, status.MPI_TAG, count]))
}

fn status(comm: &Comm) -> Result<()> {
    expect("source, tag and count in the status", [ring(comm)?[1], TAG, 3], pass_on(comm, false)?.1)
}

fn replace(comm: &Comm) -> Result<()> {
    expect("the received data", greeting(ring(comm)?[1]), pass_on(comm, true)?.0)
}
