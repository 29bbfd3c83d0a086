#![cfg_attr(feature = "engine", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "engine"), doc = "Reads, checks and renders a report of what an MPI library has.")]

mod error;
mod policy;
mod render;
mod report;

pub use error::Error;
pub use render::Format;
pub use report::{Benchmark, Coverage, Feature, Library, Report, Status, Symbol};

#[cfg(feature = "engine")]
mod cargo;
#[cfg(feature = "engine")]
mod catalogue;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod diff;
#[cfg(feature = "engine")]
mod discovery;
#[cfg(feature = "engine")]
mod engine;

#[cfg(feature = "engine")]
pub use {
    cargo::configure,
    discovery::Mpi,
    engine::{Findings, Probe},
};

#[cfg(all(test, feature = "engine"))]
#[path = "../tests/support/random.rs"]
mod random;
