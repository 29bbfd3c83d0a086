//! The processor's caches.

use crate::error::{Error, Result};

/// Writes back and drops the cache lines of a range of memory.
///
/// # Safety
/// The range is readable.
pub(super) unsafe fn flush(start: *const u8, len: usize) -> Result<()> {
    const LINE: usize = 64;
    let lines = (0..len).step_by(LINE).chain(len.checked_sub(1)).map(|offset| start.wrapping_add(offset));
    // SAFETY: each address is inside the range, and flushing changes no value.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        lines.for_each(|line| std::arch::x86_64::_mm_clflush(line));
        std::arch::x86_64::_mm_mfence();
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        lines.for_each(|line| std::arch::asm!("dc civac, {}", in(reg) line));
        std::arch::asm!("dsb ish");
    }
    if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
        Ok(())
    } else {
        Err(Error::lacking("--cold needs an x86-64 or AArch64 processor"))
    }
}
