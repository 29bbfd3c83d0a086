//! `mpimark compare`: what has changed between two files of results.

use std::path::Path;

use crate::cli::CompareRequest;
use crate::compare::{self, Pair, Power};
use crate::error::{Error, Result, warn};
use crate::input::{self, Measured, Stored};
use crate::output::{self, comparison};

pub fn compare(CompareRequest { old, new, threshold_percent }: CompareRequest) -> Result<()> {
    let (before, after) = (measured(&old)?, measured(&new)?);
    let findings = compare::compare(&before, &after, threshold_percent / 100.0);
    let regressions = findings.iter().filter(|finding| finding.verdict.is_regression()).count();
    if regressions == 0 && !findings.iter().any(|finding| matches!(finding.pair, Pair::Both(..))) {
        let [in_old, in_new] = [&before, &after].map(|side| {
            side.results.results.first().map_or("nothing".into(), |row| comparison::plain(&row.name()))
        });
        return Err(Error::usage(format!(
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
    let printed = output::print(&text);
    warnings.iter().for_each(|warning| warn(comparison::plain(warning)));
    match regressions {
        0 => printed,
        _ => Err(Error::finding(format!("a regression in {regressions} of {} rows", findings.len()))),
    }
}

fn measured(path: &Path) -> Result<Measured> {
    let instead = match input::read(path)? {
        Stored::Measured(measured) => return Ok(*measured),
        Stored::Features(_) => "a feature report, with no timings; compare those with `mpimark-probe diff`",
        Stored::Checks(_) => "check results, with no timings; compare those with `mpimark check --expect`",
    };
    Err(Error::usage(format!("{} holds {instead}", path.display())))
}
