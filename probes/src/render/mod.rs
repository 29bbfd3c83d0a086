//! A report as text for people or programs: one small writer a format.

mod defines;
pub(crate) mod markdown;
mod text;

use std::str::FromStr;

use crate::policy::STANDARDS;
use crate::{Error, Feature, Report};

/// The widest line of text.
const COLUMNS: usize = 100;

/// A benchmark that is off, and the symbols that it lacks.
type Off<'a> = (&'a String, &'a Vec<String>);

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One screen for a terminal.
    #[default]
    Text,
    /// Everything, for [`Report::from_json`] and other programs.
    Json,
    /// Tables for a wiki or a bug report.
    Markdown,
    /// `#define HAVE_MPI_BCAST_INIT 1`, as in autoconf's `config.h`.
    CHeader,
    /// `set(HAVE_MPI_BCAST_INIT 1)`, for CMake's `include`.
    Cmake,
}

impl Format {
    /// The names that [`FromStr`] accepts.
    pub const NAMES: &[&str] = &["text", "json", "markdown", "c-header", "cmake"];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            "markdown" => Ok(Self::Markdown),
            "c-header" => Ok(Self::CHeader),
            "cmake" => Ok(Self::Cmake),
            _ => Err(Error::new(format!("unknown format `{name}`; choose from {}", Self::NAMES.join(", ")))),
        }
    }
}

impl Report {
    /// The report with a final newline. `verbose` adds every symbol, which the formats for programs always have.
    pub fn render(&self, format: Format, verbose: bool) -> String {
        let lines = match format {
            Format::Text => text::lines(self, verbose),
            Format::Json => vec![serde_json::to_string_pretty(self).expect("every key is a string")],
            Format::Markdown => markdown::lines(self, verbose),
            Format::CHeader => defines::c_header(self),
            Format::Cmake => defines::cmake(self),
        };
        lines.join("\n") + "\n"
    }

    /// For each recent standard, how many of the symbols that it added were found.
    fn found_by_standard(&self) -> String {
        let tally = |version| {
            let added =
                self.symbols.iter().filter(|(name, it)| it.since == version && self.is_mandatory(name));
            let found = added.clone().filter(|(_, symbol)| symbol.status.is_available());
            format!("{}/{} of MPI {version}", found.count(), added.count())
        };
        STANDARDS.map(tally).join(", ")
    }

    /// The symbols that were asked for, or all of them.
    fn listed_symbols(&self, all: bool) -> impl Iterator<Item = (&String, &crate::Symbol)> {
        self.symbols.iter().filter(move |(_, symbol)| all || symbol.asked || symbol.since == "unknown")
    }

    fn disabled_benchmarks(&self) -> Vec<Off<'_>> {
        let off = self.benchmarks.iter().filter(|(_, benchmark)| !benchmark.enabled);
        off.map(|(name, benchmark)| (name, &benchmark.missing)).collect()
    }
}

impl Feature {
    fn tally(&self) -> String {
        format!("{}/{}", self.symbols.len().saturating_sub(self.missing.len()), self.symbols.len())
    }
}

/// Indented lines of as many comma-separated items as fit.
pub(crate) fn wrap(indent: usize, items: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + ", ".len() + item.len() <= COLUMNS => *line += &format!(", {item}"),
            _ => lines.push(" ".repeat(indent) + &item),
        }
    }
    lines
}
