//! What a row of the table of collectives holds.

use super::arguments::Arguments;
use super::flow::{Flow, Peers};
use crate::error::Result;
use crate::mpi::comm::Comm;
use crate::mpi::ffi;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Blocking,
    Nonblocking,
    Persistent,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::Blocking, Self::Nonblocking, Self::Persistent];
}

/// How a call is told where each peer's payload lies.
#[derive(Clone, Copy)]
pub enum Spacing {
    Implicit,
    Items,
    Bytes,
    Addresses,
}

impl Spacing {
    /// How far apart the int displacements of neighbouring payloads are, for a payload of so many items
    /// and bytes. Zero where the call takes none.
    pub fn step(self, items: usize, bytes: usize) -> usize {
        match self {
            Self::Items => items,
            Self::Bytes => bytes,
            Self::Implicit | Self::Addresses => 0,
        }
    }
}

pub struct Operation {
    pub name: &'static str,
    pub flow: Flow,
    pub spacing: Spacing,
    pub(super) symbols: [&'static str; 3],
    pub(super) call: unsafe fn(&Arguments, Form, *mut ffi::MPI_Request) -> Result<()>,
}

impl Operation {
    /// With int counts.
    pub fn symbol(&self, form: Form) -> &'static str {
        self.symbols[form as usize]
    }

    pub fn peers(&self, comm: &Comm, root: bool) -> Peers {
        let neighbors = comm.neighbors();
        if self.flow.among_neighbors() {
            Peers { sources: neighbors.sources.len(), destinations: neighbors.destinations.len(), root }
        } else {
            Peers { sources: comm.size(), destinations: comm.size(), root }
        }
    }
}
