//! The ranks' side of a job: how it starts and ends, and what each rank knows of it.

mod differences;
mod lifecycle;
mod part;
mod provenance;
mod running;
#[cfg(test)]
mod tests;

pub use lifecycle::{abandon, on_abort, with_mpi};
pub use part::Part;
pub use provenance::{planned_run, warn_of_another_library};
pub use running::Job;
