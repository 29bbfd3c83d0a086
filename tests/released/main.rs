//! What worked with the release fb96ce7 still works: its files open whole, and its flags and names are accepted.
//!
//! The folder `fb96ce7` holds what that release wrote on MVAPICH 4.1, with only the paths changed. When a test
//! here fails, fix the program and leave those files alone. Tests that start ranks are in `tests/run/released.rs`.

mod files;
mod fixtures;
mod install;
mod names;

use std::os::unix::process::CommandExt;
use std::process::Command;

/// Runs the program under a name, among the release's files, and gives its stdout. It must succeed.
#[track_caller]
fn run_as(name: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mpimark"));
    let output = command.arg0(name).args(arguments).current_dir(fixtures::FOLDER).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "`{name} {}` failed\n{stdout}\n{stderr}", arguments.join(" "));
    stdout
}

#[track_caller]
fn mpimark(arguments: &[&str]) -> String {
    run_as("mpimark", arguments)
}

/// What the library under test has.
fn features() -> serde_json::Value {
    serde_json::from_str(&mpimark(&["features", "--format", "json"])).unwrap()
}
