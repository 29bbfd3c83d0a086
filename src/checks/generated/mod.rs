//! Checks that draw their cases by seed.
//!
//! A case is a list of [choices](draw). From these, a [family](families) writes a [program](program): calls of MPI,
//! and what a model that calls no MPI says they must do. The program can be [run](interpret), or [printed](print)
//! as C. A [search](search) goes through the [pools](pools) of cases, and [shrinks](shrink) those that fail.

#[macro_use]
mod program;

mod basic;
mod case;
mod cases;
mod cause;
mod communicator;
mod completion;
mod data;
mod datatype;
mod draw;
mod external;
mod families;
mod interpret;
pub mod pools;
mod print;
mod reduction;
mod search;
mod shrink;
#[cfg(test)]
mod tests;
mod topology;
mod trial;

pub use cause::{SHORT_PERIODIC_AXIS, of_operation};
pub use pools::Pool;
pub use program::MOST_RANKS;
pub use search::{Failure, Finding, Search};
pub use trial::{News, perform};
