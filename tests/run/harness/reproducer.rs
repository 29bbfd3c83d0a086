//! Builds the C programs that `check --reproducers` writes.

use std::path::Path;
use std::process::Command;

use super::{Job, Outcome};

/// A job of the program at `path` in the folder of `outcome`. It must compile without a warning.
#[track_caller]
pub fn job(outcome: &Outcome, path: &str) -> Job {
    let source = outcome.file(path).unwrap_or_else(|| panic!("no {path} from {outcome}"));
    let ranks = source.lines().next().unwrap().strip_prefix("/* ranks: ").unwrap().parse().unwrap();
    let program = outcome.path(path).with_extension("out");
    compile(&outcome.path(path), &program);
    Job::of(ranks, program, "")
}

#[track_caller]
fn compile(source: &Path, program: &Path) {
    let flags = |flags| shell_words::split(flags).unwrap();
    let output = Command::new("cc")
        .args(["-Wall", "-Wextra", "-Werror"])
        .args(flags(env!("MPIMARK_C_FLAGS")))
        .args([source, Path::new("-o"), program])
        .args(flags(env!("MPIMARK_LINK_FLAGS")))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
