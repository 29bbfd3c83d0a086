//! One-sided windows. Memory starts zeroed, a rank may expose nothing, and every rank knows how much its
//! target exposes, so that [`Epoch`](super::Epoch) can refuse an access past the end.

use std::ffi::c_void;
use std::ptr::null_mut;

use serde::{Deserialize, Serialize};

use super::buffer::Buffer;
use super::comm::Comm;
use super::ffi::{self, narrow};
use crate::device::Place;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    Create,
    Allocate,
    Dynamic,
    /// `Create` on memory from `MPI_Alloc_mem`, which users cannot name.
    CreateLockable,
    /// Among the ranks of one host. Users cannot name it either.
    Shared,
}

impl WindowKind {
    /// In the order of the variants.
    pub const NAMED: &[(&str, Self)] =
        &[("create", Self::Create), ("allocate", Self::Allocate), ("dynamic", Self::Dynamic)];

    pub fn name(self) -> &'static str {
        Self::NAMED.get(self as usize).unwrap_or(&Self::NAMED[0]).0
    }

    /// The same kind on memory on which locks must work. On the heap, a library may refuse them.
    pub fn lockable(self) -> Self {
        if self == Self::Create { Self::CreateLockable } else { self }
    }

    fn has_library_memory(self) -> bool {
        matches!(self, Self::Allocate | Self::CreateLockable | Self::Shared)
    }

    /// The procedure that makes such a window, then the others that it needs.
    pub fn symbols(self) -> &'static [&'static str] {
        match self {
            Self::Create | Self::CreateLockable => &["MPI_Win_create"],
            Self::Allocate => &["MPI_Win_allocate"],
            Self::Shared => &["MPI_Win_allocate_shared", "MPI_Win_shared_query"],
            Self::Dynamic => &["MPI_Win_create_dynamic", "MPI_Win_attach", "MPI_Win_detach"],
        }
    }
}

/// What one rank exposes.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Exposure {
    /// `None` if all ranks expose the same.
    rank: Option<usize>,
    /// The displacement of its first byte: an address in a dynamic window, otherwise zero.
    base: ffi::MPI_Aint,
    len: usize,
}

pub struct Window<'a> {
    pub(super) raw: ffi::MPI_Win,
    pub(super) comm: &'a Comm<'a>,
    kind: WindowKind,
    memory: Buffer,
    /// The displacement of the first byte of `memory`.
    base: ffi::MPI_Aint,
    target: Option<Exposure>,
    /// Another rank's memory in a shared window.
    borrowed: Option<Buffer>,
    live: bool,
}

impl<'a> Window<'a> {
    /// Exposes `len` bytes of this rank, with a displacement unit of one byte. This rank's own accesses go to
    /// `target`. Collective.
    pub fn new(comm: &'a Comm<'a>, kind: WindowKind, len: usize, target: usize) -> Result<Self> {
        Self::placed(comm, kind, len, target, Place::Host)
    }

    /// The same in any kind of memory, except that MPI allocates only on the host.
    pub fn placed(
        comm: &'a Comm<'a>,
        kind: WindowKind,
        len: usize,
        target: usize,
        place: Place,
    ) -> Result<Self> {
        let mut window = Self::closed(comm, kind, len, place)?;
        let all = comm.gather(&(Exposure { rank: Some(comm.rank()), base: window.base, len }, target))?;
        let wanted =
            Vec::from_iter(all.iter().map(|&(_, target)| all.get(target).map(|&(exposure, _)| exposure)));
        window.target =
            Some(comm.scatter(&wanted)?.ok_or_else(|| Error::bug("a window's target is no rank"))?);
        // No rank may reach into memory that its owner is still zeroing.
        comm.meet()?;
        Ok(window)
    }

    /// Lets this rank's accesses go to any rank, as far as the smallest memory reaches. Collective.
    pub fn open_to_all(mut self) -> Result<Self> {
        if self.kind == WindowKind::Dynamic {
            return Err(Error::bug("each rank has its own address in a dynamic window"));
        }
        let len = -self.comm.max(-(self.memory.len() as f64))? as usize;
        self.target = Some(Exposure { rank: None, base: 0, len });
        Ok(self)
    }

    /// Another rank's memory in a shared window, for plain loads and stores. It is zeroed again. Collective.
    pub fn borrow_memory_of(&mut self, rank: usize) -> Result<Buffer> {
        if self.kind != WindowKind::Shared || self.borrowed.is_some() {
            return Err(Error::bug("only a shared window lends memory, and only one rank's"));
        }
        let (mut len, mut start): (ffi::MPI_Aint, *mut c_void) = (0, null_mut());
        self.comm.meet()?;
        // SAFETY: MPI writes three values, and the memory stays until the window is freed, which checks its views.
        let memory = unsafe {
            call!(MPI_Win_shared_query(self.raw, narrow(rank)?, &mut len, &mut 0, (&raw mut start).cast()))?;
            Buffer::of_library(start, len as usize)
        };
        self.comm.meet()?;
        Ok(self.borrowed.insert(memory).clone())
    }

