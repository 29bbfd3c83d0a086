//! The ways to make a communicator that came with MPI 4.

#![allow(unsafe_code)]

use std::ffi::c_int;

use super::check::Check;
use super::expect::expect;
use super::raw::{ring, sum_and_free};
use crate::error::Result;
use crate::mpi::ffi::{self, narrow};
use crate::mpi::{Comm, Info};

pub fn all() -> Vec<Check> {
    vec![
        Check::in_world("communicators/idup-with-info", &["MPI_Comm_idup_with_info"], duplicate_with_info),
        Check::in_world(
            "communicators/intercomm-from-groups",
            &["MPI_Intercomm_create_from_groups"],
            intercommunicator,
        ),
        Check::in_world("communicators/hardware-guided", &["MPI_COMM_TYPE_HW_GUIDED"], hardware_guided),
        Check::in_world("communicators/hardware-unguided", &["MPI_COMM_TYPE_HW_UNGUIDED"], hardware_unguided),
        Check::in_world("communicators/resource-guided", &["MPI_COMM_TYPE_RESOURCE_GUIDED"], resource_guided),
    ]
}

fn duplicate_with_info(comm: &Comm) -> Result<()> {
    // SAFETY: it is freed below.
    let info = unsafe { Info::with(c"mpi_assert_no_any_tag", c"true")? };
    let mut likeness = 0;
    // SAFETY: the handles are live, and the new one is used only once its request has completed.
    let (size, congruent) = unsafe {
        let (mut copy, mut request) = (ffi::RSMPI_COMM_NULL, ffi::RSMPI_REQUEST_NULL);
        call!(MPI_Comm_idup_with_info(comm.raw(), info.raw(), &mut copy, &mut request))?;
        call!(MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE))?;
        call!(MPI_Comm_compare(comm.raw(), copy, &mut likeness))?;
        (sum_and_free(copy, 1)?, ffi::RSMPI_CONGRUENT)
    };
    info.free()?;
    expect(
        "the duplicate's size, and whether it is congruent",
        (comm.size(), true),
        (size as usize, likeness == congruent),
    )
}

/// Joins rank 0 with the rest. Each side then sums what the other contributes.
fn intercommunicator(comm: &Comm) -> Result<()> {
    let [rank, ..] = ring(comm)?;
    let others: c_int = narrow(comm.size() - 1)?;
    // SAFETY: MPI reads one rank, and writes each handle before the next call reads it.
    let remote = unsafe {
        let [mut all, mut first, mut rest] = [ffi::RSMPI_GROUP_NULL; 3];
        call!(MPI_Comm_group(comm.raw(), &mut all))?;
        call!(MPI_Group_incl(all, 1, &0, &mut first))?;
        call!(MPI_Group_excl(all, 1, &0, &mut rest))?;
        let (own, other) = if rank == 0 { (first, rest) } else { (rest, first) };
        let (mut joined, tag) = (ffi::RSMPI_COMM_NULL, c"mpimark.intercommunicator".as_ptr());
        let (info, errors) = (ffi::RSMPI_INFO_NULL, ffi::RSMPI_ERRORS_RETURN);
        call!(MPI_Intercomm_create_from_groups(own, 0, other, 0, tag, info, errors, &mut joined))?;
        for group in [&mut all, &mut first, &mut rest] {
            call!(MPI_Group_free(group))?;
        }
        sum_and_free(joined, if rank == 0 { 1000 } else { 1 })?
    };
    expect("the sum over the other group", if rank == 0 { others } else { 1000 }, remote)
}

/// The size of this rank's part, which is 0 if it is in none.
fn split(comm: &Comm, kind: c_int, info: Option<Info>) -> Result<c_int> {
    // SAFETY: the handles are live, and MPI writes the new one.
    let size = unsafe {
        let (mut part, hint) = (ffi::RSMPI_COMM_NULL, info.as_ref().map_or(ffi::RSMPI_INFO_NULL, Info::raw));
        call!(MPI_Comm_split_type(comm.raw(), kind, 0, hint, &mut part))?;
        if part == ffi::RSMPI_COMM_NULL { 0 } else { sum_and_free(part, 1)? }
    };
    info.map_or(Ok(()), Info::free).map(|()| size)
}

/// The one resource that every library must know gives the same parts as `MPI_COMM_TYPE_SHARED`.
fn split_by_shared_memory(comm: &Comm, kind: c_int) -> Result<()> {
    // SAFETY: this constant is never written.
    let shared = split(comm, unsafe { ffi::RSMPI_COMM_TYPE_SHARED }, None)?;
    // SAFETY: the split frees it.
    let resource = unsafe { Info::with(c"mpi_hw_resource_type", c"mpi_shared_memory")? };
    let guided = split(comm, kind, Some(resource))?;
    expect("ranks that share memory", shared, guided)
}

fn hardware_guided(comm: &Comm) -> Result<()> {
    split_by_shared_memory(comm, constant!(MPI_COMM_TYPE_HW_GUIDED as mpimark_COMM_TYPE_HW_GUIDED: c_int)?)
}

fn resource_guided(comm: &Comm) -> Result<()> {
    split_by_shared_memory(
        comm,
        constant!(MPI_COMM_TYPE_RESOURCE_GUIDED as mpimark_COMM_TYPE_RESOURCE_GUIDED: c_int)?,
    )
}

fn hardware_unguided(comm: &Comm) -> Result<()> {
    let size =
        split(comm, constant!(MPI_COMM_TYPE_HW_UNGUIDED as mpimark_COMM_TYPE_HW_UNGUIDED: c_int)?, None)?;
    expect("whether the part is smaller than the whole", true, (size as usize) < comm.size())
}
