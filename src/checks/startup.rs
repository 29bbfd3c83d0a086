//! Starting and ending MPI.

use super::check::{Check, Launch};
use crate::mpi::Startup;

/// The check that only starts and ends MPI.
pub const PLAIN_START: &str = "startup/init-and-finalize";

pub fn all() -> Vec<Check> {
    let symbols = ["MPI_Init", "MPI_Finalize"];
    vec![Check::new(PLAIN_START, &symbols, |job| job.world().meet()).launched(Launch::Own(Startup::PLAIN))]
}
