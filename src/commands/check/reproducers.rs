//! The folder of `--reproducers`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::checks::reproducer::{self, Listing, Report};
use crate::error::{Error, Result};

pub struct Reproducers(PathBuf);

impl Reproducers {
    pub fn create(folder: &Path) -> Result<Self> {
        let is_writable = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        is_writable
            .map(|_| Self(folder.into()))
            .map_err(|error| Error::machine(error).about(folder.display()))
    }

    /// For a check's fault of this number, which counts from 1. Gives the file's path.
    pub fn write(&self, number: usize, report: &Report, listing: &Listing) -> Result<String> {
        let suffix = if number > 1 { format!(".{number}") } else { String::new() };
        let path = self.0.join(format!("{}{suffix}.c", report.check.replace('/', "-")));
        let written = fs::write(&path, reproducer::source(report, listing));
        written
            .map(|()| path.display().to_string())
            .map_err(|error| Error::machine(error).about(path.display()))
    }
}
