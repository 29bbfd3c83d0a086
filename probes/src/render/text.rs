//! The report for a terminal.

use super::wrap;
use crate::{Coverage, Report};

/// The most lines that the short form spends on benchmarks that are off.
const BENCHMARK_LINES: usize = 14;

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
    let sections = [features(report, verbose), benchmarks(report, verbose), symbols(report, verbose)];
    for section in sections.into_iter().filter(|section| !section.is_empty()) {
        lines.push(String::new());
        lines.extend(section);
    }
    lines
}

fn features(report: &Report, verbose: bool) -> Vec<String> {
    let width = report.features.keys().map(String::len).max().unwrap_or(0);
    let cells = report.features.iter().map(|(name, feature)| {
        (feature, format!("{name:width$}  {:7} {:>7}", feature.status, feature.tally()))
    });
    if verbose {
        let mut lines = Vec::new();
        for (feature, cell) in cells {
            lines.push(format!("{cell}  {}", feature.about));
            if feature.status == Coverage::Partial {
                lines.extend(wrap(feature.missing.iter().map(|name| format!("no {name}"))));
            }
        }
        return lines;
    }
    let cells: Vec<_> = cells.map(|(_, cell)| cell).collect();
    let (left, right) = cells.split_at(cells.len().div_ceil(2));
    let row = |(index, cell): (usize, &String)| match right.get(index) {
        Some(neighbour) => format!("{cell}      {neighbour}"),
        None => cell.clone(),
    };
    left.iter().enumerate().map(row).collect()
}

fn benchmarks(report: &Report, verbose: bool) -> Vec<String> {
    let off = report.disabled_benchmarks();
    let total = report.benchmarks.len();
    if off.is_empty() {
        return vec![format!("All {total} benchmarks are enabled.")];
    }
    let heading = format!("{} of {total} benchmarks are enabled. Off (for want of):", total - off.len());
    let mut lines = wrap(off.iter().map(|(name, missing)| format!("{name} ({missing})")));
    if !verbose && lines.len() > BENCHMARK_LINES {
        lines.truncate(BENCHMARK_LINES - 1);
        lines.push("  ... and more, which --verbose lists".into());
    }
    lines.insert(0, heading);
    lines
}

fn symbols(report: &Report, verbose: bool) -> Vec<String> {
    let width = report.listed_symbols(verbose).map(|(name, _)| name.len()).max().unwrap_or(0);
    let rows = report.listed_symbols(verbose).map(|(name, symbol)| {
        let reason = symbol.reason.as_deref().unwrap_or_default();
        format!("{name:width$}  {:9}  {:10}  {reason}", symbol.since, symbol.status).trim_end().to_owned()
    });
    rows.collect()
}
