//! Starts jobs one at a time, on this machine, under a time limit, and leaves no process behind.

pub mod cluster;
mod environment;
mod job;
pub mod library;
mod outcome;
pub mod reproducer;
mod row;
pub mod shim;
#[path = "../../../probes/tests/support/skip.rs"]
mod skip;

use std::path::{Path, PathBuf};

pub use job::Job;
pub use outcome::Outcome;
pub use row::Row;
pub use skip::{skip, skip_for_want_of};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_mpimark");

/// Where links and shims are kept.
fn workshop() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("run");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
