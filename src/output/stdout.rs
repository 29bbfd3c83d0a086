//! Printing tables.

use crate::error::Result;
use crate::surroundings;

/// The optional columns of a table.
#[derive(Clone, Copy)]
pub struct Columns {
    pub full: bool,
    pub message_rate: bool,
}

pub fn print(text: &str) -> Result<()> {
    Ok(mpimark_results::write::print(text)?)
}

/// Prints once, however many ranks a launcher started.
pub fn print_once(text: &str) -> Result<()> {
    if surroundings::is_first() { print(text) } else { Ok(()) }
}
