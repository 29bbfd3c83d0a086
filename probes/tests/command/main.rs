//! The `mpimark-probe` command against small mock libraries. No real MPI is needed.

mod bindings;
mod defines;
mod diff;
mod examples;
mod finding;
mod integrations;
mod lists;
mod mock;
mod numbers;
mod policy;
mod probing;
#[path = "../support/random.rs"]
mod random;
mod report;
mod snippets;
#[path = "../support/mod.rs"]
mod support;
