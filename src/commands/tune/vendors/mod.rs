//! How each family of libraries names its algorithms, and how it is told to use them. A family is recognised by
//! its control variables, and never by its name or version.

mod intel;
mod mpich;
mod open_mpi;
mod vendor;

use std::path::Path;

pub use vendor::{Algorithm, Rule, Settings, Vendor};

use crate::error::{Error, Result};
use crate::mpi::tool::Control;

/// Whether some family may need this variable. The ranks send no others.
pub fn is_of_interest(control: &Control) -> bool {
    [open_mpi::offers_choices, intel::offers_choices, mpich::offers_choices]
        .iter()
        .any(|offers| offers(control))
}

/// Intel MPI has MPICH's variables too, and ignores them.
pub fn recognise(controls: Vec<Control>, library_file: Option<&Path>) -> Result<Box<dyn Vendor>> {
    if controls.iter().any(open_mpi::offers_choices) {
        Ok(Box::new(open_mpi::OpenMpi(controls)))
    } else if controls.iter().any(intel::offers_choices) {
        Ok(Box::new(intel::Intel(controls)))
    } else if controls.iter().any(mpich::offers_choices) {
        Ok(Box::new(mpich::Mpich::new(controls, library_file)?))
    } else {
        Err(Error::lacking("none of its control variables chooses a collective's algorithm"))
    }
}
