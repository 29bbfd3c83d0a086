//! The kernel's cache of a file.

use std::fs::File;
use std::os::fd::AsRawFd;

/// Asks the kernel to forget a file's clean pages. Says whether it is known to have forgotten most of those that
/// hold these bytes: a file system in memory keeps them all.
///
/// `pages` is room to work in, so that nothing is allocated between two timed reads.
pub fn forget(file: &File, start: u64, len: usize, pages: &mut Vec<u8>) -> bool {
    let page = rustix::param::page_size();
    let lead = start as usize % page;
    pages.resize((lead + len).div_ceil(page), 0);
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
