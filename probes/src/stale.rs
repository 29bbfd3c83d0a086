//! Stock mpi-sys, on which rsmpi stands, is not rebuilt when `MPICC` changes. A program would then get one MPI's
//! header and library with the other's run path.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Error, Mpi};

/// Reads what mpi-sys's build script told Cargo, which lies beside this build script's own output.
pub(crate) fn check_mpi_sys(mpi: &Mpi) -> Result<(), Error> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let builds =
        out.ancestors().nth(2).and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let of_mpi_sys = builds.filter(|build| build.file_name().to_string_lossy().starts_with("mpi-sys-"));
    let mut outputs = of_mpi_sys.filter_map(|build| fs::read_to_string(build.path().join("output")).ok());
    let Some(theirs) = outputs.find_map(|output| other_library(&output, mpi)) else { return Ok(()) };
    let profile = if env::var("PROFILE").is_ok_and(|it| it == "release") { " --release" } else { "" };
    Err(Error::new(format!(
        "mpi-sys was built against the MPI in {}, and this build uses that of {}.\n\
         Set MPICC to the wrapper of the one you want, run `cargo clean -p mpi-sys{profile}`, and build again.",
        theirs.display(),
        mpi.origin
    )))
}

/// The folder from which mpi-sys links an MPI that is not ours.
fn other_library(output: &str, mpi: &Mpi) -> Option<PathBuf> {
    if output.lines().any(|line| line.ends_with("rerun-if-env-changed=MPICC")) {
        return None;
    }
    let libraries =
        Vec::from_iter(output.lines().filter_map(|line| line.strip_prefix("cargo:rustc-link-lib=mpi")));
    let holds_mpi =
        |folder: &&Path| libraries.iter().any(|rest| folder.join(format!("libmpi{rest}.so")).exists());
    let folders = output.lines().filter_map(|line| line.strip_prefix("cargo:rustc-link-search=native="));
    let theirs = folders.map(Path::new).find(holds_mpi)?.canonicalize().ok()?;
    let is_ours = mpi.library_folders().iter().any(|ours| ours.canonicalize().is_ok_and(|it| it == theirs));
    (!is_ours).then_some(theirs)
}
