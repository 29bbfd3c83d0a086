//! The library that this process runs with. A container's host may swap in another than the probed one.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

unsafe extern "C" {
    /// In procedures.c. A null pointer follows the last.
    fn mpimark_lacking_procedure(index: c_int) -> *const c_char;
}

/// The shared library that the dynamic linker chose to provide MPI.
pub fn file() -> Option<PathBuf> {
    // The profiling name, because a preloaded tool may define MPI_Init.
    let procedure = mpi_sys::PMPI_Init as *const libc::c_void;
    // SAFETY: `Dl_info` is plain data, and on success its name is a C string that the loader keeps.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(procedure, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.dli_fname))?
    };
    Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
}

/// The procedures that the probed library had and this one lacks.
pub fn lacking_procedures() -> impl Iterator<Item = &'static str> {
    (0..).map_while(|index| {
        // SAFETY: the index is no further than the first null pointer, and the names are literals.
        unsafe {
            mpimark_lacking_procedure(index).as_ref().and_then(|name| CStr::from_ptr(name).to_str().ok())
        }
    })
}

/// The version of the standard that it claims.
pub fn standard() -> (i32, i32) {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it writes two ints, and may be called at any time.
    unsafe { mpi_sys::PMPI_Get_version(&mut major, &mut minor) };
    (major, minor)
}
