//! The raw bindings, and the one place where the cfg flags are consumed.

use std::ffi::{CStr, c_char, c_int};

pub use generated::*;

use crate::error::{Error, Kind, Result};

#[allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated {
    // A procedure that our own pass binds again shadows mpi-sys's.
    pub use mpi_sys::*;
    include!(concat!(env!("OUT_DIR"), "/shim.rs"));
}

include!(concat!(env!("OUT_DIR"), "/gate.rs"));

/// Calls an MPI procedure and checks its return code. Where the library lacks the procedure, the call is
/// compiled out and gives an error that names it. `A or B(...)` falls back on `B`.
macro_rules! call {
    ($name:ident $arguments:tt) => {
        gate!($name, { call!(@checked $name $arguments) }, { call!(@absent $name) })
    };
    ($name:ident or $fallback:ident $arguments:tt) => {
        gate!($name, { call!(@checked $name $arguments) }, {
            gate!($fallback, { call!(@checked $fallback $arguments) }, { call!(@absent $name) })
        })
    };
    (@checked $name:ident $arguments:tt) => {
        $crate::mpi::ffi::check(stringify!($name), $crate::mpi::ffi::$name $arguments)
    };
    (@absent $name:ident) => {
        $crate::error::Result::<()>::Err($crate::mpi::usable::lacks(stringify!($name)))
    };
}

/// Calls a procedure that takes a session, which exists only if one can be started.
macro_rules! call_in_session {
    ($($call:tt)*) => {
        gate!(MPI_Session_init, { call!($($call)*) }, { call!(@absent MPI_Session_init) })
    };
}

#[inline]
pub fn check(call: &str, code: c_int) -> Result<()> {
    // The standard fixes MPI_SUCCESS at 0.
    if code == 0 { Ok(()) } else { Err(failure(call, code)) }
}

#[cold]
pub fn failure(call: &str, code: c_int) -> Error {
    super::buffer::quarantine();
    if code == mpimark_NOT_LOADED as c_int {
        return crate::mpi::usable::lacks(call);
    }
    // These have codes of their own, which `MPI_Error_string` may abort on.
    if call.starts_with("MPI_T_") {
        return Error::new(
            Kind::Call { class: code },
            format!("{call} gave the tool interface's error {code}"),
        );
    }
    let mut description = Text::new(mpimark_MAX_ERROR_STRING as c_int);
    let mut class = code;
    // SAFETY: the text has the room that MPI asks for, and the shim's names are literals. If these calls fail
    // too, the text stays empty and the code stands for its class.
    let name = unsafe {
        MPI_Error_string(code, description.pointer(), &mut 0);
        MPI_Error_class(code, &mut class);
        CStr::from_ptr(mpimark_error_class_name(class)).to_string_lossy()
    };
    let message = format!("{call} failed with error {code} ({name}): {}", description.finish().trim());
    Error::new(Kind::Call { class }, message)
}

/// Room for a string that MPI writes.
pub struct Text(Vec<u8>);

impl Text {
    pub fn new(capacity: c_int) -> Self {
        Self(vec![0; capacity as usize + 1])
    }

    pub fn pointer(&mut self) -> *mut c_char {
        self.0.as_mut_ptr().cast()
    }

    pub fn finish(self) -> String {
        CStr::from_bytes_until_nul(&self.0).unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Narrows a count or displacement to the integer type that a procedure takes.
pub fn narrow<T: TryFrom<usize>>(value: usize) -> Result<T> {
    T::try_from(value).map_err(|_| Error::usage(format!("{value} is too large a count for this MPI call")))
}
