//! Reads stored files: our JSON of every kind, and OMB's and IMB's text.

mod json;
mod migration;
mod repeats;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use mpimark_probe::Report;

use crate::error::{Error, Result, warn};
use crate::links::{LinkResults, stored};
use crate::write::INCOMPLETE;
use crate::{CheckResults, CheckSides, Results};
use crate::{imb, omb, text_file};

const LIMIT_BYTES: u64 = 256 << 20;

pub enum Stored {
    Measured(Box<Measured>),
    Features(Report),
    Checks(CheckResults),
    CheckSides(CheckSides),
    Links(Box<LinkResults>),
}

/// Results in which no two rows share a key, and each measured row has a value for every launch.
pub struct Measured {
    pub results: Results,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Json,
    /// Its values are means, and it names no library.
    OmbText,
    /// The same.
    ImbText,
}

impl Origin {
    /// The tool whose text it is.
    pub(crate) fn tool(self) -> Option<&'static str> {
        match self {
            Self::Json => None,
            Self::OmbText => Some("OMB"),
            Self::ImbText => Some("IMB"),
        }
    }
}

/// Every error and warning names the file.
pub fn read(path: &Path) -> Result<Stored> {
    if let Some(file) = stream_of_links(path) {
        let links = serde_json::from_reader(file).map_err(json::unreadable);
        return links.map(Stored::Links).map_err(|error| error.about(path.display()));
    }
    let text = text_file::read(path, LIMIT_BYTES, "split it, or write it without --samples")?;
    let stored = parse(&text, &mut |doubt| warn(format_args!("{}: {doubt}", path.display())));
    stored.map_err(|error| error.about(path.display()))
}

/// A file of links as we write it may be gigabytes long. Its hosts are limited, and its bytes are not.
fn stream_of_links(path: &Path) -> Option<BufReader<File>> {
    // Looking into a pipe would take its bytes away.
    let mut file = BufReader::new(path.is_file().then(|| File::open(path))?.ok()?);
    file.fill_buf().ok()?.starts_with(stored::OPENING.as_bytes()).then_some(file)
}

/// Whether a file is one that mpimark or OMB wrote, even if it is damaged or in a format that is not read.
pub fn holds_results(path: &Path) -> bool {
    let Ok(text) = text_file::read(path, LIMIT_BYTES, "") else {
        return path.metadata().is_ok_and(|metadata| metadata.len() > LIMIT_BYTES);
    };
    match text.trim_start() {
        page if page.starts_with("<!DOCTYPE html>") => false,
        json if json.starts_with('{') && json.contains("\"schema\"") => true,
        xml if xml.starts_with("<?xml") => {
            xml.contains("<testsuite name=\"mpimark ") || xml.contains("mpimark check")
        }
        text => {
            text.starts_with("benchmark,size,")
                || text.lines().any(is_of_our_text)
                || omb::has_title(text)
                || imb::has_table(text)
        }
    }
}

/// Whether a line is one that only our tables of timings, checks or links have.
fn is_of_our_text(line: &str) -> bool {
    let is_tally = |(count, _): (&str, &str)| count.parse::<usize>().is_ok();
    line.contains("# library  ") && line.contains("(loaded: ")
        || line.split_once(" checks: ").is_some_and(is_tally)
        || line.starts_with("Measured ") && line.contains(" with messages of ")
        || line.contains(INCOMPLETE)
}

impl Stored {
    /// False if the run that wrote it was cut short, or is still going.
    pub fn is_complete(&self) -> bool {
        match self {
            Self::Measured(measured) => measured.results.run.complete,
            Self::Checks(checks) => checks.complete,
            Self::CheckSides(sides) => sides.complete,
            Self::Links(links) => links.run.complete,
            Self::Features(_) => true,
        }
    }
}

fn parse(text: &str, warn: &mut dyn FnMut(String)) -> Result<Stored> {
    let tools = [(Origin::OmbText, omb::has_title(text)), (Origin::ImbText, imb::has_table(text))];
    if tools.iter().all(|&(_, is_there)| is_there) {
        warn("only OMB's tables are read; to read IMB's, keep them in a file of their own".into());
    }
    if let Some((origin, _)) = tools.into_iter().find(|&(_, is_there)| is_there) {
        let results =
            if origin == Origin::OmbText { omb::parse(text, warn)? } else { imb::parse(text, warn)? };
        let advice = "keep them in separate files, or echo each command in full above its output (`set -x`)";
        repeats::far_apart(&results.results, advice, warn);
        Ok(Stored::Measured(Box::new(Measured { results, origin })))
    } else if text.trim_start().starts_with('{') {
        json::parse(text, warn)
    } else if text.trim().is_empty() {
        Err(Error::bad_input("the file is empty; did the run that wrote it fail?"))
    } else {
        Err(Error::bad_input(
            "neither mpimark's JSON nor OMB's output with a title such as `# OSU MPI Latency Test`, nor IMB-MPI1's, in UTF-8; \
             write results with `-o FILE.json` (mpimark's own tables and CSV are not read back)",
        ))
    }
}
