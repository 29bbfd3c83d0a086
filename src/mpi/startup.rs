//! The ways to start MPI.

use std::ffi::{CStr, c_int};

use super::ffi;
use crate::device::Wanted;

/// Which threads call MPI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threads {
    #[default]
    Single,
    Funneled,
    Multiple,
}

impl Threads {
    pub(super) fn name(self) -> &'static CStr {
        match self {
            Self::Single => c"MPI_THREAD_SINGLE",
            Self::Funneled => c"MPI_THREAD_FUNNELED",
            Self::Multiple => c"MPI_THREAD_MULTIPLE",
        }
    }

    pub(super) fn level(self) -> c_int {
        // SAFETY: these constants are never written.
        unsafe {
            match self {
                Self::Single => ffi::RSMPI_THREAD_SINGLE,
                Self::Funneled => ffi::RSMPI_THREAD_FUNNELED,
                Self::Multiple => ffi::RSMPI_THREAD_MULTIPLE,
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Startup {
    pub session: bool,
    pub threads: Threads,
    /// Choose a GPU first.
    pub gpu: Option<Wanted>,
}

impl Startup {
    pub const PLAIN: Self = Self { session: false, threads: Threads::Single, gpu: None };

    pub const SESSION: Self = Self { session: true, ..Self::PLAIN };

    pub const SESSION_SYMBOLS: [&str; 4] = [
        "MPI_Session_init",
        "MPI_Group_from_session_pset",
        "MPI_Comm_create_from_group",
        "MPI_Session_finalize",
    ];
}
