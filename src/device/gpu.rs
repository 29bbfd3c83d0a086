//! What a vendor's back end provides.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The interface through which a GPU is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Api {
    Cuda,
    Hip,
    LevelZero,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Cuda, Self::Hip, Self::LevelZero];

    pub fn name(self) -> &'static str {
        ["CUDA", "ROCm", "Level Zero"][self as usize]
    }

    /// As `-d` and OMB's titles name it.
    pub fn flag(self) -> &'static str {
        ["cuda", "rocm", "sycl"][self as usize]
    }
}

/// The bytes that [`Gpu::begin_work`] works on.
pub const WORK_BYTES: usize = 128 << 10;

/// One GPU. Unless it says otherwise, every call has taken effect when it returns. Any thread may make it.
pub trait Gpu: Send + Sync {
    fn api(&self) -> Api;

    fn name(&self) -> &str;

    /// `len` zeroed bytes. Unless they are managed, the host must not touch them.
    fn allocate(&self, len: usize, managed: bool) -> Result<*mut u8>;

    /// # Safety
    /// `start` came from [`Self::allocate`], and is not used again.
    unsafe fn free(&self, start: *mut u8) -> Result<()>;

    /// # Safety
    /// As many bytes from `target` on lie in one allocation.
    unsafe fn upload(&self, target: *mut u8, bytes: &[u8]) -> Result<()>;

    /// # Safety
    /// As many bytes from `source` on lie in one allocation.
    unsafe fn download(&self, source: *const u8, bytes: &mut [u8]) -> Result<()>;

    /// Brings the pages of managed memory to the device, and changes no byte.
    ///
    /// # Safety
    /// The bytes, at least one, lie in one managed allocation.
    unsafe fn draw_in(&self, start: *const u8, len: usize) -> Result<()>;

    /// Gives the device a few microseconds of work, and may return before it is done.
    ///
    /// # Safety
    /// `scratch` is an allocation of [`WORK_BYTES`] that is never freed.
    unsafe fn begin_work(&self, scratch: *mut u8) -> Result<()>;

    /// Waits for that work, and not for the copies that MPI has under way.
    fn finish_work(&self) -> Result<()>;
}

/// Ranks take a host's devices in turn.
pub(super) fn device_for(local_rank: usize, devices: usize) -> Result<usize> {
    local_rank.checked_rem(devices).ok_or_else(|| Error::lacking("the driver sees none"))
}
