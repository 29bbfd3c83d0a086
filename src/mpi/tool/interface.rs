//! Starting the tool interface, and reading its codes and numbers.

use std::ffi::c_int;
use std::marker::PhantomData;

use crate::error::{Error, Result};
use crate::mpi::comm::Comm;
use crate::mpi::element::{Class, Element};
use crate::mpi::ffi;

/// The longest name and the longest description that are read in full.
pub(super) const NAME: c_int = 512;
pub(super) const DESCRIPTION: c_int = 8192;

/// Like `call!`. The tool interface has error codes of its own, which `MPI_Error_string` may abort on.
macro_rules! call_tool {
    ($name:ident $arguments:tt) => {
        gate!($name, { super::interface::check(stringify!($name), ffi::$name $arguments) }, { call!(@absent $name) })
    };
}
pub(super) use call_tool;

pub(super) fn check(call: &str, code: c_int) -> Result<()> {
    match code {
        0 => Ok(()),
        _ if code == ffi::mpimark_NOT_LOADED as c_int => Err(crate::mpi::usable::lacks(call)),
        _ => Err(Error::lacking(format!("{call} gave the tool interface's error {code}"))),
    }
}

/// It is never finalized: MVAPICH crashes in collectives after that.
#[derive(Clone, Copy)]
pub struct Tools<'mpi>(PhantomData<&'mpi Comm<'mpi>>);

impl<'mpi> Tools<'mpi> {
    pub fn start(_running: &'mpi Comm) -> Result<Self> {
        // SAFETY: MPI writes one int, and allows any number of such calls.
        unsafe { call_tool!(MPI_T_init_thread(ffi::RSMPI_THREAD_SINGLE, &mut 0))? };
        Ok(Self(PhantomData))
    }
}

/// The element that a variable of this datatype holds, if it is one that we know.
pub(super) fn element_of(datatype: ffi::MPI_Datatype) -> Option<&'static Element> {
    // SAFETY: this constant is never written.
    let is_count = datatype == unsafe { ffi::mpimark_COUNT } && size_of::<ffi::MPI_Count>() == 8;
    let listed = Element::ALL.iter().copied().find(|element| element.raw() == datatype);
    listed.filter(|it| it.class != Class::Complex && it.size <= 8).or(is_count.then_some(Element::INT64_T))
}

/// The value of one element. Integers are exact up to 2^53.
pub(super) fn number(element: &Element, bytes: &[u8]) -> f64 {
    match element.class {
        Class::Real => Element::load_real(bytes),
        _ => integer(element, bytes) as f64,
    }
}

pub(super) fn integer(element: &Element, bytes: &[u8]) -> i128 {
    let append = |value: i128, &byte: &u8| (value << 8) | i128::from(byte);
    let value = if cfg!(target_endian = "big") {
        bytes.iter().fold(0, append)
    } else {
        bytes.iter().rfold(0, append)
    };
    let unused = 128 - 8 * bytes.len();
    if element.class == Class::Signed { (value << unused) >> unused } else { value }
}
