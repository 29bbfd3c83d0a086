//! The arguments of a collective call, worked out once so that the call itself computes nothing.

use std::ffi::{c_int, c_void};

use crate::error::Result;
use crate::mpi::ffi::{self, narrow};

pub struct Arguments {
    pub send: *mut c_void,
    pub receive: *mut c_void,
    pub datatype: ffi::MPI_Datatype,
    pub op: ffi::MPI_Op,
    pub root: c_int,
    pub comm: ffi::MPI_Comm,
    pub counts: Counts,
    pub datatypes: Vec<ffi::MPI_Datatype>,
    /// Byte displacements for the one call that takes them as addresses in both widths.
    pub addresses: Vec<ffi::MPI_Aint>,
}

impl Arguments {
    pub fn datatypes(&self) -> *const ffi::MPI_Datatype {
        self.datatypes.as_ptr()
    }

    pub fn addresses(&self) -> *const ffi::MPI_Aint {
        self.addresses.as_ptr()
    }
}

pub enum Counts {
    Plain(Arrays<c_int, c_int>),
    Large(Arrays<ffi::MPI_Count, ffi::MPI_Aint>),
}

/// Each side has arrays of its own, because libraries refuse one array passed as both.
pub struct Arrays<Count, Offset> {
    pub count: Count,
    counts: [Vec<Count>; 2],
    offsets: [Vec<Offset>; 2],
}

impl<Count: TryFrom<usize> + Clone, Offset: TryFrom<usize> + Clone> Arrays<Count, Offset> {
    pub fn new(count: usize, counts: &[usize], offsets: &[usize]) -> Result<Self> {
        let (counts, offsets) = (narrow_all(counts)?, narrow_all(offsets)?);
        Ok(Self {
            count: narrow(count)?,
            counts: [counts.clone(), counts],
            offsets: [offsets.clone(), offsets],
        })
    }

    pub fn sends(&self) -> *const Count {
        self.counts[0].as_ptr()
    }

    pub fn receives(&self) -> *const Count {
        self.counts[1].as_ptr()
    }

    pub fn send_offsets(&self) -> *const Offset {
        self.offsets[0].as_ptr()
    }

    pub fn receive_offsets(&self) -> *const Offset {
        self.offsets[1].as_ptr()
    }
}

pub fn narrow_all<T: TryFrom<usize>>(values: &[usize]) -> Result<Vec<T>> {
    values.iter().map(|&value| narrow(value)).collect()
}
