//! The report for a terminal.

use std::collections::BTreeSet;

use super::{Off, wrap};
use crate::report::standard_version;
use crate::{Coverage, Feature, Report};

/// The most lines of the short form.
const SCREEN: usize = 24;
/// The most minor features that it has room to name.
const MOST_MINOR: usize = 4;
const CUT_SHORT: &str = "  ... and more, which --verbose lists";

pub(super) fn lines(report: &Report, verbose: bool) -> Vec<String> {
    let library = &report.library;
    let mut lines = vec![
        format!("{} {}", library.vendor, library.version),
        format!(
            "Claims MPI {}. New symbols found: {}.",
            library.claimed_standard,
            report.found_by_standard()
        ),
    ];
    // Two blank lines and a heading come before the benchmarks that are off.
    let room_below = |table: &[String]| SCREEN.saturating_sub(lines.len() + table.len() + 3).max(1);
    let mut table = features(report, verbose, |_| true);
    let mut off = benchmarks(report, verbose, room_below(&table));
    if off.last().is_some_and(|line| line == CUT_SHORT) {
        // What is missing matters more than the names of the features that are whole.
        table = features(report, verbose, |feature| feature.status != Coverage::Full);
        off = benchmarks(report, verbose, room_below(&table));
    }
    let sections = [table, off, symbols(report, verbose), answers(report, verbose)];
    for section in sections.into_iter().filter(|section| !section.is_empty()) {
        lines.push(String::new());
        lines.extend(section);
    }
    lines
}

fn features(report: &Report, verbose: bool, may_name: fn(&Feature) -> bool) -> Vec<String> {
    let width = report.features.keys().map(String::len).max().unwrap_or(0);
    let cells = report.features.iter().map(|(name, feature)| {
        (feature, format!("{name:width$}  {:7} {:>7}", feature.status, feature.tally()))
    });
    if verbose {
        let mut lines = Vec::new();
        for (feature, cell) in cells {
            lines.push(format!("{cell}  {}", feature.about));
            if feature.status == Coverage::Partial {
                lines.extend(wrap(2, feature.missing.iter().map(|name| format!("no {name}"))));
            }
        }
        return lines;
    }
    let mut room = 0..MOST_MINOR;
    let (notable, plain): (Vec<_>, Vec<_>) = cells.partition(|(feature, _)| {
        may_name(feature) && (!feature.minor || (falls_short(report, feature) && room.next().is_some()))
    });
    let mut cells: Vec<_> = notable.into_iter().map(|(_, cell)| cell).collect();
    if !plain.is_empty() {
        let all: usize = plain.iter().map(|(feature, _)| feature.symbols.len()).sum();
        let found = all.saturating_sub(plain.iter().map(|(feature, _)| feature.missing.len()).sum());
        let status = if found == all { Coverage::Full } else { Coverage::Partial };
        let name = format!("{} more", plain.len());
        cells.push(format!("{name:width$}  {status:7} {:>7}", format!("{found}/{all}")));
    }
    let (left, right) = cells.split_at(cells.len().div_ceil(2));
    let row = |(index, cell): (usize, &String)| match right.get(index) {
        Some(neighbour) => format!("{cell}      {neighbour}"),
        None => cell.clone(),
    };
    left.iter().enumerate().map(row).collect()
}

/// Whether it lacks something that belongs to the standard which the library claims.
fn falls_short(report: &Report, feature: &Feature) -> bool {
    let claimed = standard_version(&report.library.claimed_standard);
    let mut missing = feature.missing.iter().filter_map(|name| report.symbols.get(name));
    !feature.optional && missing.any(|it| claimed.is_none() || standard_version(&it.since) <= claimed)
}

fn benchmarks(report: &Report, verbose: bool, room: usize) -> Vec<String> {
    let off = report.disabled_benchmarks();
    let total = report.benchmarks.len();
    if off.is_empty() {
        return vec![format!("All {total} benchmarks are enabled.")];
    }
    let heading = format!("{} of {total} benchmarks are enabled. Off (for want of):", total - off.len());
    let mut lines = one_by_one(&off);
    if !verbose && lines.len() > room {
        lines = by_feature(report, off);
    }
    if !verbose && lines.len() > room {
        lines.truncate(room - 1);
        lines.push(CUT_SHORT.into());
    }
    lines.insert(0, heading);
    lines
}

fn one_by_one(off: &[Off]) -> Vec<String> {
    let entries = off.iter().map(|(name, missing)| format!("{name} ({})", missing.join(", ")));
    // One that is longer than a line may break between its symbols.
    let pieces = |entry: String| match entry.len() + 2 > super::COLUMNS {
        true => entry.split(", ").map(str::to_owned).collect(),
        false => vec![entry],
    };
    wrap(2, entries.flat_map(pieces))
}

/// Where a whole family is off for want of one feature, its symbols say which benchmarks those are.
fn by_feature(report: &Report, mut off: Vec<Off>) -> Vec<String> {
    let mut families = Vec::new();
    for (name, feature) in &report.features {
        let lacks_it = |(_, missing): &&Off| missing.iter().all(|symbol| feature.missing.contains(symbol));
        let family: Vec<Off> = off.iter().filter(lacks_it).copied().collect();
        if let [(first, _), _, _, .., (last, _)] = family[..] {
            let symbols: BTreeSet<_> = family.iter().flat_map(|(_, missing)| *missing).cloned().collect();
            families.push(format!("  {} that need {name}, from {first} to {last}:", family.len()));
            families.extend(wrap(4, symbols.into_iter()));
            off.retain(|benchmark| !family.contains(benchmark));
        }
    }
    [one_by_one(&off), families].concat()
}

fn symbols(report: &Report, verbose: bool) -> Vec<String> {
    let width = report.listed_symbols(verbose).map(|(name, _)| name.len()).max().unwrap_or(0);
    let rows = report.listed_symbols(verbose).map(|(name, symbol)| {
        let reason = report.remarks(name, symbol);
        format!("{name:width$}  {:9}  {:10}  {reason}", symbol.since, symbol.status).trim_end().to_owned()
    });
    rows.collect()
}

fn answers(report: &Report, verbose: bool) -> Vec<String> {
    let rows = report.listed_answers(verbose);
    let width = rows.iter().map(|[question, ..]| question.len()).max().unwrap_or(0);
    let line = |[question, answer, reason]: [String; 3]| {
        format!("{question:width$}  {answer:4}  {reason}").trim_end().replace(char::is_control, " ")
    };
    rows.into_iter().map(line).collect()
}
