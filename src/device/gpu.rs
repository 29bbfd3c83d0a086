//! What a vendor's back end provides.

use crate::error::Result;

/// One GPU. Every call has taken effect when it returns, and may come from any thread.
pub trait Gpu: Send + Sync {
    fn name(&self) -> &str;

    /// `len` zeroed bytes, at an address that the host must not touch.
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
}
