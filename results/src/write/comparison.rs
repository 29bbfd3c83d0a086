//! A comparison as text: a table for each series, then a summary.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{figure, first_few, plain};
use crate::compare::{ComparedRow, RowVerdict};
use crate::contrast::labels;
use crate::groups::grouped;
use crate::{Key, Row, Status};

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

pub fn render(compared: &[ComparedRow], threshold_percent: f64) -> String {
    let mut lines = Vec::new();
    let names = [0, 1].map(|side| names(compared.iter().filter_map(|entry| entry.pair.sides()[side])));
    for (sides, mut series) in tables(compared) {
        series.sort_by_key(|entry| entry.pair.row().key.size);
        let heading = match [0, 1].map(|side| sides[side].as_ref().map(|key| &names[side][key])) {
            [Some(old), Some(new)] if old != new => format!("old: {old}; new: {new}"),
            [old, new] => new.or(old).cloned().unwrap_or_default(),
        };
        lines.push(format!("# {heading} ({})", series[0].pair.row().key.unit.name()));
        lines.push(format!("#{}", &aligned(COLUMNS.map(|(heading, _)| heading.into()))[1..]));
        lines.extend(series.into_iter().map(line));
        lines.push(String::new());
    }
    lines.push(format!(
        "# rows by verdict, at a threshold of {threshold_percent}%; p is corrected for their number"
    ));
    lines.extend(summary(compared));
    lines.iter().map(|line| plain(line.trim_end()) + "\n").collect()
}

/// The old and the new series of a table.
type Sides = [Option<Key>; 2];

/// A row that one file lacks stands in the table of its series' other sizes.
fn tables<'a>(compared: &'a [ComparedRow]) -> Vec<(Sides, Vec<&'a ComparedRow<'a>>)> {
    let sides = |entry: &ComparedRow| entry.pair.sides().map(|row| Some(row?.key.without_size()));
    let series = grouped(compared, |entry| sides(entry));
    let mut homes: HashMap<Sides, Sides> = HashMap::new();
    for both in series.iter().map(|rows| sides(rows[0])).filter(|sides| sides.iter().all(Option::is_some)) {
        for alone in [[both[0].clone(), None], [None, both[1].clone()]] {
            homes.entry(alone).or_insert_with(|| both.clone());
        }
    }
    let home =
        |rows: &Vec<&ComparedRow>| homes.get(&sides(rows[0])).cloned().unwrap_or_else(|| sides(rows[0]));
    grouped(series, home).into_iter().map(|parts| (home(&parts[0]), parts.concat())).collect()
}

/// The name of each series of one file, with whatever else tells it from its namesakes.
fn names<'a>(rows: impl Iterator<Item = &'a Row>) -> HashMap<Key, String> {
    let series = grouped(rows, |row| row.key.without_size()).into_iter().map(|rows| &rows[0].key);
    let mut names = HashMap::new();
    for namesakes in grouped(series, |key| (key.series(), key.unit)) {
        for (key, label) in namesakes.iter().zip(labels(&namesakes)) {
            let name = if label.is_empty() { key.series() } else { format!("{}, {label}", key.series()) };
            names.insert(key.without_size(), name);
        }
    }
    names
}

fn aligned(cells: [String; COLUMNS.len()]) -> String {
    cells.iter().zip(COLUMNS).map(|(cell, (_, width))| format!(" {cell:>0$}", width - 1)).collect()
}

fn line(entry: &ComparedRow) -> String {
    let value = |row: &Row| match row.status {
        Status::Ok => row.typical().map(figure),
        Status::Failed => Some("failed".into()),
        Status::Skipped => Some("skipped".into()),
    };
    let ([old, new], change, row) = (entry.pair.sides(), entry.change.as_ref(), entry.pair.row());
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
    let is_plain = matches!(entry.verdict, RowVerdict::Quiet | RowVerdict::Untested);
    let detail = row.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    let remark = if is_plain { String::new() } else { format!("{}{detail}", word(entry.verdict)) };
    format!("{}  {remark}", aligned(cells.map(|cell| cell.unwrap_or("-".into()))))
}

fn summary(compared: &[ComparedRow]) -> impl Iterator<Item = String> {
    let mut tally: BTreeMap<RowVerdict, (usize, BTreeSet<&str>)> = BTreeMap::new();
    for entry in compared {
        let (rows, benchmarks) = tally.entry(entry.verdict).or_default();
        *rows += 1;
        if !matches!(entry.verdict, RowVerdict::Quiet | RowVerdict::Untested) {
            benchmarks.insert(&entry.pair.row().key.benchmark);
        }
    }
    tally.into_iter().map(|(verdict, (rows, benchmarks))| {
        let names = first_few(&Vec::from_iter(benchmarks.into_iter().map(str::to_owned)), NAMES_SHOWN);
        format!("# {rows:>8} {:19}  {names}", word(verdict))
    })
}
