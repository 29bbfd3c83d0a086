//! Starts jobs one at a time, on this host, under a time limit, and leaves no process behind.

mod environment;
mod job;
pub mod library;
mod outcome;
mod row;
pub mod shim;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use job::Job;
pub use outcome::Outcome;
pub use row::Row;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_mpimark");

/// Where links and shims are kept.
fn workshop() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("run");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Says that the calling test did not run, past the test runner's capture.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    let notice = format!("\nSKIPPED {}: {reason}\n", thread.name().unwrap_or("a test"));
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

/// The same for want of something that CI installs, and so must not do without.
pub fn skip_for_want_of(what: &str) {
    assert!(std::env::var_os("MPIMARK_TEST_NO_SKIP").is_none(), "this test needs {what}");
    skip(&format!("needs {what}"));
}
