//! MPI-IO at explicit offsets.

use std::ffi::{CString, c_int};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::comm::Comm;
use super::ffi::{self, narrow};
use super::info::Info;
use super::payload::Message;
use super::request::{InFlight, Requests};
use crate::error::{Error, Result};

pub struct File<'a> {
    raw: ffi::MPI_File,
    _comm: PhantomData<&'a Comm<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileCall {
    pub writes: bool,
    pub is_collective: bool,
}

impl FileCall {
    pub fn symbol(self, is_blocking: bool) -> &'static str {
        const SYMBOLS: [[&str; 4]; 2] = [
            ["MPI_File_iread_at", "MPI_File_iread_at_all", "MPI_File_iwrite_at", "MPI_File_iwrite_at_all"],
            ["MPI_File_read_at", "MPI_File_read_at_all", "MPI_File_write_at", "MPI_File_write_at_all"],
        ];
        SYMBOLS[usize::from(is_blocking)][2 * usize::from(self.writes) + usize::from(self.is_collective)]
    }
}

/// Calls one of the procedures that read or write a message. The last argument is its status or its request.
macro_rules! access {
    ($plain:ident / $large:ident, $file:expr, $offset:expr, $message:expr, $last:expr) => {{
        let ((data, datatype), offset) = ($message.parts(), narrow::<ffi::MPI_Offset>($offset)?);
        // SAFETY: the file is open, and the buffer holds the payload for as long as the access lasts.
        unsafe {
            call_counted!($message.payload, |n| $plain / $large($file.raw, offset, data, n, datatype, $last))
        }
    }};
}

impl<'a> File<'a> {
    /// Fails if the file is there already. Collective.
    pub fn create(comm: &'a Comm, path: &Path, hints: &[(String, String)]) -> Result<Self> {
        let text = |bytes: &[u8]| CString::new(bytes).map_err(Error::usage);
        let path = text(path.as_os_str().as_bytes())?;
        // SAFETY: MPI runs, copies the strings, and writes the handle.
        unsafe {
            let info = Info::new()?;
            for (key, value) in hints {
                info.set(&text(key.as_bytes())?, &text(value.as_bytes())?)?;
            }
            let (mut raw, mode) = (
                ffi::RSMPI_FILE_NULL,
                ffi::mpimark_MODE_CREATE | ffi::mpimark_MODE_EXCL | ffi::mpimark_MODE_RDWR,
            );
            call!(MPI_File_open(comm.raw, path.as_ptr(), mode, info.raw(), &mut raw))?;
            info.free().map(|()| Self { raw, _comm: PhantomData })
        }
    }

    /// From here on this rank sees `block` bytes of every `stride`, the first at `start`. Collective.
    pub fn see_blocks(&self, start: usize, block: usize, stride: usize) -> Result<()> {
        // SAFETY: MPI writes each handle before the next call reads it, and keeps the view's datatype itself.
        unsafe {
            let (byte, info) = (ffi::mpimark_BYTE, ffi::RSMPI_INFO_NULL);
            let (mut one, mut spaced) = (byte, byte);
            call!(MPI_Type_contiguous(narrow::<c_int>(block)?, byte, &mut one))?;
            call!(MPI_Type_create_resized(one, 0, narrow::<ffi::MPI_Aint>(stride)?, &mut spaced))?;
            call!(MPI_Type_commit(&mut spaced))?;
            call!(MPI_File_set_view(
                self.raw,
                narrow::<ffi::MPI_Offset>(start)?,
                byte,
                spaced,
                c"native".as_ptr(),
                info
            ))?;
            call!(MPI_Type_free(&mut one))?;
            call!(MPI_Type_free(&mut spaced))
        }
    }

    #[inline]
    pub fn access(&self, call: FileCall, offset: usize, message: &Message) -> Result<()> {
        // SAFETY: a status is plain data.
        let mut status: ffi::MPI_Status = unsafe { std::mem::zeroed() };
        match (call.writes, call.is_collective) {
            (true, false) => {
                access!(MPI_File_write_at / MPI_File_write_at_c, self, offset, message, &mut status)
            }
            (true, true) => {
                access!(MPI_File_write_at_all / MPI_File_write_at_all_c, self, offset, message, &mut status)
            }
            (false, false) => {
                access!(MPI_File_read_at / MPI_File_read_at_c, self, offset, message, &mut status)
            }
            (false, true) => {
                access!(MPI_File_read_at_all / MPI_File_read_at_all_c, self, offset, message, &mut status)
            }
        }?;
        let (mut done, asked) = (0, message.payload.items());
        // SAFETY: MPI has filled in the status, and writes one int.
        unsafe { call!(MPI_Get_count(&status, message.payload.datatype, &mut done))? };
        // Some libraries report a full disk in no other way. A negative count is one that no int holds.
        match usize::try_from(done) {
            Ok(done) if call.writes && done < asked => Err(Error::machine(format!(
                "{} wrote {done} of {asked} elements; is the disk full?",
                call.symbol(true)
            ))),
            Ok(done) if done < asked => {
                Err(Error::finding(format!("{} read only {done} of {asked} elements", call.symbol(true))))
            }
            _ => Ok(()),
        }
    }

    /// Collective.
    pub fn sync(&self) -> Result<()> {
        // SAFETY: the file is open.
        unsafe { call!(MPI_File_sync(self.raw)) }
    }

    /// Collective.
    pub fn close(mut self) -> Result<()> {
        // SAFETY: the handle is live, and ends with `self`.
        unsafe { call!(MPI_File_close(&mut self.raw)) }
    }
}

/// A message for nonblocking reads or writes, with its request.
pub struct PendingAccess<'a>(Requests<Message<'a>>);

impl<'a> PendingAccess<'a> {
    pub fn new(message: Message<'a>) -> Self {
        Self(Requests::one(message))
    }

    pub fn start<'s>(&'s mut self, file: &'s File, call: FileCall, offset: usize) -> Result<InFlight<'s>> {
        self.0.post(|message, request| {
            let request = request.as_mut_ptr();
            match (call.writes, call.is_collective) {
                (true, false) => {
                    access!(MPI_File_iwrite_at / MPI_File_iwrite_at_c, file, offset, message, request)
                }
                (true, true) => {
                    access!(MPI_File_iwrite_at_all / MPI_File_iwrite_at_all_c, file, offset, message, request)
                }
                (false, false) => {
                    access!(MPI_File_iread_at / MPI_File_iread_at_c, file, offset, message, request)
                }
                (false, true) => {
                    access!(MPI_File_iread_at_all / MPI_File_iread_at_all_c, file, offset, message, request)
                }
            }
        })
    }
}
