//! The kinds of case. Each draws its choices, and writes the calls together with what they must do.

pub mod collectives;
pub mod communicators;
pub mod datatypes;
pub mod exchanges;
pub mod files;
pub mod forms;
pub mod messages;
pub mod one_sided;
pub mod packing;
pub mod partitioned;
pub mod reductions;
mod views;
pub mod windows;
