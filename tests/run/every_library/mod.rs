//! What depends on the library. It runs once for each, so all of it must stay near a minute.

mod check;
mod check_sensitivity;
mod gating;
pub mod known_faults;
mod large_counts;
mod launcher;
mod operations;
mod releases;
mod reported_faults;
mod suite;
