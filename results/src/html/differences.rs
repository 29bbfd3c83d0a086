//! The benchmarks in which files of timings differ most.

use std::cmp::Ordering;

use maud::{Markup, html};

use super::Labelled;
use super::figure::{Entry, anchor};
use crate::compare::{Pair, pair};
use crate::groups::grouped;
use crate::write::bytes;
use crate::{Measured, Row, Unit};

/// Launches of the same thing often differ by less.
const NOTABLE: f64 = 1.1;
pub const NONE: &str = "No two medians differ by more than 10% and by more than their intervals.";
/// A file is compared with this many of those before it, so that time does not grow with their square.
const NEIGHBOURS: usize = 15;

pub struct Gap<'a> {
    factor: f64,
    slower: Entry<'a>,
    faster: Entry<'a>,
}

/// The widest gap of each benchmark, widest first. None if no two files have a row in common.
pub fn largest<'a>(files: &[Labelled<'a, Measured>]) -> Option<Vec<Gap<'a>>> {
    let mut gaps = None;
    for (second, later) in files.iter().enumerate() {
        for (first, earlier) in files.iter().enumerate().take(second).skip(second.saturating_sub(NEIGHBOURS))
        {
            for pair in pair(earlier.contents, later.contents) {
                let Pair::Both(one, other) = pair else { continue };
                if are_comparable(one, other) {
                    let entries = [Entry { file: first, row: one }, Entry { file: second, row: other }];
                    gaps.get_or_insert_with(Vec::new).extend(gap(entries));
                }
            }
        }
    }
    let mut gaps = gaps?;
    gaps.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    let by_benchmark = grouped(gaps, |gap| &gap.slower.row.key.benchmark);
    Some(by_benchmark.into_iter().filter_map(|gaps| gaps.into_iter().next()).collect())
}

/// Pairing overlooks settings and ranks if it must, but a line of the summary has no room to say so.
fn are_comparable(one: &Row, other: &Row) -> bool {
    let ranks = [one, other].map(|row| row.key.setup.ranks);
    (ranks[0] == ranks[1] || ranks.contains(&0))
        && one.key.subject() == other.key.subject()
        && one.key.settings() == other.key.settings()
        && one.typical().and(other.typical()).is_some()
}

fn gap([one, other]: [Entry; 2]) -> Option<Gap> {
    let values = [one.row.typical()?, other.row.typical()?];
    let [(low, small), (high, large)] = match values[0].total_cmp(&values[1]) {
        Ordering::Greater => [(other, values[1]), (one, values[0])],
        _ => [(one, values[0]), (other, values[1])],
    };
    let are_apart = low.row.ci95.map_or(small, |ends| ends[1]) < high.row.ci95.map_or(large, |ends| ends[0]);
    let (slower, faster) = if one.row.key.unit == Unit::Microseconds { (high, low) } else { (low, high) };
    let factor = large / small;
    (are_apart && factor.is_finite() && factor > NOTABLE).then_some(Gap { factor, slower, faster })
}

pub fn factor(gap: &Gap) -> String {
    format!("{:.*}", usize::from(gap.factor < 10.0), gap.factor)
}

pub fn sentence(gap: &Gap, files: &[Labelled<Measured>]) -> Markup {
    let key = &gap.slower.row.key;
    html! {
        a href={ "#" (anchor(key)) } { (key.series()) }
        @if let Some(size @ 1..) = key.size { " at " (bytes(size)) " bytes" }
        " is " (factor(gap)) " times slower in " (files[gap.slower.file].label)
        " than in " (files[gap.faster.file].label) "."
    }
}
