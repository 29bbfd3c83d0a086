//! Keeps the rows of a run, and the file or stream that they go to up to date.

use std::path::Path;

use mpimark_results::limits::Limits;
use mpimark_results::{Results, Run, write};

use super::output_file::OutputFile;
use crate::benchmarks::{Derived, Settings, Topology};
use crate::error::{Error, Kind, Result, warn};
use crate::output::Destination;

pub struct Recorder {
    pub results: Results,
    destination: Destination,
    file: Option<OutputFile>,
    printing_error: Option<Error>,
}

impl Recorder {
    pub fn new(run: Run, destination: Destination, inputs: &[&Path]) -> Result<Self> {
        let claim = |path| OutputFile::claim(path, inputs);
        let file = destination.file.as_deref().map(claim).transpose()?;
        Ok(Self { results: Results::new(run), destination, file, printing_error: None })
    }

    /// To be called when `results` has news.
    pub fn checkpoint(&mut self) {
        self.file.iter_mut().for_each(OutputFile::mark_outdated);
        self.save_if_due();
    }

    /// Makes up for a checkpoint that came too soon, or failed.
    pub fn save_if_due(&mut self) {
        if let Some(file) = self.file.as_mut().filter(|file| file.is_due()) {
            file.save(|| self.destination.render(&self.results));
        }
    }

    /// What printing a row means for the run: with a file to fill, it outlives the reader of stdout, or the
    /// disk that stdout is on.
    pub fn after_printing(&mut self, printed: Result<()>) -> Result<()> {
        match printed {
            Err(error) if self.file.is_some() => {
                if error.kind != Kind::OutputClosed && self.printing_error.is_none() {
                    warn(format_args!("{error}; the run goes on for the file of -o"));
                    self.printing_error = Some(error);
                }
                Ok(())
            }
            printed => printed,
        }
    }

    /// Notes the rows that are past their limits, and fails if there are any.
    pub fn judge(&mut self, limits: Option<&Limits>) -> Result<()> {
        let (Some(limits), results) = (limits, &mut self.results) else { return Ok(()) };
        results.breaches = limits.judge_rows(&results.results)?;
        let Some(first) = results.breaches.first() else { return Ok(()) };
        Err(Error::finding(match results.breaches.len() {
            1 => first.to_string(),
            count => format!("{count} broken limits, such as {first}"),
        }))
    }

    /// The last save, and the only one that can call the results complete.
    pub fn finish(&mut self, is_complete: bool) -> Result<()> {
        self.results.run.complete = is_complete;
        match &mut self.file {
            Some(file) => {
                file.finish(&self.destination.render(&self.results)?)?;
                self.printing_error.take().map_or(Ok(()), Err)
            }
            None if self.destination.takes_stdout() => {
                Ok(write::print(&self.destination.render(&self.results)?)?)
            }
            None => Ok(()),
        }
    }
}

pub fn input_files(settings: &Settings) -> Vec<&Path> {
    let mut files = Vec::new();
    if let Topology::Graph(file) = &settings.topology {
        files.push(file.as_path());
    }
    if let Some(Derived::Indexed(file)) = &settings.derived {
        files.push(file);
    }
    files
}
