//! The `mpimark-probe` command against small mock libraries. No real MPI is needed.

mod defines;
mod diff;
mod examples;
mod finding;
mod mock;
mod policy;
mod probing;
#[path = "../support/random.rs"]
mod random;
mod report;
#[path = "../support/mod.rs"]
mod support;
