//! The order in which settings and programs are tried.

use std::path::Path;

use super::environment::{Environment, absolute};
use super::sources::{self, Answer};
use crate::Error;

/// The pkg-config packages that are tried when nothing names an MPI.
const PACKAGES: [&str; 5] = ["mpi-c", "mpi", "ompi", "mpich", "impi"];
/// Module files set these and often leave them behind, so they come last.
const HOMES: [&str; 2] = ["MPI_HOME", "MPI_ROOT"];

/// What led to an MPI, and how that answered.
pub(super) type Found = (String, Result<Answer, Error>);

pub(super) fn search(environment: &mut Environment, in_cc: Option<Found>) -> Result<Found, Error> {
    if let Some(command) = environment.get("MPICC") {
        return Ok((format!("MPICC={command}"), sources::wrapper(&command, environment)));
    }
    if let Some(name) = environment.get("MPI_PKG_CONFIG") {
        return Ok((format!("MPI_PKG_CONFIG={name}"), sources::package(&name, environment)));
    }
    in_cc.or_else(|| unnamed(environment)).ok_or_else(nothing_found)
}

fn unnamed(environment: &mut Environment) -> Option<Found> {
    let cray_folder = environment.get("CRAY_MPICH_DIR");
    if let Some(answer) = environment.program("cc").and_then(|cc| sources::cray_driver(&cc, &[])) {
        environment.consulted.insert("LOADEDMODULES");
        return Some(("Cray's `cc` on PATH".into(), Ok(answer)));
    }
    if let Some(folder) = cray_folder {
        return Some((format!("CRAY_MPICH_DIR={folder}"), sources::installation(&folder, environment)));
    }
    if let Some(path) = environment.program("mpicc") {
        let path = path.display().to_string();
        return Some((format!("`{path}` on PATH"), sources::wrapper(&path, environment)));
    }
    let package = PACKAGES.iter().find_map(|name| {
        let answer = sources::package(name, environment).ok()?;
        Some((format!("the pkg-config package `{name}`"), Ok(answer)))
    });
    package.or_else(|| {
        let (name, folder) = HOMES.into_iter().find_map(|name| Some((name, environment.get(name)?)))?;
        Some((format!("{name}={folder}"), sources::installation(&folder, environment)))
    })
}

/// A note for each of [`HOMES`] that does not hold the header which was found.
pub(super) fn passed_over(origin: &str, header: &Path, environment: &mut Environment) -> Vec<String> {
    let note = |name| {
        let folder = environment.get(name)?;
        let holds_it = absolute(&folder).canonicalize().is_ok_and(|folder| header.starts_with(folder));
        (!holds_it).then(|| {
            format!("{name}={folder} is not the MPI in use, which is that of {origin}; set MPICC to choose")
        })
    };
    HOMES.into_iter().filter_map(note).collect()
}

fn nothing_found() -> Error {
    Error::new(format!(
        "no MPI was found. Tried:
  MPICC, MPI_PKG_CONFIG, CRAY_MPICH_DIR, MPI_HOME and MPI_ROOT: not set
  Cray's `cc` and `mpicc`: not on PATH
  pkg-config: none of {}
Install one (`apt install libopenmpi-dev openmpi-bin`, `dnf install openmpi-devel`), load one
(`module avail`, then `module load NAME`), or set MPICC to its compiler wrapper.",
        PACKAGES.join(", ")
    ))
}
