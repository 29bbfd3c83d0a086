//! The CUDA driver, loaded at run time: the build needs no CUDA, and one binary serves nodes without a GPU.

use std::ffi::{CStr, c_int};

use cudarc::driver::sys::{self, CUdeviceptr, CUresult};

use super::gpu::Gpu;
use crate::error::{Error, Kind, Result};

/// Calls the driver. cudarc panics on a function that the driver lacks, so that is ruled out first.
macro_rules! cuda {
    ($name:ident $arguments:tt) => {
        match sys::culib().get::<unsafe extern "C" fn()>(concat!(stringify!($name), "\0").as_bytes()) {
            Ok(_) => check(stringify!($name), sys::$name $arguments),
            Err(_) => Err(Error::lacking(concat!("the CUDA driver lacks ", stringify!($name), "; update it"))),
        }
    };
}

fn check(call: &str, result: CUresult) -> Result<()> {
    match result {
        CUresult::CUDA_SUCCESS => Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::machine("the GPU is out of memory; lower -m or -W")),
        _ => Err(Error::new(Kind::Driver, format!("{call} failed with {result:?}"))),
    }
}

pub struct Cuda {
    context: sys::CUcontext,
    name: String,
}

// SAFETY: a context may be current on any number of threads, and ours is never released.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cuda {}

impl Cuda {
    /// Ranks take the host's devices in turn.
    pub fn open(local_rank: usize) -> Result<Self> {
        // SAFETY: loading the driver runs only its own initialisers.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::lacking("no CUDA driver: libcuda.so.1 cannot be loaded on this host"));
        }
        let unusable =
            |error: Error| Error::lacking(format!("no usable CUDA device: {error}; see `nvidia-smi`"));
        let (mut count, mut device, mut context, mut name) = (0, 0, std::ptr::null_mut(), [0u8; 256]);
        // SAFETY: the driver is there, and writes one value for each pointer and no more name than fits.
        unsafe {
            cuda!(cuInit(0)).and_then(|()| cuda!(cuDeviceGetCount(&mut count))).map_err(unusable)?;
            let ordinal = local_rank.checked_rem(count as usize);
            let ordinal = ordinal.ok_or_else(|| unusable(Error::lacking("the driver sees none")))?;
            cuda!(cuDeviceGet(&mut device, ordinal as c_int))
                .and_then(|()| {
                    cuda!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))
                })
                .and_then(|()| cuda!(cuDevicePrimaryCtxRetain(&mut context, device)))
                .map_err(unusable)?;
        }
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
        let cuda = Self { context, name };
        cuda.synchronously(|| Ok(())).map_err(unusable)?;
        Ok(cuda)
    }

    /// Even the synchronous calls may return before the device has the data, and MPI would not wait for it.
    fn synchronously(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        // SAFETY: the context is live.
        unsafe {
            cuda!(cuCtxSetCurrent(self.context))?;
            work()?;
            cuda!(cuCtxSynchronize())
        }
    }
}

impl Gpu for Cuda {
    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, len: usize, managed: bool) -> Result<*mut u8> {
        let mut start: CUdeviceptr = 0;
        // SAFETY: the driver writes the address, and then zeroes what it has just allocated.
        self.synchronously(|| unsafe {
            match managed {
                true => cuda!(cuMemAllocManaged(
                    &mut start,
                    len,
                    sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as _
                ))?,
                false => cuda!(cuMemAlloc_v2(&mut start, len))?,
            }
            cuda!(cuMemsetD8_v2(start, 0, len))
        })?;
        Ok(start as *mut u8)
    }

    unsafe fn free(&self, start: *mut u8) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|| unsafe { cuda!(cuMemFree_v2(start as CUdeviceptr)) })
    }

    unsafe fn upload(&self, target: *mut u8, bytes: &[u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|| unsafe {
            cuda!(cuMemcpyHtoD_v2(target as CUdeviceptr, bytes.as_ptr().cast(), bytes.len()))
        })
    }

    unsafe fn download(&self, source: *const u8, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|| unsafe {
            cuda!(cuMemcpyDtoH_v2(bytes.as_mut_ptr().cast(), source as CUdeviceptr, bytes.len()))
        })
    }
}
