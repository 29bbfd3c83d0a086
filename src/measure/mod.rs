//! Timing: how long to run, the one loop that runs, and the samples that it takes.

mod clock;
mod counters;
mod progress;
mod samples;
mod schedule;
mod timing_loop;

pub use clock::clock_cost;
pub use counters::Counters;
pub use progress::{Pulse, on_progress};
pub use samples::{Samples, Timing, percentile_over_ranks};
pub use schedule::{Goal, Length, Schedule, Stage};
pub use timing_loop::{Conditions, Dataless, Protocol, TimingLoop, Workload};
