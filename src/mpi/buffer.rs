//! Memory that MPI reads and writes.
//!
//! A buffer offers a pointer, upload and download, and never a slice: MPI may be writing to it,
//! several requests may alias it, and it may lie on a GPU.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::device::{self, Gpu, Place};
use crate::error::{Error, Result, warn};

const PAGE: usize = 4096;

/// How often [`quarantine`] has been called.
static QUARANTINES: AtomicU64 = AtomicU64::new(0);

/// Keeps the buffers that exist now from ever being released, because a failed call may have left any of them
/// with MPI. Later buffers are released as usual.
pub(super) fn quarantine() {
    QUARANTINES.fetch_add(1, Ordering::Relaxed);
}

/// How many of the library's own allocations are still referred to. They end with MPI.
static LIBRARY_ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

pub(super) fn is_library_memory_in_use() -> bool {
    LIBRARY_ALLOCATIONS.load(Ordering::Relaxed) > 0
}

/// Zeroes host memory, so that all its pages exist before anything is timed.
///
/// # Safety
/// `start` points to `len` writable bytes.
unsafe fn zero(start: *mut u8, len: usize) {
    let lead = start.addr() % PAGE;
    // SAFETY: the pages are the caller's, and populating them changes no byte.
    unsafe {
        // Far cheaper than a fault for each page. Where the kernel refuses, the write below faults them in.
        libc::madvise(start.wrapping_sub(lead).cast(), lead + len, libc::MADV_POPULATE_WRITE);
        // Hiding the pointer keeps the write from being folded into a lazy zeroed allocation.
        std::hint::black_box(start).write_bytes(0, len);
    }
}

enum Owner {
    Heap(Layout),
    Gpu(&'static dyn Gpu, Place),
    /// Memory of a window, which frees it only when no buffer refers to it.
    Library,
}

struct Memory {
    start: *mut u8,
    len: usize,
    owner: Owner,
    quarantines_before: u64,
}

impl Memory {
    fn new(start: *mut u8, len: usize, owner: Owner) -> Self {
        Self { start, len, owner, quarantines_before: QUARANTINES.load(Ordering::Relaxed) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Owner::Library = self.owner {
            LIBRARY_ALLOCATIONS.fetch_sub(1, Ordering::Relaxed);
        }
        // Unwinding skips the calls that close an epoch.
        if QUARANTINES.load(Ordering::Relaxed) != self.quarantines_before || std::thread::panicking() {
            return;
        }
        match self.owner {
            // SAFETY: allocated with this layout, and the last buffer that referred to it is gone.
            Owner::Heap(layout) => unsafe { alloc::dealloc(self.start, layout) },
            // SAFETY: allocated by this GPU, and the last buffer that referred to it is gone.
            Owner::Gpu(gpu, _) => unsafe { gpu.free(self.start) }.unwrap_or_else(warn),
            Owner::Library => {}
        }
    }
}

/// A range of memory. Clones and parts refer to the same bytes.
#[derive(Clone)]
pub struct Buffer {
    memory: Rc<Memory>,
    start: *mut u8,
    len: usize,
}

impl Buffer {
    /// The bytes on each side of a new buffer that validation watches.
    pub const GUARD: usize = 256;
    /// What a buffer costs besides its length.
    pub const OVERHEAD: usize = PAGE + Self::GUARD;

    /// Zeroed, page-aligned memory whose pages exist. Even an empty buffer has an address of its own,
    /// as MPI requires: an empty slice's address can be `MPI_IN_PLACE`.
    pub fn new(len: usize) -> Result<Self> {
        let exhausted = || Error::machine(format!("cannot allocate {len} bytes; lower -m or -W"));
        let total = len.checked_add(Self::OVERHEAD).ok_or_else(exhausted)?;
        let layout = Layout::from_size_align(total, PAGE).map_err(|_| exhausted())?;
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            return Err(exhausted());
        }
        // SAFETY: `total` bytes were allocated.
        unsafe { zero(start, total) };
        Ok(Self::between_guards(Memory::new(start, total, Owner::Heap(layout))))
    }

    /// The same in any kind of memory.
    pub fn placed(place: Place, len: usize) -> Result<Self> {
        if place == Place::Host {
            return Self::new(len);
        }
        let (gpu, len) = (device::gpu()?, len.saturating_add(Self::OVERHEAD));
        let start = gpu.allocate(len, place.is_managed())?;
        Ok(Self::between_guards(Memory::new(start, len, Owner::Gpu(gpu, place))))
    }

    fn between_guards(memory: Memory) -> Self {
        Self {
            start: memory.start.wrapping_add(PAGE),
            len: memory.len - Self::OVERHEAD,
            memory: Rc::new(memory),
        }
    }

