//! The repository's Rust example, built against a library that has the gated procedure and one that lacks it.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::mock::Mock;
use crate::support::{SETTINGS, run, skip_for_want_of};

pub const PROBES: &str = env!("CARGO_MANIFEST_DIR");

/// A fresh copy of some files of an example, so that building leaves the checkout clean.
pub fn copy(example: &str, files: &[&str], to: &Path) -> Option<()> {
    let from = Path::new(PROBES).join("../examples").join(example);
    if !from.exists() {
        skip_for_want_of("the examples, which are in the repository and not in the packaged crate");
        return None;
    }
    for file in files {
        fs::create_dir_all(to.join(file).parent().unwrap()).unwrap();
        fs::write(to.join(file), fs::read(from.join(file)).unwrap()).unwrap();
    }
    Some(())
}

pub fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    SETTINGS.iter().fold(&mut command, Command::env_remove).current_dir(folder);
    command
}

#[test]
fn the_rust_crate_calls_what_the_library_exports() {
    // A lasting folder and the workspace's versions: only the first run builds the dependencies, offline.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gated-rust");
    let Some(()) = copy("gated-rust", &["Cargo.toml", "build.rs", "src/main.rs"], &folder) else { return };
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest.replace("../../probes", PROBES)).unwrap();
    fs::copy(Path::new(PROBES).join("../Cargo.lock"), folder.join("Cargo.lock")).unwrap();

    let definition = "int MPI_Abi_get_version(int *major, int *minor) { *major = 7; return *minor = 0; }";
    for (library, abi) in [(definition, "7.0"), ("", "no")] {
        let mock = Mock::new("int MPI_Abi_get_version(int *, int *);", library);
        let mut cargo = command(env!("CARGO"), &folder);
        cargo.args(["run", "--offline", "--target-dir", "target"]).env("MPICC", &mock.wrapper);
        let program = run(cargo.env("CARGO_PROFILE_DEV_DEBUG", "false")).succeeds();
        assert_eq!(program.stdout, format!("sessions: no\nstandard ABI: {abi}\n"));
        assert!(!program.stderr.contains("warning"), "{}", program.stderr);
    }
}
