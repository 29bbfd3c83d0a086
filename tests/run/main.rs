//! Runs the program on the MPI that it was built against.
//!
//! Tests whose outcome depends on the library are under `every_library`, which `scripts/matrix` runs on each.

mod every_library;
mod graphs;
mod harness;
