//! A report as text for people or programs: one small writer a format.

mod defines;
pub(crate) mod markdown;
mod text;

use std::str::FromStr;

use crate::identifier::check_name;
use crate::{Error, Feature, Report, Symbol};

/// The widest line of text.
const COLUMNS: usize = 100;

/// The versions of the standard that libraries still differ in.
const RECENT_STANDARDS: [&str; 3] = ["4.0", "4.1", "5.0"];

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
        self.write(format, verbose, "")
    }

    /// As [`render`](Self::render), with `prefix` before each macro and CMake variable: `PETSC_HAVE_MPI_PUT`.
    ///
    /// # Errors
    /// If the prefix is neither empty nor a C identifier.
    pub fn render_with_prefix(&self, format: Format, verbose: bool, prefix: &str) -> Result<String, Error> {
        if prefix.is_empty() {
            return Ok(self.render(format, verbose));
        }
        check_name(prefix).map_err(|error| error.about("the prefix of the macros"))?;
        Ok(self.write(format, verbose, &format!("{}_", prefix.strip_suffix('_').unwrap_or(prefix))))
    }

    fn write(&self, format: Format, verbose: bool, prefix: &str) -> String {
        let lines = match format {
            Format::Text => text::lines(self, verbose),
            Format::Json => vec![serde_json::to_string_pretty(self).expect("every key is a string")],
            Format::Markdown => markdown::lines(self, verbose),
            Format::CHeader => defines::c_header(self, prefix),
            Format::Cmake => defines::cmake(self, prefix),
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
        RECENT_STANDARDS.map(tally).join(", ")
    }

    /// The symbols that were asked for, or all of them.
    fn listed_symbols(&self, all: bool) -> impl Iterator<Item = (&String, &Symbol)> {
        self.symbols.iter().filter(move |(_, symbol)| all || symbol.asked || symbol.since == "unknown")
    }

    /// The question, the answer and its reason, for what was asked besides symbols, or for all of it.
    fn listed_answers(&self, all: bool) -> Vec<[String; 3]> {
        let mut rows = Vec::new();
        let mut row = |question, answer, reason: &Option<String>| {
            rows.push([question, answer, reason.clone().unwrap_or_default()]);
        };
        for (kind, numbers) in [("size", &self.sizes), ("value", &self.values)] {
            for (name, number) in numbers.iter().filter(|(_, number)| all || number.asked) {
                row(format!("{kind} of {name}"), number.to_string(), &number.reason);
            }
        }
        for (kind, builds) in [("snippet", &self.snippets), ("binding", &self.bindings)] {
            for (name, build) in builds {
                row(format!("{kind} {name}"), build.to_string(), &build.reason);
            }
        }
        if let Some(launcher) = self.launcher.as_ref().filter(|_| all) {
            row("launcher".into(), format!("{} {}", launcher.path, launcher.ranks_flag), &None);
        }
        rows
    }

    /// The reason for a symbol's verdict, and what else its user should know.
    fn remarks(&self, name: &str, symbol: &Symbol) -> String {
        let remarks = [
            symbol.reason.clone(),
            self.values.get(name).and_then(|it| it.value).map(|value| format!("is {value}")),
            symbol.is_null.then(|| "is MPI_DATATYPE_NULL".into()),
            symbol.removed.as_ref().map(|version| format!("removed in MPI {version}")),
        ];
        Vec::from_iter(remarks.into_iter().flatten()).join("; ")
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
