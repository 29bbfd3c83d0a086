//! The MPI under test: what it has, and how to start it on this host alone.

use std::process::Command;
use std::sync::LazyLock;

use mpimark_probe::Report;

pub const LAUNCHER: &str = env!("MPIMARK_LAUNCHER");

pub fn report() -> &'static Report {
    static REPORT: LazyLock<Report> = LazyLock::new(|| {
        let output = Command::new(super::PROGRAM).args(["features", "--format", "json"]).output().unwrap();
        Report::from_json(&String::from_utf8(output.stdout).unwrap()).unwrap()
    });
    &REPORT
}

/// What a process needs in its environment to start this library.
pub fn environment() -> Vec<(&'static str, &'static str)> {
    super::environment::of(&report().library)
}

pub fn has(symbol: &str) -> bool {
    report().has(symbol)
}

/// Whether the symbol was probed and is not there. The oldest ones are taken for granted, and not probed.
pub fn lacks(symbol: &str) -> bool {
    report().symbols.contains_key(symbol) && !has(symbol)
}

pub fn enables(benchmark: &str) -> bool {
    report().benchmarks[benchmark].enabled
}

/// Whether vendor and version begin with these whole words and numbers, as in `Open MPI` or `MPICH 4.0`.
pub fn is(name: &str) -> bool {
    let library = &report().library;
    let own = format!("{} {}.", library.vendor, library.version);
    own.strip_prefix(name).is_some_and(|rest| rest.starts_with([' ', '.']))
}
