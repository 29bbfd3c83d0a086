//! Whether the library can take a GPU's pointers. Only the running library knows: it depends on how it was
//! built and on its settings.

use std::ffi::c_int;

use super::comm::Comm;
use super::ffi;
use super::info::Info;
use super::usable;
use crate::device::{Api, Place};
use crate::error::Result;

/// `None` if the library has no way of saying.
pub fn is_gpu_aware(comm: &Comm, api: Api, place: Place) -> Result<Option<bool>> {
    if lists(&memory_kinds(comm)?, api, place) {
        return Ok(Some(true));
    }
    Ok(match ask_by_type(api) {
        Some(Ok(true)) => Some(true),
        // Where this query fails, the plain one is built on it and aborts.
        Some(Err(_)) => None,
        by_type => ask_plainly(api).or(by_type.map(|_| false)),
    })
}

/// The answer of `MPIX_GPU_query_support`, or its error code.
fn ask_by_type(api: Api) -> Option<Result<bool, c_int>> {
    let kind: Option<c_int> = match api {
        Api::Cuda => gate!(MPIX_GPU_SUPPORT_CUDA, { Some(ffi::mpimark_GPU_SUPPORT_CUDA as c_int) }, { None }),
        Api::Hip => gate!(MPIX_GPU_SUPPORT_HIP, { Some(ffi::mpimark_GPU_SUPPORT_HIP as c_int) }, { None }),
        Api::LevelZero => {
            gate!(MPIX_GPU_SUPPORT_ZE, { Some(ffi::mpimark_GPU_SUPPORT_ZE as c_int) }, { None })
        }
    };
    let kind = kind.filter(|_| usable::has("MPIX_GPU_query_support"))?;
    gate!(
        MPIX_GPU_query_support,
        {
            let mut is_supported = 0;
            // SAFETY: the query writes one int.
            let code = unsafe { ffi::MPIX_GPU_query_support(kind, &mut is_supported) };
            Some(if code == 0 { Ok(is_supported != 0) } else { Err(code) })
        },
        { None }
    )
}

fn ask_plainly(api: Api) -> Option<bool> {
    macro_rules! ask {
        ($query:ident) => {
            // SAFETY: the query takes no arguments.
            gate!($query, { usable::has(stringify!($query)).then(|| unsafe { ffi::$query() } != 0) }, {
                None::<bool>
            })
        };
    }
    match api {
        Api::Cuda => ask!(MPIX_Query_cuda_support),
        Api::Hip => ask!(MPIX_Query_rocm_support).max(ask!(MPIX_Query_hip_support)),
        Api::LevelZero => ask!(MPIX_Query_ze_support),
    }
}

/// MPI 4.1's memory allocation kinds. A library need list only those that the launcher was asked for, so
/// their absence says nothing.
fn memory_kinds(comm: &Comm) -> Result<String> {
    // SAFETY: the communicator is live, and MPI writes the handle.
    let info = unsafe {
        let mut raw = ffi::RSMPI_INFO_NULL;
        call!(MPI_Comm_get_info(comm.raw, &mut raw))?;
        Info::adopt(raw)
    };
    let kinds = info.get(c"mpi_memory_alloc_kinds")?.unwrap_or_default();
    info.free().map(|()| kinds)
}

/// A kind covers all of a vendor's memory, unless a word after a colon restricts it.
fn lists(kinds: &str, api: Api, place: Place) -> bool {
    let (vendor, managed) = match api {
        Api::Cuda => ("cuda", "managed"),
        Api::Hip => ("rocm", "managed"),
        Api::LevelZero => ("level_zero", "shared"),
    };
    let restricted = format!("{vendor}:{}", if place.is_managed() { managed } else { "device" });
    kinds.split(',').map(str::trim).any(|kind| kind == vendor || kind == restricted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restricted_kind_vouches_for_no_other_memory() {
        let answers = |kinds, api| {
            [Place::Device, Place::Managed, Place::ManagedOnHost].map(|place| lists(kinds, api, place))
        };
        assert_eq!(answers("mpi,system, cuda", Api::Cuda), [true; 3]);
        assert_eq!(answers("cuda:host,rocm", Api::Cuda), [false; 3]);
        assert_eq!(answers("cuda:device", Api::Cuda), [true, false, false]);
        assert_eq!(answers("rocm:managed", Api::Hip), [false, true, true]);
        assert_eq!(answers("level_zero:device,level_zero:shared", Api::LevelZero), [true; 3]);
    }
}
