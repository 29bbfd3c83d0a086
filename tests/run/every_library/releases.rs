//! The releases whose faults the tests list.

use crate::harness::library;

pub const INTEL_11: &str = "Intel MPI 2021.11";
pub const INTEL_17: &str = "Intel MPI 2021.17";
pub const OPEN_MPI_4: &str = "Open MPI 4.1.4";
pub const OPEN_MPI_5: &str = "Open MPI 5.0.8";
pub const MVAPICH: &str = "MVAPICH 4.1";
pub const MPICH_3: &str = "MPICH 3.4";
pub const MPICH_4: &str = "MPICH 4.0";
pub const MPICH_5: &str = "MPICH 5.0";
/// The standard ABI's header names no vendor, so this one goes by its name in `scripts/matrix`.
pub const MPICH_5_ABI: &str = "mpich-5.0-abi";

/// Whether the library under test is one of these.
pub fn is_among(releases: &[&str]) -> bool {
    let in_matrix = std::env::var("MPIMARK_TEST_LIBRARY").unwrap_or_default();
    releases.iter().any(|&name| library::is(name) || name == in_matrix)
}
