//! Communicators.

use std::ffi::c_int;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::ffi::{self, narrow};
use crate::error::Result;

/// A live communicator whose errors are returned, not fatal. It borrows from what it was made of, and so in the
/// end from the runtime. Whoever holds one therefore knows that MPI runs, and that this thread may call it.
pub struct Comm<'mpi> {
    pub(super) raw: ffi::MPI_Comm,
    rank: usize,
    size: usize,
    neighbors: Neighbors,
    /// Handles are plain integers in some libraries; they must stay on their thread all the same.
    _this_thread: PhantomData<(&'mpi (), *const ())>,
}

/// The ranks that one rank receives from and sends to in a neighbourhood collective.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbors {
    pub sources: Vec<usize>,
    pub destinations: Vec<usize>,
}

impl Comm<'_> {
    /// # Safety
    /// MPI has just made the communicator, and runs for as long as the result lives.
    pub(super) unsafe fn adopt(raw: ffi::MPI_Comm) -> Result<Self> {
        let (mut rank, mut size) = (0, 0);
        // SAFETY: by the caller's promise.
        unsafe {
            call!(MPI_Comm_set_errhandler(raw, ffi::RSMPI_ERRORS_RETURN))?;
            call!(MPI_Comm_rank(raw, &mut rank))?;
            call!(MPI_Comm_size(raw, &mut size))?;
        }
        let (rank, size) = (rank as usize, size as usize);
        Ok(Self { raw, rank, size, neighbors: Neighbors::default(), _this_thread: PhantomData })
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn neighbors(&self) -> &Neighbors {
        &self.neighbors
    }

    /// For a check's own calls.
    pub fn raw(&self) -> ffi::MPI_Comm {
        self.raw
    }

    /// `MPI_Wtime`, in seconds.
    #[inline]
    pub fn now(&self) -> f64 {
        // SAFETY: MPI runs, and the call touches no memory of ours.
        unsafe { ffi::RSMPI_Wtime() }
    }

    #[inline]
    pub fn barrier(&self) -> Result<()> {
        // SAFETY: the communicator is live.
        unsafe { call!(MPI_Barrier(self.raw)) }
    }

    /// The same ranks as a directed graph, with equal weights and no reordering. Collective.
    pub fn graph(&self, neighbors: Neighbors) -> Result<Comm<'_>> {
        // One spare element keeps the arrays real allocations for a rank without neighbours.
        let array = |ranks: &[usize]| ranks.iter().chain(&[0]).map(|&rank| narrow(rank)).collect();
        let sources: Result<Vec<c_int>> = array(&neighbors.sources);
        let destinations: Result<Vec<c_int>> = array(&neighbors.destinations);
        let (sources, destinations) = (sources?, destinations?);
        let weights: Vec<c_int> = vec![1; sources.len().max(destinations.len())];
        // SAFETY: each array is at least as long as the degree passed with it.
        let comm = unsafe {
            let mut raw = ffi::RSMPI_COMM_NULL;
            call!(MPI_Dist_graph_create_adjacent(
                self.raw,
                narrow(neighbors.sources.len())?,
                sources.as_ptr(),
                weights.as_ptr(),
                narrow(neighbors.destinations.len())?,
                destinations.as_ptr(),
                weights.as_ptr(),
                ffi::RSMPI_INFO_NULL,
                0,
                &mut raw
            ))?;
            Comm::adopt(raw)?
        };
        Ok(Comm { neighbors, ..comm })
    }

    /// The same ranks as a periodic Cartesian line, on which each has a left and a right neighbour. Collective.
    pub fn ring(&self) -> Result<Comm<'_>> {
        // SAFETY: each array has one element for the one dimension.
        let comm = unsafe {
            let mut raw = ffi::RSMPI_COMM_NULL;
            call!(MPI_Cart_create(self.raw, 1, &narrow(self.size)?, &1, 0, &mut raw))?;
            Comm::adopt(raw)?
        };
        let sides = vec![(self.rank + self.size - 1) % self.size, (self.rank + 1) % self.size];
        Ok(Comm { neighbors: Neighbors { sources: sides.clone(), destinations: sides }, ..comm })
    }

    /// The ranks that pass the same colour, in their present order. Collective.
    pub fn split(&self, colour: u8) -> Result<Comm<'_>> {
        self.split_in_order(colour.into(), 0)
    }

    /// The same in the order of their keys. Collective.
    pub fn split_in_order(&self, colour: usize, key: usize) -> Result<Comm<'_>> {
        // SAFETY: the communicator is live, and MPI writes the handle.
        self.derive(|raw| unsafe { call!(PMPI_Comm_split(self.raw, narrow(colour)?, narrow(key)?, raw)) })
    }

    /// Collective.
    pub fn duplicate(&self) -> Result<Comm<'_>> {
        // SAFETY: the communicator is live, and MPI writes the handle.
        self.derive(|raw| unsafe { call!(MPI_Comm_dup(self.raw, raw)) })
    }

    /// The even ranks, or the odd ones. Unlike [`Self::split`], it is a call under test. Collective.
    pub fn every_other(&self) -> Result<Comm<'_>> {
        // SAFETY: the communicator is live, and MPI writes the handle.
        self.derive(|raw| unsafe { call!(MPI_Comm_split(self.raw, (self.rank % 2) as c_int, 0, raw)) })
    }

    /// The ranks that can share memory with this one. Collective.
    pub fn on_host(&self) -> Result<Comm<'_>> {
        // SAFETY: the communicator is live, and MPI writes the handle.
        self.derive(|raw| unsafe {
            call!(MPI_Comm_split_type(self.raw, ffi::RSMPI_COMM_TYPE_SHARED, 0, ffi::RSMPI_INFO_NULL, raw))
        })
    }

    fn derive(&self, make: impl FnOnce(&mut ffi::MPI_Comm) -> Result<()>) -> Result<Comm<'_>> {
        // SAFETY: `make` has MPI write a new communicator, and MPI runs for as long as `self` lives.
        unsafe {
            let mut raw = ffi::RSMPI_COMM_NULL;
            make(&mut raw)?;
            Comm::adopt(raw)
        }
    }

    /// Collective.
    pub fn free(mut self) -> Result<()> {
        // SAFETY: the handle is live, and ends with `self`.
        unsafe { call!(MPI_Comm_free(&mut self.raw)) }
    }
}

/// `MPI_Dims_create`: the sides of a grid that holds all of a communicator's ranks.
pub fn balanced_dimensions(comm: &Comm, dimensions: usize) -> Result<Vec<usize>> {
    let mut sides: Vec<c_int> = vec![0; dimensions];
    // SAFETY: the array has one element for each dimension.
    unsafe { call!(MPI_Dims_create(narrow(comm.size)?, narrow(dimensions)?, sides.as_mut_ptr()))? };
    Ok(sides.into_iter().map(|side| side as usize).collect())
}
