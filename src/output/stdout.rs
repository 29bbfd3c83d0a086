//! Printing tables.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::surroundings;

/// The optional columns of a table.
#[derive(Clone, Copy)]
pub struct Columns {
    pub full: bool,
    pub message_rate: bool,
}

fn captured() -> MutexGuard<'static, Option<String>> {
    static CAPTURED: Mutex<Option<String>> = Mutex::new(None);
    CAPTURED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives what `work` prints, which then does not reach stdout.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, String) {
    *captured() = Some(String::new());
    (work(), captured().take().unwrap_or_default())
}

pub fn print(text: &str) -> Result<()> {
    match &mut *captured() {
        Some(captured) => captured.push_str(text),
        None => mpimark_results::write::print(text)?,
    }
    Ok(())
}

/// Prints once, however many ranks a launcher started.
pub fn print_once(text: &str) -> Result<()> {
    if surroundings::is_first() { print(text) } else { Ok(()) }
}
