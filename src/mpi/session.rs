//! Sessions: MPI without `MPI_Init` and `MPI_COMM_WORLD`.

use std::ffi::CStr;

use super::ffi;
use super::info::Info;
use super::startup::Threads;
use crate::error::Result;

#[cfg(has_mpi_session_init)]
type Handle = ffi::MPI_Session;
/// Never made: without `MPI_Session_init` there may be no `MPI_Session` type to name.
#[cfg(not(has_mpi_session_init))]
type Handle = u8;

#[cfg_attr(not(has_mpi_session_init), allow(dead_code))]
pub struct Session(Handle);

impl Session {
    /// For a check's own calls.
    #[cfg_attr(not(has_mpi_session_init), allow(dead_code))]
    pub fn raw(&self) -> Handle {
        self.0
    }

    pub(super) fn init(threads: Threads) -> Result<Self> {
        let info = match threads {
            Threads::Single => None,
            // SAFETY: where there are sessions, info objects need no running MPI.
            _ => Some(unsafe { Info::with(c"thread_level", threads.name())? }),
        };
        let mut raw = std::mem::MaybeUninit::<Handle>::uninit();
        // SAFETY: the info is live or null, and on success MPI has written the handle.
        let session = unsafe {
            let info = info.as_ref().map_or(ffi::RSMPI_INFO_NULL, Info::raw);
            call!(MPI_Session_init(info, ffi::RSMPI_ERRORS_RETURN, raw.as_mut_ptr()))?;
            Self(raw.assume_init())
        };
        info.map_or(Ok(()), Info::free)?;
        Ok(session)
    }

    pub(super) fn grants(&self, threads: Threads) -> Result<bool> {
        // SAFETY: the session is live, and MPI writes the handle.
        let info = unsafe {
            let mut raw = ffi::RSMPI_INFO_NULL;
            call_in_session!(MPI_Session_get_info(self.0, &mut raw))?;
            Info::adopt(raw)
        };
        let level = info.get(c"thread_level")?.unwrap_or_default();
        info.free()?;
        Ok([threads, Threads::Multiple].iter().any(|enough| enough.name().to_bytes() == level.as_bytes()))
    }

    /// A new communicator over a process set. Collective over that set.
    pub fn communicator(&self, set: &CStr) -> Result<ffi::MPI_Comm> {
        // SAFETY: the session is live, and MPI writes each handle before the next call reads it.
        unsafe {
            let (mut group, mut comm) = (ffi::RSMPI_GROUP_NULL, ffi::RSMPI_COMM_NULL);
            let (info, errors) = (ffi::RSMPI_INFO_NULL, ffi::RSMPI_ERRORS_RETURN);
            call_in_session!(MPI_Group_from_session_pset(self.0, set.as_ptr(), &mut group))?;
            call!(MPI_Comm_create_from_group(group, c"mpimark".as_ptr(), info, errors, &mut comm))?;
            call!(MPI_Group_free(&mut group))?;
            Ok(comm)
        }
    }

    pub(super) fn finalize(mut self) -> Result<()> {
        // SAFETY: the handle is live, and ends with `self`.
        unsafe { call_in_session!(MPI_Session_finalize(&mut self.0)) }
    }
}
