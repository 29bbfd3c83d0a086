//! Reads stored files: our JSON of every kind, and OMB's text.

mod json;
mod omb;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use mpimark_probe::Report;

use crate::error::{Error, Result, warn};
use crate::results::{CheckResults, Results};

const LIMIT_BYTES: u64 = 256 << 20;

pub enum Stored {
    Measured(Box<Measured>),
    Features(Report),
    Checks(CheckResults),
}

/// Results in which no two rows share an identity, and each measured row has a value for every launch.
pub struct Measured {
    pub results: Results,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Json,
    /// Its values are means, and it names no library or host.
    OmbText,
}

/// Every error and warning names the file.
pub fn read(path: &Path) -> Result<Stored> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LIMIT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::usage(format!("cannot read {}: {error}", path.display())))?;
    let stored = if bytes.len() as u64 > LIMIT_BYTES {
        Err(Error::usage(format!(
            "the file is past the limit of {} MiB; split it, or write it without --samples",
            LIMIT_BYTES >> 20
        )))
    } else {
        parse(&String::from_utf8_lossy(&bytes), &mut |doubt| {
            warn(format_args!("{}: {doubt}", path.display()))
        })
    };
    stored.map_err(|error| error.about(path.display()))
}

fn parse(text: &str, warn: &mut dyn FnMut(String)) -> Result<Stored> {
    let text = text.trim_start_matches('\u{feff}');
    if omb::has_title(text) {
        let results = omb::parse(text, warn)?;
        Ok(Stored::Measured(Box::new(Measured { results, source: Source::OmbText })))
    } else if text.trim_start().starts_with('{') {
        json::parse(text)
    } else if text.trim().is_empty() {
        Err(Error::usage("the file is empty; did the run that wrote it fail?"))
    } else {
        Err(Error::usage(
            "neither mpimark's JSON nor OMB's output with a title such as `# OSU MPI Latency Test`, in UTF-8; \
             write results with `-o FILE.json` (mpimark's own tables and CSV are not read back)",
        ))
    }
}
