//! Datatypes and statuses with more elements than an int can count.

#![allow(unsafe_code)]

use super::check::Check;
use super::expect::expect;
use super::raw::blank_status;
use crate::error::Result;
use crate::mpi::{Comm, ffi};

pub fn all() -> Vec<Check> {
    vec![
        Check::in_world(
            "large-count/datatype",
            &["MPI_Type_contiguous_c", "MPI_Type_size_c", "MPI_Type_get_extent_c"],
            counts_past_int,
        ),
        Check::in_world(
            "large-count/status",
            &["MPI_Status_set_elements_c", "MPI_Get_count_c", "MPI_Get_elements_c"],
            status_past_int,
        ),
    ]
}

/// Describes more elements than an int can count, without needing the memory for them.
fn counts_past_int(_: &Comm) -> Result<()> {
    const ELEMENTS: ffi::MPI_Count = (1 << 32) + 3;
    let (mut size, mut lower, mut extent): (ffi::MPI_Count, ffi::MPI_Count, ffi::MPI_Count) = (0, -1, 0);
    // SAFETY: MPI writes one handle or count for each pointer.
    unsafe {
        let mut huge = ffi::RSMPI_DATATYPE_NULL;
        call!(MPI_Type_contiguous_c(ELEMENTS, ffi::mpimark_INT32_T, &mut huge))?;
        call!(MPI_Type_size_c(huge, &mut size))?;
        call!(MPI_Type_get_extent_c(huge, &mut lower, &mut extent))?;
        call!(MPI_Type_free(&mut huge))?;
    }
    expect("size, lower bound and extent", [4 * ELEMENTS, 0, 4 * ELEMENTS], [size, lower, extent])
}

fn status_past_int(_: &Comm) -> Result<()> {
    const ELEMENTS: ffi::MPI_Count = (1 << 31) + 5;
    let (mut status, mut count, mut elements): (_, ffi::MPI_Count, ffi::MPI_Count) = (blank_status(), 0, 0);
    // SAFETY: MPI writes the status, and one count for each pointer.
    unsafe {
        call!(MPI_Status_set_elements_c(&mut status, ffi::mpimark_INT32_T, ELEMENTS))?;
        call!(MPI_Get_count_c(&status, ffi::mpimark_INT32_T, &mut count))?;
        call!(MPI_Get_elements_c(&status, ffi::mpimark_INT32_T, &mut elements))?;
    }
    expect("count and elements in a status", [ELEMENTS; 2], [count, elements])
}