    /// A window with no traffic but the library's own. No access can be made until it is opened. Collective.
    pub fn closed(comm: &'a Comm<'a>, kind: WindowKind, len: usize, place: Place) -> Result<Self> {
        if kind.has_library_memory() && place != Place::Host {
            return Err(Error::bug("MPI allocates only host memory"));
        }
        let (size, mut base): (ffi::MPI_Aint, ffi::MPI_Aint) = (narrow(len)?, 0);
        let mut memory = Buffer::placed(place, if kind.has_library_memory() { 0 } else { len })?;
        // SAFETY: the memory has `len` bytes and is kept until the window is freed.
        let raw = unsafe {
            let (mut raw, info) = (ffi::RSMPI_WIN_NULL, ffi::RSMPI_INFO_NULL);
            match kind {
                WindowKind::Create | WindowKind::CreateLockable => {
                    if kind == WindowKind::CreateLockable && len > 0 {
                        let mut start: *mut c_void = null_mut();
                        call!(MPI_Alloc_mem(size, info, (&raw mut start).cast()))?;
                        memory = Buffer::of_library(start, len);
                    }
                    call!(MPI_Win_create(memory.pointer(), size, 1, info, comm.raw, &mut raw))?
                }
                WindowKind::Dynamic => call!(MPI_Win_create_dynamic(info, comm.raw, &mut raw))?,
                WindowKind::Allocate | WindowKind::Shared => {
                    let mut start: *mut c_void = null_mut();
                    let answer = (&raw mut start).cast();
                    match kind {
                        WindowKind::Shared => {
                            call!(MPI_Win_allocate_shared(size, 1, info, comm.raw, answer, &mut raw))?
                        }
                        _ => call!(MPI_Win_allocate(size, 1, info, comm.raw, answer, &mut raw))?,
                    }
                    if len > 0 {
                        memory = Buffer::of_library(start, len);
                    }
                }
            }
            call!(MPI_Win_set_errhandler(raw, ffi::RSMPI_ERRORS_RETURN))?;
            if kind == WindowKind::Dynamic && len > 0 {
                call!(MPI_Win_attach(raw, memory.pointer(), size))?;
                call!(MPI_Get_address(memory.pointer(), &mut base))?;
            }
            raw
        };
        Ok(Self { raw, comm, kind, memory, base, target: None, borrowed: None, live: true })
    }

    /// For a check's own calls.
    pub fn raw(&self) -> ffi::MPI_Win {
        self.raw
    }

    /// What this rank exposes.
    pub fn memory(&self) -> &Buffer {
        &self.memory
    }

    /// The displacement of `len` bytes at `offset` in `target`'s memory, if they are inside it.
    #[inline]
    pub(super) fn displacement(&self, target: usize, offset: usize, len: usize) -> Result<ffi::MPI_Aint> {
        let exposed = self
            .target
            .filter(|exposure| exposure.rank.map_or(target < self.comm.size(), |rank| rank == target));
        match (exposed, offset.checked_add(len)) {
            (Some(exposure), Some(end)) if end <= exposure.len => Ok(match self.kind {
                // SAFETY: address arithmetic within the attached memory.
                WindowKind::Dynamic => unsafe { ffi::mpimark_Aint_add(exposure.base, narrow(offset)?) },
                _ => narrow(offset)?,
            }),
            _ => Err(Error::bug(format!(
                "an access of {len} bytes at offset {offset} is past the {} bytes that rank {target} exposes to this one",
                exposed.map_or(0, |exposure| exposure.len)
            ))),
        }
    }

    /// Collective. No part of [`Self::memory`] may be left in use.
    pub fn free(mut self) -> Result<()> {
        if !self.borrowed.iter().chain([&self.memory]).all(Buffer::is_sole_view) {
            return Err(Error::bug("a window was freed while its memory was in use"));
        }
        // SAFETY: the handle is live and ends with `self`; no buffer refers to the memory any more.
        unsafe {
            if self.kind == WindowKind::Dynamic {
                // Unlike freeing, detaching does not wait for the other ranks' accesses.
                self.comm.meet()?;
                if self.memory.len() > 0 {
                    call!(MPI_Win_detach(self.raw, self.memory.pointer()))?;
                }
            }
            call!(MPI_Win_free(&mut self.raw))?;
            if self.kind == WindowKind::CreateLockable && self.memory.len() > 0 {
                call!(MPI_Free_mem(self.memory.pointer()))?;
            }
        }
        self.live = false;
        Ok(())
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if self.live {
            // Other ranks can still reach it.
            std::mem::forget(self.memory.clone());
        }
    }
}
