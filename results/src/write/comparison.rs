//! A comparison as text: a table for each series, then a summary.

use std::collections::{BTreeMap, BTreeSet};

use super::{figure, plain};
use crate::compare::{Finding, RowVerdict};
use crate::series::by_series;
use crate::{Row, Status};

const COLUMNS: [(&str, usize); 6] =
    [("size", 10), ("old", 11), ("new", 11), ("new/old", 9), ("95% interval", 18), ("p", 8)];
/// The summary names at most so many benchmarks for one verdict.
const NAMES_SHOWN: usize = 8;

fn word(verdict: RowVerdict) -> &'static str {
    match verdict {
        RowVerdict::Slower => "SLOWER",
        RowVerdict::NewlyFails => "NEWLY FAILS",
        RowVerdict::Faster => "faster",
        RowVerdict::Quiet => "no change shown",
        RowVerdict::MaybeSlower => "slower?",
        RowVerdict::MaybeFaster => "faster?",
        RowVerdict::Untested => "untested",
        RowVerdict::NewlySkipped => "newly skipped",
        RowVerdict::NewlyMeasured => "newly measured",
        RowVerdict::Unmeasured => "measured in neither",
        RowVerdict::OnlyOld => "only in old",
        RowVerdict::OnlyNew => "only in new",
    }
}

pub fn render(findings: &[Finding], threshold_percent: f64) -> String {
    let mut lines = Vec::new();
    for series in by_series(findings, |finding| finding.pair.row()) {
        let row = series[0].pair.row();
        lines.push(format!("# {} ({})", row.key.series(), row.key.unit.name()));
        lines.push(format!("#{}", &aligned(COLUMNS.map(|(heading, _)| heading.into()))[1..]));
        lines.extend(series.into_iter().map(line));
        lines.push(String::new());
    }
    lines.push(format!(
        "# rows by verdict, at a threshold of {threshold_percent}%; p is corrected for their number"
    ));
    lines.extend(summary(findings));
    lines.iter().map(|line| plain(line.trim_end()) + "\n").collect()
}

fn aligned(cells: [String; COLUMNS.len()]) -> String {
    cells.iter().zip(COLUMNS).map(|(cell, (_, width))| format!(" {cell:>0$}", width - 1)).collect()
}

fn line(finding: &Finding) -> String {
    let value = |row: &Row| match row.status {
        Status::Ok => row.typical().map(figure),
        Status::Failed => Some("failed".into()),
        Status::Skipped => Some("skipped".into()),
    };
    let ([old, new], change, row) = (finding.pair.sides(), finding.change.as_ref(), finding.pair.row());
    let cells = [
        row.key.size.map(|size| size.to_string()),
        old.and_then(value),
        new.and_then(value),
        change.map(|change| figure(change.ratio)),
        change.and_then(|change| change.interval).map(|ends| ends.map(figure).join("..")),
        change
            .and_then(|change| change.p)
            .map(|p| if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") }),
    ];
    let is_plain = matches!(finding.verdict, RowVerdict::Quiet | RowVerdict::Untested);
    let detail = row.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    let remark = if is_plain { String::new() } else { format!("{}{detail}", word(finding.verdict)) };
    format!("{}  {remark}", aligned(cells.map(|cell| cell.unwrap_or("-".into()))))
}

fn summary(findings: &[Finding]) -> impl Iterator<Item = String> {
    let mut tally: BTreeMap<RowVerdict, (usize, BTreeSet<&str>)> = BTreeMap::new();
    for finding in findings {
        let (rows, benchmarks) = tally.entry(finding.verdict).or_default();
        *rows += 1;
        if !matches!(finding.verdict, RowVerdict::Quiet | RowVerdict::Untested) {
            benchmarks.insert(&finding.pair.row().key.benchmark);
        }
    }
    tally.into_iter().map(|(verdict, (rows, benchmarks))| {
        let mut names = benchmarks.iter().take(NAMES_SHOWN).copied().collect::<Vec<_>>().join(", ");
        if benchmarks.len() > NAMES_SHOWN {
            names += &format!(" and {} more", benchmarks.len() - NAMES_SHOWN);
        }
        format!("# {rows:>8} {:19}  {names}", word(verdict))
    })
}
