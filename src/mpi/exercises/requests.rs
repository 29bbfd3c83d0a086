//! Send-and-receive without blocking, and asking about several requests.

use std::ffi::{c_int, c_void};

use super::{blank_status, expect, ring};
use crate::error::Result;
use crate::mpi::{Comm, ffi};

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
                call!(MPI_Isendrecv_replace(into, 3, int, right, TAG, left, TAG, comm.raw, &mut request))?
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
                comm.raw,
                &mut request
            ))?,
        }
        call!(MPI_Wait(&mut request, &mut status))?;
        call!(MPI_Get_count(&status, int, &mut count))?;
    }
    Ok((*into, [status.MPI_SOURCE, status.MPI_TAG, count]))
}

pub fn isendrecv_status(comm: &Comm) -> Result<()> {
    expect("source, tag and count in the status", [ring(comm)?[1], TAG, 3], pass_on(comm, false)?.1)
}

pub fn isendrecv_replace(comm: &Comm) -> Result<()> {
    expect("the received data", greeting(ring(comm)?[1]), pass_on(comm, true)?.0)
}

/// Repeats a call until it sets its flag.
fn poll(mut call: impl FnMut(&mut c_int) -> Result<()>) -> Result<()> {
    let mut flag = 0;
    while flag == 0 {
        call(&mut flag)?;
    }
    Ok(())
}

/// Two receives from this rank itself, completed one at a time and watched without being freed.
pub fn statuses_of_many(comm: &Comm) -> Result<()> {
    let [rank, ..] = ring(comm)?;
    let slots = Box::leak(Box::new([0 as c_int; 2]));
    let (mut statuses, mut indices) = ([blank_status(), blank_status()], [-1, -1]);
    let (mut all_too_soon, mut first, mut completed) = (0, -1, 0);
    // SAFETY: the slots are never freed, and each array has an element for each of the two requests.
    unsafe {
        let (mut requests, int) = ([ffi::RSMPI_REQUEST_NULL; 2], ffi::mpimark_INT);
        let send = |tag| call!(MPI_Send((&raw const rank).cast(), 1, int, rank, tag, comm.raw));
        for (tag, (slot, request)) in (TAG..).zip(slots.iter_mut().zip(&mut requests)) {
            call!(MPI_Irecv(std::ptr::from_mut(slot).cast(), 1, int, rank, tag, comm.raw, request))?;
        }
        let (requests, statuses) = (requests.as_mut_ptr(), statuses.as_mut_ptr());

        send(TAG + 1)?;
        poll(|found| call!(MPI_Request_get_status_any(2, requests, &mut first, found, statuses)))?;
        call!(MPI_Request_get_status_some(2, requests, &mut completed, indices.as_mut_ptr(), statuses))?;
        call!(MPI_Request_get_status_all(2, requests, &mut all_too_soon, statuses))?;
        send(TAG)?;
        poll(|all| call!(MPI_Request_get_status_all(2, requests, all, statuses)))?;
        call!(MPI_Waitall(2, requests, ffi::RSMPI_STATUSES_IGNORE))?;
    }
    expect("the index from MPI_Request_get_status_any", 1, first)?;
    expect("the count and index from MPI_Request_get_status_some", (1, 1), (completed, indices[0]))?;
    expect("the flag from MPI_Request_get_status_all with one request pending", 0, all_too_soon)?;
    expect("the tags from MPI_Request_get_status_all", [TAG, TAG + 1], statuses.map(|status| status.MPI_TAG))
}
