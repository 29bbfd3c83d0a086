//! What build.rs found out about the MPI library.

use std::sync::LazyLock;

use mpimark_probe::Report;

/// The launcher that belongs to the library, or nothing if none was found beside it.
pub const LAUNCHER: &str = env!("MPIMARK_LAUNCHER");
/// The shared library that was probed, or nothing if it is linked statically.
pub const LIBRARY_FILE: &str = env!("MPIMARK_LIBRARY_FILE");

pub fn report() -> &'static Report {
    static REPORT: LazyLock<Report> = LazyLock::new(|| {
        Report::from_json(include_str!(concat!(env!("OUT_DIR"), "/report.json")))
            .expect("build.rs wrote this report with the same code that reads it")
    });
    &REPORT
}

pub fn library_name() -> String {
    let library = &report().library;
    format!("{} {}", library.vendor, library.version)
}
