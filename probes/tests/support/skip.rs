//! What a test does when it cannot run. mpimark's own tests use this file too.
#![allow(dead_code, reason = "not every test target has both kinds of skip")]

use std::io::{self, Write};
use std::{env, thread};

/// Says that the calling test, or a part of it, did not run, past the test runner's capture.
pub fn skip(reason: &str) {
    let notice = format!("\nSKIPPED {}: {reason}\n", thread::current().name().unwrap_or("a test"));
    io::stderr().write_all(notice.as_bytes()).unwrap();
}

/// The same for want of something that CI provides: it fails where `MPIMARK_TEST_NO_SKIP` is set.
pub fn skip_for_want_of(what: &str) {
    assert!(env::var_os("MPIMARK_TEST_NO_SKIP").is_none(), "this test needs {what}");
    skip(&format!("needs {what}"));
}
