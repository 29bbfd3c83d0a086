//! The benchmarks. Each is a [`Benchmark`]: a description, and the traffic that it times. With the user's
//! settings it becomes a [`Plan`], a plan is swept over types and sizes, and each size is one trial.

mod benchmark;
mod cases;
mod derived;
mod listener;
mod memory;
mod metric;
mod pair_file;
mod parameters;
mod plan;
mod ranks;
mod settings;
mod setup;
pub mod suite;
mod sweep;
mod synchronization;
mod topology;
mod trial;
mod validation;

pub use benchmark::{Benchmark, Counts, Messages, Repetition};
pub use cases::Case;
pub use listener::{Event, Listener, Preamble, RowListener};
pub use plan::Plan;
pub use ranks::{Link, Ranks};
pub use settings::{
    Accelerator, Choice, Choices, Derived, Method, Processors, Setting, Settings, Sizes, Topology,
    Validation, limits,
};
pub use suite::{all, find};
pub use sweep::{run, run_on_part};
pub use synchronization::Synchronization;
pub use validation::CaseValidation;
