//! `mpimark report`: stored files as one HTML page.

use std::path::PathBuf;

use clap::Args;

use crate::error::{Error, Result};
use crate::{file, html, read};

/// Draw features, checks and results on one self-contained HTML page
#[derive(Args, Debug)]
pub struct Report {
    /// JSON from `features`, `check`, `run` or a benchmark, or OMB's text output
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let Self { files, output: page } = self;
        file::check_writable(&page)?;
        if let Ok(target) = page.canonicalize()
            && files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == target))
        {
            return Err(Error::bad_input(format!(
                "{} is also an input; give -o another name",
                page.display()
            )));
        }
        let read = |path: PathBuf| read(&path).map(|stored| (path, stored));
        let files = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        file::replace(&page, html::render(&files).as_bytes())
    }
}
