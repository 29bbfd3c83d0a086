//! Real builds of mpimark, one after another in one target folder.
//!
//! Most dress up the MPI that this test was built against. Those that need particular libraries look where
//! `scripts/matrix --install-only` puts them.

mod configure;
mod finding;
mod headers;
mod libraries;
mod project;
mod rsmpi;
#[path = "../../probes/tests/support/mod.rs"]
mod support;
