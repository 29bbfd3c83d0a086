//! Keeps the rows of a run, and the file or stream that they go to up to date.

use std::path::PathBuf;
use std::time::Instant;

use super::stdout::print;
use crate::error::Result;
use mpimark_results::file::{check_writable, is_stream, replace};
use mpimark_results::write::{csv, json};
use mpimark_results::{Results, Row, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Csv,
}

/// Where machine-readable results go: to the file if there is one, else to stdout if a format is named.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    pub file: Option<PathBuf>,
    pub format: Option<Format>,
}

impl Destination {
    pub fn takes_stdout(&self) -> bool {
        self.file.is_none() && self.format.is_some()
    }

    fn format(&self) -> Format {
        let extension = self.file.as_ref().and_then(|file| file.extension());
        let is_csv = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        self.format.unwrap_or(if is_csv { Format::Csv } else { Format::Json })
    }
}

pub struct Recorder {
    pub results: Results,
    destination: Destination,
    next_save: Instant,
}

impl Recorder {
    /// Fails now, and not after the run, if the file cannot be written. An earlier file stays until there
    /// is a row to replace it with.
    pub fn new(run: Run, destination: Destination) -> Result<Self> {
        destination.file.as_deref().map_or(Ok(()), check_writable)?;
        Ok(Self { results: Results::new(run), destination, next_save: Instant::now() })
    }

    pub fn add(&mut self, row: Row) -> Result<()> {
        self.results.results.push(row);
        self.checkpoint()
    }

    /// Saves what there is, since another rank's abort gives no warning. Saving takes at most a twentieth
    /// of the run, however long the file grows.
    pub fn checkpoint(&mut self) -> Result<()> {
        let start = Instant::now();
        if let Some(file) = &self.destination.file
            && start >= self.next_save
            && !is_stream(file)
        {
            replace(file, self.render()?.as_bytes())?;
            self.next_save = start + 20 * start.elapsed();
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        match &self.destination.file {
            Some(file) => Ok(replace(file, self.render()?.as_bytes())?),
            None if self.destination.takes_stdout() => print(&self.render()?),
            None => Ok(()),
        }
    }

    fn render(&self) -> Result<String> {
        match self.destination.format() {
            Format::Json => Ok(json(&self.results)?),
            Format::Csv => Ok(csv(&self.results)?),
        }
    }
}
