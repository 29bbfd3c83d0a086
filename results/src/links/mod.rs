//! The links between hosts: what was measured, which of it to measure again, and who is to blame.
//!
//! The analysis is pure and needs no baseline: each link is judged by the links like it.

mod blame;
mod corruption;
mod diagnosis;
mod expectation;
mod grouping;
mod matrix;
mod results;
mod speeds;
pub(crate) mod stored;
#[cfg(test)]
mod tests;

pub use diagnosis::{Diagnosis, Reason, Suspect, TOLERANCE, explain, outliers};
pub use matrix::{Link, MOST_HOSTS, Matrix, Placed};
pub use results::LinkResults;
