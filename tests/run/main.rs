//! Runs the program on the MPI that it was built against.
//!
//! Tests whose outcome depends on the library are under `every_library`, which `scripts/matrix` runs on each.

mod arithmetic;
mod calls;
mod consumers;
mod every_library;
mod graphs;
mod harness;
mod injected_faults;
mod inputs;
mod mishaps;
mod misuse;
mod omb;
mod survey;
mod verdicts;
