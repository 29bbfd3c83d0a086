//! What a test does when the machine lacks something that it needs.

use std::io::{self, Write};
use std::{env, thread};

/// Says so past the harness's capture, or fails where `MPIMARK_TEST_NO_SKIP` is set.
pub fn skip(reason: &str) {
    assert!(env::var_os("MPIMARK_TEST_NO_SKIP").is_none(), "cannot run: {reason}");
    let notice = format!("SKIPPED {}: {reason}\n", thread::current().name().unwrap_or("a test"));
    io::stderr().write_all(notice.as_bytes()).unwrap();
}
