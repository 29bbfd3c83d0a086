//! The MPI under test: what it has, and how to start it on this host alone.

use std::collections::{BTreeMap, BTreeSet};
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

/// Each benchmark's folder, as `mpimark list` gives it.
pub fn folders() -> &'static BTreeMap<String, String> {
    static FOLDERS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
        let output = Command::new(super::PROGRAM).arg("list").output().unwrap();
        let entry = |line: &str| {
            let mut cells = line.split_whitespace().map(str::to_owned);
            (cells.next().unwrap(), cells.next().unwrap())
        };
        String::from_utf8(output.stdout).unwrap().lines().map(entry).collect()
    });
    &FOLDERS
}

/// The benchmarks in a family that is also a folder, such as `pt2pt`, whether or not the library enables them.
#[track_caller]
pub fn family(family: &str) -> BTreeSet<&'static str> {
    let members = folders().iter().filter(|(_, folder)| folder.split('/').next() == Some(family));
    let members = BTreeSet::from_iter(members.map(|(name, _)| name.as_str()));
    assert!(!members.is_empty(), "no benchmark is in {family}");
    members
}

/// The families of which OMB has no member.
pub const BEYOND_OMB: [&str; 5] = ["patterns", "rma", "setup", "local", "io"];

/// All such families but these, as patterns for `run`.
pub fn families_but(others: &[&str]) -> String {
    let all = BTreeSet::from_iter(folders().values().filter_map(|folder| folder.split('/').next()));
    Vec::from_iter(all.into_iter().filter(|family| !others.contains(family))).join(" ")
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
