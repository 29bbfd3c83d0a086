//! Starting the tool interface, and reading its codes and numbers.

use std::ffi::c_int;
use std::marker::PhantomData;

use crate::error::{Error, Result};
use crate::mpi::comm::Comm;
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
