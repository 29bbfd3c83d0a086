//! What depends on the library. All of it together must stay under half a minute.

mod check;
mod check_sensitivity;
mod gating;
pub mod known_faults;
mod large_counts;
mod operations;
mod suite;
