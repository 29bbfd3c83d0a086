//! The results of mpimark: their keys, rows and statistics, and the code that reads, compares and writes
//! them. Nothing here links MPI.
//!
//! **This library serves the `mpimark` and `mpimark-results` programs, and its interface is not stable.**
//! Other tools should read the JSON or CSV files, whose formats are.

mod checks;
pub mod commands;
mod compare;
mod contradictions;
mod contrast;
mod error;
pub mod experiment;
mod faults;
pub mod file;
mod groups;
mod html;
mod imb;
mod key;
mod library;
pub mod limits;
pub mod links;
mod merge;
pub mod omb;
mod parameters;
mod pool;
mod read;
mod results;
mod row;
mod run;
#[cfg(test)]
mod seeded;
mod setup;
mod size;
pub mod stats;
pub mod text_file;
pub mod write;

pub use checks::{CheckResult, CheckResults, CheckSides, Fault, Observation, Verdict};
pub use error::{Error, ErrorKind};
pub use key::Key;
pub use library::Library;
pub use merge::Launches;
pub use parameters::{Parameter, Parameters, Value};
pub use read::{Measured, Origin, Stored, read};
pub use results::{Results, SCHEMA};
pub use row::{Basis, Congestion, Overlap, RankSpread, Row, Slowdown, SlowestPair, Status, Unit};
pub use run::{Difference, Rank, Run};
pub use setup::{Setup, may_be_secret};
pub use size::parse_size;
