//! Starts jobs one at a time, on this machine, under a time limit, and leaves no process behind.

pub mod cluster;
mod environment;
mod job;
pub mod library;
mod outcome;
pub mod reproducer;
mod row;
pub mod shim;
#[path = "../../../probes/tests/support/skip.rs"]
mod skip;

use std::path::{Path, PathBuf};

pub use job::Job;
pub use outcome::Outcome;
pub use row::Row;
pub use skip::{skip, skip_for_want_of};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_mpimark");

/// Where links and shims are kept.
fn workshop() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("run");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Where `scripts/matrix` installs its libraries.
pub fn installed(path: &str) -> PathBuf {
    let libraries = std::env::var_os("MPIMARK_MPI_DIR").unwrap_or(".mpi".into());
    Path::new(env!("CARGO_MANIFEST_DIR")).join(libraries).join(path)
}

fn cuda_headers() -> PathBuf {
    installed("cuda/nvidia/cuda_runtime/include")
}

/// Whether a vendor's header is there to compile a stand-in against. If not, the test says that it is skipped.
pub fn has_header(name: &str) -> bool {
    let is_there =
        [Path::new("/usr/include"), &cuda_headers()].iter().any(|folder| folder.join(name).exists());
    if !is_there {
        skip_for_want_of(&format!("{name}: run scripts/install-headers"));
    }
    is_there
}
