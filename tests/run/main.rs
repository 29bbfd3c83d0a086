//! Runs the program on the MPI that it was built against.
//!
//! Tests whose outcome depends on the library are under `every_library`, which `scripts/matrix` runs on each.

mod accept;
mod arithmetic;
mod calls;
mod consumers;
mod counters;
mod every_library;
mod experiments;
mod files;
mod generated;
mod gpu;
mod graphs;
mod harness;
mod hosts;
mod injected_faults;
mod inputs;
mod install;
mod launches;
mod limits;
mod links;
mod many_hosts;
mod mishaps;
mod misuse;
mod network;
mod odd_hosts;
mod omb;
mod output_files;
mod parts;
mod patterns;
mod released;
mod scale;
mod selections;
mod slow_progress;
mod supervision;
mod survey;
mod tune;
mod validated_timing;
mod verdicts;
mod walkthroughs;
