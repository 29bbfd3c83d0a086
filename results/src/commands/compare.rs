//! `mpimark compare`: what has changed between two files of results.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::compare::{self, Pair, Power};
use crate::error::{Error, ErrorKind, Result, warn};
use crate::write::{self, INCOMPLETE, comparison};
use crate::{Measured, Stored, read};

const THRESHOLD: &str = "5";

/// Show what has changed between two files of results; exit 1 on a regression
#[derive(Args, Debug)]
#[command(
    after_help = "Launches are the samples: write each file with `mpimark run --launches 8 -o FILE.json`."
)]
pub struct Compare {
    /// The baseline: mpimark's JSON results, or the text output of OMB or IMB-MPI1
    old: PathBuf,
    /// The results to judge, in any of those forms
    new: PathBuf,
    /// Flag only changes that are shown to be larger than this
    #[arg(long, value_name = "PERCENT", default_value = THRESHOLD, allow_negative_numbers = true)]
    threshold: String,
    /// Also exit 1 if a row that OLD measured is missing or skipped in NEW
    #[arg(long)]
    strict: bool,
}

/// What `compare` found, for a caller that reports it in its own way.
#[derive(Debug)]
pub struct Comparison {
    /// The tables, as `compare` prints them.
    pub text: String,
    pub warnings: Vec<String>,
    /// How many rows are slower, or newly fail.
    pub regressions: usize,
    /// The error with which `compare` ends, if any: a finding, or an incomplete file.
    pub failure: Option<Error>,
}

fn percent(text: &str) -> Result<f64> {
    let number = text.trim_end_matches('%').trim().parse().ok().filter(|number| (0.0..=1e6).contains(number));
    number.ok_or_else(|| {
        Error::bad_input(format!("--threshold: expected a number from 0 to 1000000, not {text:?}"))
    })
}

impl Compare {
    /// With the default threshold, and not strict.
    pub fn new(old: PathBuf, new: PathBuf) -> Self {
        Self { old, new, threshold: THRESHOLD.into(), strict: false }
    }

    pub fn run(self) -> Result<()> {
        let Comparison { text, warnings, failure, .. } = self.comparison()?;
        // Warnings come last, where a long table leaves the reader. A failure counts even if nobody reads on.
        let printed = write::print(&text);
        warnings.iter().for_each(warn);
        failure.map_or(printed, Err)
    }

    /// Reads and compares the files, and prints no table.
    pub fn comparison(&self) -> Result<Comparison> {
        let threshold_percent = percent(&self.threshold)?;
        let (old, new) = (measured(&self.old)?, measured(&self.new)?);
        let rows = compare::compare(&old, &new, threshold_percent / 100.0);
        let regressions = rows.iter().filter(|row| row.verdict.is_regression()).count();
        let lost = rows.iter().filter(|row| self.strict && row.is_lost()).count();
        let ambiguity = compare::ambiguity(&rows);
        let incomplete: Vec<String> = [(&self.old, &old), (&self.new, &new)]
            .into_iter()
            .filter(|(_, side)| !side.results.run.complete)
            .map(|(path, _)| format!("{} is {INCOMPLETE}", path.display()))
            .collect();

        if regressions == 0 && !rows.iter().any(|row| matches!(row.pair, Pair::Both(..))) {
            incomplete.iter().for_each(warn);
            return Err(self.nothing_in_common([&old, &new], ambiguity));
        }
        let mut text = comparison::render(&rows, threshold_percent);
        let mut warnings = compare::differences(&old, &new, &rows);
        warnings.extend(ambiguity);
        match Power::of(&rows) {
            Power::Full => {}
            Power::Limited(note) => text += &format!("# {note}\n"),
            Power::TooLow(warning) => warnings.push(warning),
        }
        text.extend(incomplete.iter().map(|note| format!("# {}\n", write::plain(note))));

        let mut failures = Vec::from_iter(
            (regressions > 0).then(|| format!("a regression in {regressions} of {} rows", rows.len())),
        );
        failures.extend((lost > 0).then(|| {
            format!("{} lacks {lost} of the rows that {} measured", self.new.display(), self.old.display())
        }));
        let kind = if failures.is_empty() { ErrorKind::BadInput } else { ErrorKind::Finding };
        failures.extend(incomplete);
        let failure = (!failures.is_empty()).then(|| Error::new(kind, failures.join("; ")));
        Ok(Comparison { text, warnings, regressions, failure })
    }

    fn nothing_in_common(&self, sides: [&Measured; 2], ambiguity: Option<String>) -> Error {
        let [old, new] =
            sides.map(|side| side.results.results.first().map_or("nothing".into(), |row| row.key.name()));
        let cause = ambiguity.unwrap_or_else(|| {
            format!("one starts with {old}, the other with {new}; run the same benchmarks, types and sizes for both")
        });
        let files = format!("{} and {}", self.old.display(), self.new.display());
        Error::bad_input(write::plain(&format!("{files} have no row in common: {cause}")))
    }
}

fn measured(path: &Path) -> Result<Measured> {
    let instead = match read(path)? {
        Stored::Measured(measured) => return Ok(*measured),
        Stored::Features(_) => "a feature report, with no timings; compare those with `mpimark-probe diff`",
        Stored::Links(_) => {
            "links, which are judged by each other; draw two such files with `mpimark report`"
        }
        Stored::Checks(_) | Stored::CheckSides(_) => {
            "check results, with no timings; compare those with `mpimark check --expect`"
        }
    };
    Err(Error::bad_input(format!("{} holds {instead}", path.display())))
}
