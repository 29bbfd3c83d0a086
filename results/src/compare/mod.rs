//! Has anything changed between two sets of results? Launches are the samples; docs/compare.md has the method.

pub mod correction;
mod differences;
mod pairing;
mod power;
mod rank_test;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use differences::{ambiguity, differences};
pub use pairing::{Pair, pair};
pub use power::Power;
use rank_test::RankTest;
pub use rank_test::ratio;

use crate::Measured;
use crate::{Row, Status, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowVerdict {
    Slower,
    NewlyFails,
    Faster,
    /// No change past the threshold was shown.
    Quiet,
    /// The medians differ by more than the threshold, and there are too few launches to test that.
    MaybeSlower,
    MaybeFaster,
    /// The same, with medians within the threshold.
    Untested,
    NewlySkipped,
    NewlyMeasured,
    /// Neither side has a value.
    Unmeasured,
    OnlyOld,
    OnlyNew,
}

impl RowVerdict {
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Slower | Self::NewlyFails)
    }
}

pub struct ComparedRow<'a> {
    pub pair: Pair<'a>,
    pub verdict: RowVerdict,
    /// For a row that both sides measured.
    pub change: Option<Change>,
}

impl ComparedRow<'_> {
    /// Whether the old file has a value for it and the new one has none, nor a failure.
    pub fn is_lost(&self) -> bool {
        matches!(self.pair, Pair::OnlyOld(old) if old.status == Status::Ok)
            || self.verdict == RowVerdict::NewlySkipped
    }
}

pub struct Change {
    /// The new median over the old one.
    pub ratio: f64,
    /// For this row taken alone, at 95%.
    pub interval: Option<[f64; 2]>,
    /// Corrected for the number of rows. Absent if there are too few launches.
    pub p: Option<f64>,
    pub launches: [usize; 2],
}

/// A row is slower if it takes more than `1 + threshold` times as long, and faster the other way round.
pub fn compare<'a>(old: &'a Measured, new: &'a Measured, threshold: f64) -> Vec<ComparedRow<'a>> {
    let (pairs, bounds) = (pairing::pair(old, new), [1.0 / (1.0 + threshold), 1.0 + threshold]);
    let mut test = RankTest::default();
    let mut changes: Vec<_> = pairs.iter().map(|&pair| change(pair, bounds, &mut test)).collect();

    let p_values: Vec<f64> = changes.iter().flatten().filter_map(|change| change.p).collect();
    let tested = changes.iter_mut().flatten().filter_map(|change| change.p.as_mut());
    tested.zip(correction::corrected(&p_values)).for_each(|(p, corrected)| *p = corrected);

    let was_sound = soundness(&old.results.results);
    let [old_reach, new_reach] = [old, new].map(|side| largest_sizes(&side.results.results));
    let stops_sooner = |row: &Row| {
        let [_, scope] = scopes(row);
        row.status == Status::Failed
            && row.key.size.is_none()
            && new_reach.get(&scope) < old_reach.get(&scope)
    };
    let entry = |(pair, change): (Pair<'a>, Option<Change>)| {
        let verdict = match &change {
            Some(change) => change.verdict(pair.row().key.unit, bounds),
            None if pair.sides()[1].is_some_and(stops_sooner) => RowVerdict::NewlyFails,
            None => {
                verdict_of_status(pair, scopes(pair.row()).iter().any(|it| was_sound.get(it) == Some(&true)))
            }
        };
        ComparedRow { pair, verdict, change }
    };
    pairs.into_iter().zip(changes).map(entry).collect()
}

fn change(pair: Pair, bounds: [f64; 2], test: &mut RankTest) -> Option<Change> {
    let Pair::Both(old, new) = pair else { return None };
    let (ratio, launches) = (ratio(old.typical()?, new.typical()?), [old, new].map(|row| row.launches.len()));
    let evidence = test.weigh(&old.launches, &new.launches, bounds);
    Some(Change {
        ratio,
        interval: evidence.interval.map(|[low, high]| [low.min(ratio), high.max(ratio)]),
        p: correction::can_tell(launches).then_some(evidence.p),
        launches,
    })
}

impl Change {
    fn verdict(&self, unit: Unit, [lowest, highest]: [f64; 2]) -> RowVerdict {
        let is_past = !(lowest..=highest).contains(&self.ratio);
        let is_slower = (self.ratio > 1.0) == (unit == Unit::Microseconds);
        match self.p {
            Some(p) if p > correction::LEVEL || !is_past => RowVerdict::Quiet,
            Some(_) if is_slower => RowVerdict::Slower,
            Some(_) => RowVerdict::Faster,
            None if !is_past => RowVerdict::Untested,
            None if is_slower => RowVerdict::MaybeSlower,
            None => RowVerdict::MaybeFaster,
        }
    }
}

/// A benchmark, on one number of ranks or on any.
type Scope<'a> = (&'a str, Option<usize>);

fn scopes(row: &Row) -> [Scope<'_>; 2] {
    [None, Some(row.key.setup.ranks)].map(|ranks| (&*row.key.benchmark, ranks))
}

/// For each scope that was not skipped, whether none of its rows failed.
fn soundness(rows: &[Row]) -> HashMap<Scope<'_>, bool> {
    let mut sound = HashMap::new();
    for row in rows.iter().filter(|row| row.status != Status::Skipped) {
        for scope in scopes(row) {
            *sound.entry(scope).or_insert(true) &= row.status == Status::Ok;
        }
    }
    sound
}

/// For each scope, the largest size that was measured. A crash's own row does not say how far its benchmark got.
fn largest_sizes(rows: &[Row]) -> HashMap<Scope<'_>, Option<u64>> {
    let mut largest = HashMap::new();
    for row in rows.iter().filter(|row| row.status == Status::Ok) {
        let [_, scope] = scopes(row);
        let size = largest.entry(scope).or_default();
        *size = row.key.size.max(*size);
    }
    largest
}

/// A crash leaves a row for its whole benchmark, which has no partner in a run that went well.
fn verdict_of_status(pair: Pair, benchmark_was_sound: bool) -> RowVerdict {
    match pair {
        Pair::OnlyOld(_) => RowVerdict::OnlyOld,
        Pair::OnlyNew(new) if new.status == Status::Failed && benchmark_was_sound => RowVerdict::NewlyFails,
        Pair::OnlyNew(_) => RowVerdict::OnlyNew,
        Pair::Both(old, new) => match (old.status, new.status) {
            (Status::Ok, Status::Failed) => RowVerdict::NewlyFails,
            (Status::Ok, Status::Skipped) => RowVerdict::NewlySkipped,
            (Status::Failed | Status::Skipped, Status::Ok) => RowVerdict::NewlyMeasured,
            _ => RowVerdict::Unmeasured,
        },
    }
}
