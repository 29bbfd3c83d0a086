//! Where machine-readable results go, and in which format.

use std::path::PathBuf;

use mpimark_results::{Results, write};

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Csv,
}

/// The file if there is one, else stdout if a format is named.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    pub file: Option<PathBuf>,
    pub format: Option<Format>,
}

impl Destination {
    pub fn takes_stdout(&self) -> bool {
        self.file.is_none() && self.format.is_some()
    }

    /// Whether the results go anywhere as JSON.
    pub fn keeps_json(&self) -> bool {
        (self.file.is_some() || self.format.is_some()) && self.format() == Format::Json
    }

    fn format(&self) -> Format {
        let extension = self.file.as_ref().and_then(|file| file.extension());
        let is_csv = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        self.format.unwrap_or(if is_csv { Format::Csv } else { Format::Json })
    }

    pub fn render(&self, results: &Results) -> Result<String> {
        Ok(match self.format() {
            Format::Json => write::json(results)?,
            Format::Csv => write::csv(results)?,
        })
    }
}
