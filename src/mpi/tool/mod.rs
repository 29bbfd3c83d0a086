//! The tool interface: the variables by which a library is controlled, and those in which it counts.

mod controls;
mod interface;
mod performance;

pub use controls::Control;
pub use interface::Tools;
pub use performance::{Gauges, PerformanceVariable};
