//! What build.rs found out about the MPI library.

use std::sync::LazyLock;

use mpimark_probe::Report;

use crate::error::{Error, Result};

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

/// The symbols that the catalogue lists for a benchmark and that this build lacks.
pub fn missing_for(benchmark: &str) -> &'static [String] {
    report().benchmarks.get(benchmark).map_or(&[], |entry| &entry.missing)
}

pub fn lacks(symbols: &str) -> Error {
    Error::lacking(format!(
        "needs {symbols}, which this build against {} lacks; `mpimark features --verbose` says why",
        library_name()
    ))
}

/// Fails, naming them, unless the build has all these symbols.
pub fn require(symbols: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    let symbols = symbols.into_iter().map(|symbol| symbol.as_ref().to_owned());
    let missing: Vec<String> = symbols.filter(|symbol| !report().has(symbol)).collect();
    if missing.is_empty() { Ok(()) } else { Err(lacks(&missing.join(", "))) }
}
