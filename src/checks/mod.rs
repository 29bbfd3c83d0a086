//! Does a feature that links also work? Each check is a short use of it whose outcome is known. They are of three
//! kinds: [`generated`] from pools of cases, [`written`] in C, and in Rust on top of the benchmarks' own code, one
//! topic a file.
//!
//! A check finishes its communication before it judges, so that a wrong value leaves no rank waiting.

#![allow(
    unused_variables,
    unused_mut,
    unused_unsafe,
    reason = "the arguments of a call that the library lacks go unused"
)]

mod check;
mod context;
mod expect;
mod external32;
pub mod generated;
mod gpu;
mod harness;
mod hybrid;
mod measured;
mod observations;
pub mod reproducer;
mod ring;
mod startup;
mod symbols;
mod windows;
mod written;

use std::time::Duration;

pub use check::{Check, Launch, Ranks, Reproduction};
pub use context::Context;
pub use harness::on_excuse;
pub use startup::PLAIN_START;
pub use symbols::newer_than_claimed;

/// How long a check may go without progress before it counts as a hang.
pub const PATIENCE: Duration = Duration::from_secs(10);

pub fn all(assume_gpu_aware: bool) -> Vec<Check> {
    let topics = [
        measured::all(),
        written::all(),
        generated::pools::all().into_iter().map(Check::generated).collect(),
        startup::all(),
        hybrid::all(),
        external32::all(),
        ring::all(),
        windows::all(),
        gpu::all(assume_gpu_aware),
        observations::all(),
    ];
    let mut checks: Vec<Check> = topics.into_iter().flatten().collect();
    // Observations misuse the library, so nothing else comes after them.
    checks
        .sort_by_cached_key(|check| (check.is_observation, check.name.split('/').next().map(str::to_owned)));
    checks
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn names_are_unique_and_can_stand_in_a_list() {
        let checks = super::all(false);
        assert_eq!(checks.iter().map(|check| &check.name).collect::<HashSet<_>>().len(), checks.len());
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "/-_".contains(c);
        assert!(checks.iter().all(|check| check.name.chars().all(is_plain)));
    }
}
