//! Whether the library can take CUDA pointers. Only the running library knows: it depends on how it was
//! built and on its settings.

use std::ffi::c_int;

use super::comm::Comm;
use super::ffi;
use super::info::Info;
use super::usable;
use crate::error::Result;

/// `None` if the library has no way of saying.
pub fn is_cuda_aware(comm: &Comm) -> Result<Option<bool>> {
    if lists_cuda_memory(comm)? {
        return Ok(Some(true));
    }
    Ok(match ask_by_type()? {
        Some(Ok(true)) => Some(true),
        // Where this query fails, the plain one is built on it and aborts.
        Some(Err(_)) => None,
        by_type => ask_plainly().or(by_type.map(|_| false)),
    })
}

/// The answer of `MPIX_GPU_query_support`, or its error code.
fn ask_by_type() -> Result<Option<Result<bool, c_int>>> {
    gate!(
        MPIX_GPU_query_support,
        {
            gate!(
                MPIX_GPU_SUPPORT_CUDA,
                {
                    let mut is_supported = 0;
                    // SAFETY: the query writes one int.
                    let code = unsafe {
                        ffi::MPIX_GPU_query_support(ffi::mpimark_GPU_SUPPORT_CUDA as c_int, &mut is_supported)
                    };
                    let answer = if code == 0 { Ok(is_supported != 0) } else { Err(code) };
                    Ok(Some(answer).filter(|_| usable::has("MPIX_GPU_query_support")))
                },
                { Err(usable::lacks("MPIX_GPU_SUPPORT_CUDA")) }
            )
        },
        { Ok(None) }
    )
}

fn ask_plainly() -> Option<bool> {
    gate!(
        MPIX_Query_cuda_support,
        {
            // SAFETY: the query takes no arguments.
            let answer = unsafe { ffi::MPIX_Query_cuda_support() };
            Some(answer != 0).filter(|_| usable::has("MPIX_Query_cuda_support"))
        },
        { None }
    )
}

/// MPI 4.1's memory allocation kinds. A library need list only those that the launcher was asked for, so
/// their absence says nothing.
fn lists_cuda_memory(comm: &Comm) -> Result<bool> {
    // SAFETY: the communicator is live, and MPI writes the handle.
    let info = unsafe {
        let mut raw = ffi::RSMPI_INFO_NULL;
        call!(MPI_Comm_get_info(comm.raw, &mut raw))?;
        Info::adopt(raw)
    };
    let kinds = info.get(c"mpi_memory_alloc_kinds")?.unwrap_or_default();
    info.free()?;
    Ok(kinds.split(',').any(|kind| kind.trim().split(':').next() == Some("cuda")))
}
