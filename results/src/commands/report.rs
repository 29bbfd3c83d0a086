//! `mpimark report`: stored files as one HTML page.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::error::{Error, Result, warn};
use crate::read::holds_results;
use crate::write::INCOMPLETE;
use crate::{file, html, read};

/// Draw features, checks, links and results on one self-contained HTML page
#[derive(Args, Debug)]
pub struct Report {
    /// JSON from `features`, `check`, `links`, `run` or a benchmark, or the text output of OMB or IMB-MPI1
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    #[arg(skip)]
    findings: Vec<String>,
}

impl Report {
    pub fn new(files: Vec<PathBuf>, output: PathBuf) -> Self {
        Self { files, output, findings: Vec::new() }
    }

    /// Lines of the caller's own, which open the summary as things that are wrong. The summary already has the
    /// suspects, the failures and the broken limits that the files hold.
    pub fn with_findings(self, findings: Vec<String>) -> Self {
        Self { findings, ..self }
    }

    pub fn run(self) -> Result<()> {
        let Self { files, output: page, findings } = self;
        file::check_writable(&page)?;
        if !file::is_stream(&page) {
            spare_results(&page, &files)?;
        }
        let read = |path: PathBuf| read(&path).map(|stored| (path, stored));
        let files = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        for (path, _) in files.iter().filter(|(_, stored)| !stored.is_complete()) {
            warn(format_args!("{} is {INCOMPLETE}", path.display()));
        }
        file::replace(&page, html::render(&files, &findings).as_bytes())
    }
}

/// `report -o *.json` would otherwise write the page over the first file that the shell lists.
fn spare_results(page: &Path, inputs: &[PathBuf]) -> Result<()> {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let objection = match identity(page) {
        Some(target) if inputs.iter().any(|input| identity(input) == Some(target)) => "is also an input",
        Some(_) if holds_results(page) => "holds results, which the page would replace",
        _ => return Ok(()),
    };
    Err(Error::bad_input(format!("{} {objection}; give -o another name", page.display())))
}
