//! The kernel's cache of a file.

use std::fs::File;
use std::os::fd::AsRawFd;

/// Asks the kernel to forget a file's clean pages. Says whether it is known to have forgotten most of those that
/// hold these bytes: a file system in memory keeps them all.
pub fn forget(file: &File, start: u64, len: usize) -> bool {
    let page = rustix::param::page_size();
    let lead = start as usize % page;
    let mut pages = vec![0u8; (lead + len).div_ceil(page)];
    if len == 0 || rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed).is_err() {
        return len == 0;
    }
    // SAFETY: the mapping is new and never touched, and `pages` has a byte for each of its pages.
    let is_known = unsafe {
        let offset = (start - lead as u64) as libc::off_t;
        let mapping = libc::mmap(
            std::ptr::null_mut(),
            lead + len,
            libc::PROT_NONE,
            libc::MAP_SHARED,
            file.as_raw_fd(),
            offset,
        );
        mapping != libc::MAP_FAILED
            && (libc::mincore(mapping, lead + len, pages.as_mut_ptr()) | libc::munmap(mapping, lead + len))
                == 0
    };
    is_known && 2 * pages.iter().filter(|&&state| state & 1 == 1).count() < pages.len()
}
