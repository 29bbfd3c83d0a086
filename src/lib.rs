//! What an MPI library has, whether that works, and how fast it is.
//!
//! mpimark is first a program; see its README. As a library it offers one question that MPI itself has no
//! query for: [`is_heterogeneous`].

// First, for its macros.
#[macro_use]
mod mpi;

mod benchmarks;
mod built;
mod checks;
mod cli;
mod commands;
mod device;
mod error;
mod invocation;
mod job;
mod launch;
mod links;
mod measure;
mod output;
mod random;
mod surroundings;
mod validate;

// For main.rs only: no part of the library's interface.
#[doc(hidden)]
pub use commands::main;

pub use mpi::representation::is_heterogeneous;

/// A failed MPI call, with the library's own words for it.
#[derive(Debug)]
pub struct Error(error::Error);

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
