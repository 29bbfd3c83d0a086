//! `mpimark compare`: what has changed between two files of results.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::compare::{self, Pair, Power};
use crate::error::{Error, Result, warn};
use crate::write::{self, comparison};
use crate::{Measured, Stored, read};

/// Show what has changed between two files of results; exit 1 on a regression
#[derive(Args, Debug)]
#[command(
    after_help = "Launches are the samples: write each file with `mpimark run --launches 8 -o FILE.json`."
)]
pub struct Compare {
    /// The baseline: mpimark's JSON results, or OMB's text output
    old: PathBuf,
    /// The results to judge, in either form
    new: PathBuf,
    /// Flag only changes that are shown to be larger than this
    #[arg(long, value_name = "PERCENT", default_value = "5", allow_negative_numbers = true)]
    threshold: String,
}

fn percent(text: &str) -> Result<f64> {
    let number = text.trim_end_matches('%').trim().parse().ok().filter(|number| (0.0..=1e6).contains(number));
    number.ok_or_else(|| {
        Error::bad_input(format!("--threshold: expected a number from 0 to 1000000, not {text:?}"))
    })
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let Self { old, new, threshold } = self;
        let threshold_percent = percent(&threshold)?;
        let (before, after) = (measured(&old)?, measured(&new)?);
        let findings = compare::compare(&before, &after, threshold_percent / 100.0);
        let regressions = findings.iter().filter(|finding| finding.verdict.is_regression()).count();
        if regressions == 0 && !findings.iter().any(|finding| matches!(finding.pair, Pair::Both(..))) {
            let [in_old, in_new] = [&before, &after].map(|side| {
                side.results.results.first().map_or("nothing".into(), |row| write::plain(&row.key.name()))
            });
            return Err(Error::bad_input(format!(
                "{} and {} have no row in common: one starts with {in_old}, the other with {in_new}; \
             run the same benchmarks, types and sizes for both",
                old.display(),
                new.display()
            )));
        }

        let mut text = comparison::render(&findings, threshold_percent);
        let mut warnings = compare::differences(&before, &after, &findings);
        match Power::of(&findings) {
            Power::Full => {}
            Power::Limited(note) => text += &format!("# {note}\n"),
            Power::TooLow(warning) => warnings.push(warning),
        }
        // Warnings come last, where a long table leaves the reader. A regression counts even if nobody reads on.
        let printed = write::print(&text);
        warnings.iter().for_each(warn);
        match regressions {
            0 => printed,
            _ => Err(Error::finding(format!("a regression in {regressions} of {} rows", findings.len()))),
        }
    }
}

fn measured(path: &Path) -> Result<Measured> {
    let instead = match read(path)? {
        Stored::Measured(measured) => return Ok(*measured),
        Stored::Features(_) => "a feature report, with no timings; compare those with `mpimark-probe diff`",
        Stored::Checks(_) => "check results, with no timings; compare those with `mpimark check --expect`",
    };
    Err(Error::bad_input(format!("{} holds {instead}", path.display())))
}
