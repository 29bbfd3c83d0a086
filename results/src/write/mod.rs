//! A small writer for each format.

pub mod check_sides;
pub mod checks;
pub(crate) mod comparison;
mod csv;
pub mod links;
mod rows;
pub mod standings;
pub mod steps;
mod xml;

use std::io::{self, Write};

pub use self::csv::csv;
pub use self::rows::junit;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Breach;

/// What every writer says of a file whose `complete` is false.
pub const INCOMPLETE: &str = "incomplete: the run that wrote it was cut short, or is still going";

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

/// A line for each, which begins with `prefix`.
pub fn breaches(breaches: &[Breach], prefix: &str) -> String {
    breaches.iter().map(|breach| format!("{prefix}Broken limit: {breach}\n")).collect()
}

/// Names come from files, and must neither break a line nor drive the terminal.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// XML and HTML cannot hold control characters, even escaped.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}")
}

/// A measured value with about four significant digits.
pub fn figure(value: f64) -> String {
    let decimals = [1000.0, 100.0, 10.0].iter().take_while(|&&bound| value.abs() < bound).count();
    format!("{value:.decimals$}")
}

/// As `-m` takes them: `512`, `4K`, `1M`.
pub(crate) fn bytes(size: u64) -> String {
    let power = if size == 0 { 0 } else { (size.trailing_zeros() / 10).min(4) };
    format!("{}{}", size >> (10 * power), ["", "K", "M", "G", "T"][power as usize])
}

/// `1 link`, `2 links`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and 5 more`.
pub fn first_few(names: &[String], few: usize) -> String {
    match names.split_at_checked(few) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
