//! Counts past what an int holds, pair types, and the external32 representation.

use super::{blank_status, expect};
use crate::error::Result;
use crate::mpi::ffi::{self, narrow};
use crate::mpi::{Comm, Element};

/// Describes more elements than an int can count, without needing the memory for them.
pub fn counts_past_int(_: &Comm) -> Result<()> {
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

pub fn status_past_int(_: &Comm) -> Result<()> {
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

pub fn value_index(_: &Comm) -> Result<()> {
    // SAFETY: the datatypes are predefined, and MPI writes the handle.
    let is_pair_type = unsafe {
        let mut pair = ffi::RSMPI_DATATYPE_NULL;
        call!(MPI_Type_get_value_index(ffi::mpimark_DOUBLE, ffi::mpimark_INT, &mut pair))?;
        pair == ffi::mpimark_DOUBLE_INT
    };
    expect("whether a double with an int is MPI_DOUBLE_INT", true, is_pair_type)
}

/// One value in this machine's form, and the bytes that the standard prescribes for it. Only the bytes can
/// tell: a library that packs them wrongly usually unpacks them to the right value again.
pub fn external32(element: &Element, native: &[u8], expected: &[u8]) -> Result<()> {
    expect("the size of the value", element.size, native.len())?;
    let mut packed = [0u8; 64];
    let (mut size, mut position): (ffi::MPI_Aint, ffi::MPI_Aint) = (0, 0);
    // SAFETY: one element is read, and no more is written than the length given.
    unsafe {
        let (format, datatype) = (c"external32".as_ptr(), (element.raw)());
        let (from, into, room) =
            (native.as_ptr().cast(), packed.as_mut_ptr().cast(), narrow::<ffi::MPI_Aint>(packed.len())?);
        call!(MPI_Pack_external_size(format, 1, datatype, &mut size))?;
        call!(MPI_Pack_external(format, from, 1, datatype, into, room, &mut position))?;
    }
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    expect("the packed bytes", hex(expected), hex(packed.get(..position as usize).unwrap_or(&packed)))?;
    expect("the packed size", expected.len(), size as usize)
}
