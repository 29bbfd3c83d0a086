//! The benchmarks. Settings become a plan, a plan is swept over types and sizes, and each size is a trial
//! of one family's workload.

mod cases;
mod collective;
mod derived;
mod description;
mod family;
mod metric;
pub mod one_sided;
mod pair_file;
mod plan;
pub mod pt2pt;
mod settings;
mod setup;
mod suite;
mod sweep;
mod topology;
mod trial;
mod verdict;

pub use cases::Case;
pub use family::Family;
pub use plan::Plan;
pub use settings::{Accelerator, Choice, Derived, Method, Settings, Sizes, Topology, Validation, limits};
pub use suite::{Benchmark, all, find};
pub use sweep::{Event, Listener, Preamble, run};
pub use verdict::CaseVerdict;
