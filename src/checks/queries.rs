//! MPI 4.1's questions about statuses, requests and pair types.

#![allow(unsafe_code)]

use std::ffi::c_int;

use super::check::Check;
use super::expect::expect;
use super::raw::{blank_status, ring};
use crate::error::Result;
use crate::mpi::{Comm, ffi};

pub fn all() -> Vec<Check> {
    vec![
        Check::in_world(
            "queries/status-fields",
            &[
                "MPI_Status_set_source",
                "MPI_Status_set_tag",
                "MPI_Status_set_error",
                "MPI_Status_get_source",
                "MPI_Status_get_tag",
                "MPI_Status_get_error",
            ],
            status_fields,
        ),
        Check::in_world(
            "queries/many-requests",
            &["MPI_Request_get_status_all", "MPI_Request_get_status_any", "MPI_Request_get_status_some"],
            statuses_of_many,
        ),
        Check::in_world("queries/value-index", &["MPI_Type_get_value_index"], value_index),
    ]
}

fn status_fields(_: &Comm) -> Result<()> {
    let (mut status, mut read) = (blank_status(), [-1; 3]);
    // SAFETY: each call reads or writes one field of the status and at most one int.
    unsafe {
        call!(MPI_Status_set_source(&mut status, 3))?;
        call!(MPI_Status_set_tag(&mut status, 5))?;
        call!(MPI_Status_set_error(&mut status, 8))?;
        call!(MPI_Status_get_source(&raw mut status, &mut read[0]))?;
        call!(MPI_Status_get_tag(&raw mut status, &mut read[1]))?;
        call!(MPI_Status_get_error(&raw mut status, &mut read[2]))?;
    }
    expect(
        "source, tag and error in the status",
        [3, 5, 8],
        [status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR],
    )?;
    expect("source, tag and error as read back", [3, 5, 8], read)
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
fn statuses_of_many(comm: &Comm) -> Result<()> {
    const TAG: c_int = 7;
    let [rank, ..] = ring(comm)?;
    let slots = Box::leak(Box::new([0 as c_int; 2]));
    let (mut statuses, mut indices) = ([blank_status(), blank_status()], [-1, -1]);
    let (mut all_too_soon, mut first, mut completed) = (0, -1, 0);
    // SAFETY: the slots are never freed, and each array has an element for each of the two requests.
    unsafe {
        let (mut requests, int) = ([ffi::RSMPI_REQUEST_NULL; 2], ffi::mpimark_INT);
        let send = |tag| call!(MPI_Send((&raw const rank).cast(), 1, int, rank, tag, comm.raw()));
        for (tag, (slot, request)) in (TAG..).zip(slots.iter_mut().zip(&mut requests)) {
            call!(MPI_Irecv(std::ptr::from_mut(slot).cast(), 1, int, rank, tag, comm.raw(), request))?;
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

fn value_index(_: &Comm) -> Result<()> {
    // SAFETY: the datatypes are predefined, and MPI writes the handle.
    let is_pair_type = unsafe {
        let mut pair = ffi::RSMPI_DATATYPE_NULL;
        call!(MPI_Type_get_value_index(ffi::mpimark_DOUBLE, ffi::mpimark_INT, &mut pair))?;
        pair == ffi::mpimark_DOUBLE_INT
    };
    expect("whether a double with an int is MPI_DOUBLE_INT", true, is_pair_type)
}
