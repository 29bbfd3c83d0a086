//! The commands that need only stored files. `mpimark` and `mpimark-results` both offer them.

mod compare;
mod report;

pub use compare::{Compare, Comparison};
pub use report::Report;
