//! A small writer for each format.

pub mod checks;
pub(crate) mod comparison;
mod csv;

use std::io::{self, Write};

pub use self::csv::csv;
use crate::error::{Error, ErrorKind, Result};

/// Writes to stdout at once. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Error::new(ErrorKind::OutputClosed, error),
        _ => Error::unwritable(format!("cannot write the results: {error}")),
    })
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string_pretty(value).map(|text| text + "\n").map_err(Error::unwritable)
}

/// Names come from files, and must neither break a line nor drive the terminal.
pub(crate) fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Text as it stands in XML or HTML. Control characters, which XML cannot hold at all, are replaced.
pub(crate) fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    let text = text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}");
    entities.iter().fold(text, |text, (sign, entity)| text.replace(sign, entity))
}

/// A measured value with about four significant digits.
pub fn figure(value: f64) -> String {
    let decimals = [1000.0, 100.0, 10.0].iter().take_while(|&&bound| value.abs() < bound).count();
    format!("{value:.decimals$}")
}
