//! Builds the libraries of `tests/run/shims`, which stand between the program and `PMPI_`.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use mpimark_probe::Status;

/// The shared library made from `shims/NAME.c`, with this build's header. It links no MPI: the rank has one.
pub fn build(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let library = super::workshop().join(format!("lib{name}.so"));
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains(name) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/run/shims/{name}.c"));
        // Another test process may have the old one loaded.
        let fresh = library.with_extension(std::process::id().to_string());
        let output = Command::new("cc")
            .args(["-shared", "-fPIC", "-D_GNU_SOURCE", &format!("-DCATALOGUE={}", catalogue())])
            .args(shell_words::split(env!("MPIMARK_C_FLAGS")).unwrap())
            .arg(format!("-I{}", super::cuda_headers().display()))
            .args([source.as_path(), Path::new("-o"), &fresh])
            .output()
            .expect("the tests need a C compiler called cc");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        std::fs::rename(fresh, &library).unwrap();
        built.insert(name.into());
    }
    library
}

/// A folder for `LD_LIBRARY_PATH`, in which that library has this file's name.
pub fn disguised(name: &str, file: &str) -> String {
    let library = build(name);
    let folder = library.with_file_name(name);
    std::fs::create_dir_all(&folder).unwrap();
    let fresh = tempfile::Builder::new().make_in(&folder, |path| symlink(&library, path)).unwrap();
    fresh.persist(folder.join(file)).unwrap();
    folder.display().to_string()
}

/// Features that only set the scene in a benchmark. Some of them also give other things than an error code.
const LEFT_ALONE: [&str; 16] = [
    "attributes",
    "datatypes",
    "deprecated",
    "dynamic-processes",
    "environment",
    "fault-tolerance",
    "fortran-handles",
    "groups",
    "messages",
    "operations",
    "profiling",
    "shared-windows",
    "streams",
    "thread-communicators",
    "tool-interface",
    "windows",
];

/// Procedures of those features that a benchmark times.
const TIMED: [&str; 8] = [
    "MPI_Comm_dup",
    "MPI_Comm_split",
    "MPI_Rput",
    "MPI_Rget",
    "MPI_Pack",
    "MPI_Unpack",
    "MPI_Reduce_local",
    "MPI_Win_shared_query",
];

pub fn is_left_alone(name: &str) -> bool {
    let has_it = |&feature| super::library::report().features[feature].symbols.iter().any(|it| it == name);
    LEFT_ALONE.iter().any(has_it) && !TIMED.contains(&name)
}

/// The other procedures that this library has, for `intercept.h`.
fn catalogue() -> String {
    let report = super::library::report();
    let is_procedure = |name: &str| name.contains(char::is_lowercase);
    (report.symbols.iter())
        .filter(|(name, symbol)| {
            symbol.status == Status::Present && !symbol.is_type && is_procedure(name) && !is_left_alone(name)
        })
        .map(|(name, _)| format!("PROCEDURE({name}) "))
        .collect()
}
