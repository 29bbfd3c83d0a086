//! The text of IMB-MPI1, from the Intel MPI Benchmarks, as results. Each repeat of a table is a launch.

mod reader;
mod table;
#[cfg(test)]
mod tests;

pub use reader::{has_table, parse};
