#![cfg_attr(feature = "engine", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "engine"), doc = "Reads, checks and renders a report of what an MPI library has.")]

mod answers;
mod error;
mod identifier;
mod policy;
mod render;
mod report;

pub use answers::{Build, Launcher, Number};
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
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod input;
#[cfg(feature = "engine")]
mod stale;

#[cfg(feature = "engine")]
pub use {
    cargo::configure,
    discovery::Mpi,
    engine::{Findings, Probe},
};

#[cfg(all(test, feature = "engine"))]
#[path = "../tests/support/random.rs"]
mod random;
