//! A small writer for each format.

pub mod checks;
pub mod comparison;
mod csv;
mod file;
mod graph;
pub mod html;
mod omb;
mod recorder;
mod table;
mod verdicts;

use std::io::Write;

pub use file::{check_writable, replace};
pub use graph::{GraphWriter, Graphs};
pub use omb::{OmbWriter, VERSION as OMB_VERSION};
pub use recorder::{Destination, Format, Recorder};
pub use table::TableWriter;

use crate::error::{Error, Result};

/// The optional columns of a table.
#[derive(Clone, Copy)]
pub struct Columns {
    pub full: bool,
    pub message_rate: bool,
}

/// Writes to stdout at once. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Error::from_stdout)
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string_pretty(value).map(|text| text + "\n").map_err(Error::usage)
}

/// Text as it stands in XML or HTML. Control characters, which XML cannot hold at all, are replaced.
pub fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    let text = text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}");
    entities.iter().fold(text, |text, (sign, entity)| text.replace(sign, entity))
}

/// A measured value with about four significant digits.
pub fn figure(value: f64) -> String {
    let decimals = [1000.0, 100.0, 10.0].iter().take_while(|&&bound| value.abs() < bound).count();
    format!("{value:.decimals$}")
}
