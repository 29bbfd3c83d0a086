//! The external32 representation, which is big-endian, with IEEE floats and a long of four bytes.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_long};

use super::check::Check;
use super::expect::expect;
use super::generated::Pool;
use crate::error::Result;
use crate::mpi::Element;
use crate::mpi::ffi::{self, narrow};

pub fn all() -> Vec<Check> {
    let (whole, real) = (-0x0102_0304_i32, -std::f64::consts::PI);
    let values: [(&str, &'static Element, Vec<u8>, Vec<u8>); 4] = [
        ("int", Element::INT, c_int::to_ne_bytes(whole).into(), whole.to_be_bytes().into()),
        ("long", Element::LONG, c_long::from(whole).to_ne_bytes().into(), whole.to_be_bytes().into()),
        ("float", Element::FLOAT, (real as f32).to_ne_bytes().into(), (real as f32).to_be_bytes().into()),
        ("double", Element::DOUBLE, real.to_ne_bytes().into(), real.to_be_bytes().into()),
    ];
    values
        .into_iter()
        .map(|(name, element, native, packed)| {
            let symbols = ["MPI_Pack_external", "MPI_Pack_external_size"];
            Check::new(format!("external32/{name}"), &symbols, move |_| pack(element, &native, &packed))
                .like(Pool::standing_in("external32").with("call", symbols[0]).with("element", element.name))
                .caused_by("external32")
        })
        .collect()
}

/// One value in this machine's form, and the bytes that the standard prescribes for it. Only the bytes can
/// tell: a library that packs them wrongly usually unpacks them to the right value again.
fn pack(element: &Element, native: &[u8], expected: &[u8]) -> Result<()> {
    expect("the size of the value", element.size, native.len())?;
    let mut packed = [0u8; 64];
    let (mut size, mut position): (ffi::MPI_Aint, ffi::MPI_Aint) = (0, 0);
    // SAFETY: one element is read, and no more is written than the length given.
    unsafe {
        let (format, datatype) = (c"external32".as_ptr(), element.raw());
        let (from, into, room) =
            (native.as_ptr().cast(), packed.as_mut_ptr().cast(), narrow::<ffi::MPI_Aint>(packed.len())?);
        call!(MPI_Pack_external_size(format, 1, datatype, &mut size))?;
        call!(MPI_Pack_external(format, from, 1, datatype, into, room, &mut position))?;
    }
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    expect("the packed bytes", hex(expected), hex(packed.get(..position as usize).unwrap_or(&packed)))?;
    // The standard asks only for an upper bound.
    expect(
        &format!("whether the announced size of {size} holds {position} packed bytes"),
        true,
        size >= position,
    )
}