    /// Zeroes and wraps memory that MPI allocated.
    ///
    /// # Safety
    /// `start` points to `len` writable bytes, which stay until [`Self::is_sole_view`] holds.
    pub(super) unsafe fn of_library(start: *mut c_void, len: usize) -> Self {
        let start = start.cast::<u8>();
        if len > 0 {
            // SAFETY: by the caller's promise.
            unsafe { zero(start, len) };
        }
        LIBRARY_ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        Self { memory: Rc::new(Memory::new(start, len, Owner::Library)), start, len }
    }

    pub(super) fn is_sole_view(&self) -> bool {
        Rc::strong_count(&self.memory) == 1
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn pointer(&self) -> *mut c_void {
        self.start.cast()
    }

    pub fn part(&self, offset: usize, len: usize) -> Result<Self> {
        Ok(Self { memory: self.memory.clone(), start: self.locate(offset, len)?, len })
    }

    /// The [`Self::GUARD`] bytes before and after the allocation that this buffer lies in.
    pub fn guards(&self) -> Vec<Self> {
        if let Owner::Library = self.memory.owner {
            return Vec::new();
        }
        let guard = |end: usize| Self {
            memory: self.memory.clone(),
            start: self.memory.start.wrapping_add(end - Self::GUARD),
            len: Self::GUARD,
        };
        vec![guard(PAGE), guard(self.memory.len)]
    }

    #[inline]
    pub fn upload(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let target = self.locate(offset, bytes.len())?;
        // SAFETY: the range is inside the buffer, which no slice refers to.
        unsafe {
            match self.memory.owner {
                Owner::Gpu(gpu, _) => gpu.upload(target, bytes)?,
                _ => target.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()),
            }
        }
        Ok(())
    }

    pub fn download(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let source = self.locate(offset, bytes.len())?;
        // SAFETY: the range is inside the buffer, which is initialised and which no slice refers to.
        unsafe {
            match self.memory.owner {
                Owner::Gpu(gpu, _) => gpu.download(source, bytes)?,
                _ => source.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()),
            }
        }
        Ok(())
    }

    /// Plain stores of all of `source`, which like this buffer lies on the host.
    #[inline]
    pub fn store(&self, source: &Self) -> Result<()> {
        if !self.is_on_host() || !source.is_on_host() {
            return Err(Error::bug("the host cannot copy a GPU's memory"));
        }
        // SAFETY: both ranges are inside their buffers, which no slice refers to.
        unsafe { self.locate(0, source.len)?.copy_from(source.start, source.len) };
        Ok(())
    }

    pub fn is_on_host(&self) -> bool {
        !matches!(self.memory.owner, Owner::Gpu(..))
    }

    /// Compares without a copy, which is possible on the host only.
    #[inline]
    pub fn is_known_to_hold(&self, offset: usize, bytes: &[u8]) -> bool {
        let Some(start) = self.locate(offset, bytes.len()).ok().filter(|_| self.is_on_host()) else {
            return false;
        };
        // SAFETY: the range is initialised host memory inside the buffer.
        unsafe { libc::memcmp(start.cast(), bytes.as_ptr().cast(), bytes.len()) == 0 }
    }

    /// Brings managed memory to the side that its place names, by reading it there.
    pub fn touch(&self) -> Result<()> {
        let pages = (0..self.len).step_by(PAGE).chain(self.len.checked_sub(1));
        // SAFETY: the range is the buffer, and either side may read managed memory.
        unsafe {
            match self.memory.owner {
                Owner::Gpu(gpu, Place::ManagedOnDevice) if self.len > 0 => {
                    gpu.draw_in(self.start, self.len)?
                }
                Owner::Gpu(_, Place::ManagedOnHost) => {
                    pages.for_each(|at| _ = self.start.add(at).read_volatile())
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Pushes the buffer out of every processor cache.
    pub fn evict(&self) -> Result<()> {
        if let Owner::Gpu(..) = self.memory.owner {
            return Err(Error::bug("a GPU's caches cannot be flushed"));
        }
        // SAFETY: the range is the buffer, in host memory.
        unsafe { super::cache::flush(self.start, self.len) }
    }

    #[inline]
    fn locate(&self, offset: usize, len: usize) -> Result<*mut u8> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(self.start.wrapping_add(offset)),
            _ => Err(Error::bug(format!("{len} bytes at offset {offset} overrun a buffer of {}", self.len))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_buffers_are_distinct_aligned_allocations() {
        let (a, b) = (Buffer::new(0).unwrap(), Buffer::new(0).unwrap());
        assert_ne!(a.pointer(), b.pointer());
        assert_eq!(a.pointer() as usize % PAGE, 0);
    }

    #[test]
    fn guards_touch_both_ends_and_no_access_passes_them() {
        let buffer = Buffer::new(10).unwrap();
        let guards = buffer.guards();
        assert_eq!(guards[0].start.wrapping_add(Buffer::GUARD), buffer.start);
        assert_eq!(guards[1].start, buffer.start.wrapping_add(10));
        assert!(buffer.upload(8, &[1, 2]).is_ok());
        assert!(buffer.upload(9, &[1, 2]).is_err());
        assert!(buffer.part(usize::MAX, 2).is_err());
    }
}
