//! Which side of an experiment wins where. The sides took turns, so the launches of one turn are a pair, and
//! each side is set against the first. docs/experiments.md has the method.

mod sign_test;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use serde::Serialize;
pub use sign_test::turns_needed;

use crate::compare::{correction, ratio};
use crate::groups::grouped;
use crate::{Key, Parameter, Row, Unit, stats};

/// A side wins only if it is shown to be faster by more than this share.
pub const THRESHOLD: f64 = 0.05;

pub struct Experiment<'a> {
    pub sides: Vec<&'a str>,
    pub contests: Vec<Contest<'a>>,
}

/// One benchmark at one size, on all sides.
#[derive(Serialize)]
pub struct Contest<'a> {
    /// Without the side.
    #[serde(flatten)]
    pub key: Key,
    pub ranks: usize,
    pub nodes: usize,
    /// By side.
    #[serde(skip)]
    pub rows: Vec<Option<&'a Row>>,
    #[serde(flatten)]
    pub outcome: Outcome<'a>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome<'a> {
    /// `factor` is how many times as fast the winner is, and `interval` holds it at 95%.
    Won {
        winner: &'a str,
        over: &'a str,
        factor: f64,
        interval: [f64; 2],
    },
    /// These lose to the first side, and the others were not told from it.
    Lost {
        losers: Vec<&'a str>,
    },
    NothingShown,
    /// No side shares enough turns with the first.
    Untested,
}

/// How many times as fast as the first side another is.
struct Speedup {
    side: usize,
    factor: f64,
    interval: [f64; 2],
    p: f64,
}

impl<'a> Experiment<'a> {
    /// `None` unless the rows come from several sides.
    pub fn of(rows: &'a [Row]) -> Option<Self> {
        let sides = grouped(rows.iter().filter_map(|row| row.key.side()), |&side| side);
        let sides = Vec::from_iter(sides.iter().map(|uses| uses[0]));
        if sides.len() < 2 {
            return None;
        }
        let mut contests = Vec::from_iter(rivals(rows).iter().map(|rivals| Contest::among(rivals, &sides)));
        let mut speedups = Vec::from_iter(contests.iter().map(Contest::speedups));
        let corrected = correction::corrected(&Vec::from_iter(speedups.iter().flatten().map(|it| it.p)));
        speedups.iter_mut().flatten().zip(corrected).for_each(|(speedup, p)| speedup.p = p);
        for (contest, speedups) in contests.iter_mut().zip(speedups) {
            contest.outcome = outcome(speedups, &sides);
        }
        Some(Self { sides, contests })
    }

    /// How many tests it takes, which decides the turns that they need.
    pub fn comparisons(&self) -> usize {
        self.contests.iter().map(|contest| contest.pairs().count()).sum()
    }
}

/// What the sides measured alike, each in its own way.
fn common_key(row: &Row) -> Key {
    let mut key = Key { setup: Default::default(), ..row.key.clone() };
    key.parameters.retain(|&parameter, _| parameter != Parameter::Variant && !parameter.is_incidental());
    key
}

fn extent(row: &Row) -> (usize, usize) {
    (row.key.setup.ranks, row.key.setup.hosts.len())
}

/// The rows of each contest. OMB's text names no hosts, so ranks and hosts count only where a side has several.
fn rivals(rows: &[Row]) -> Vec<Vec<&Row>> {
    let sized = rows.iter().filter(|row| row.key.size.is_some() && row.key.side().is_some());
    let by_extent = |alike: Vec<_>| {
        let is_one_each = grouped(&alike, |row: &&&Row| row.key.side()).len() == alike.len();
        if is_one_each { vec![alike] } else { grouped(alike, |row| extent(row)) }
    };
    grouped(sized, |row| common_key(row)).into_iter().flat_map(by_extent).collect()
}

impl<'a> Contest<'a> {
    /// A side whose launches landed on different hosts is represented by its most frequent ones.
    fn among(rivals: &[&'a Row], sides: &[&str]) -> Self {
        let row_of = |&side: &&str| {
            let own = rivals.iter().copied().filter(|row| row.key.side() == Some(side));
            own.min_by_key(|row| Reverse(row.launches.len()))
        };
        let (ranks, nodes) = rivals.iter().map(|row| extent(row)).max().unwrap_or_default();
        let rows = sides.iter().map(row_of).collect();
        Self { key: common_key(rivals[0]), ranks, nodes, rows, outcome: Outcome::Untested }
    }

    /// Each later side that has a value, with the first side's row and its own.
    fn pairs(&self) -> impl Iterator<Item = (usize, &Row, &Row)> {
        let measured = |side: usize| self.rows[side].filter(|row| row.typical().is_some());
        (1..self.rows.len()).filter_map(move |side| Some((side, measured(0)?, measured(side)?)))
    }

    fn speedups(&self) -> Vec<Speedup> {
        let speedup = |(side, first, other): (usize, &Row, &Row)| {
            let in_turn = |(&first, &other): (&f64, &f64)| match self.key.unit {
                Unit::Microseconds => ratio(other, first),
                Unit::MegabytesPerSecond => ratio(first, other),
            };
            let turns = Vec::from_iter(first.launches.iter().zip(&other.launches).map(in_turn));
            let (factor, interval) = (stats::median(&turns)?, stats::median_interval(&turns)?);
            Some(Speedup { side, factor, interval, p: sign_test::p_value(&turns, 1.0 + THRESHOLD) })
        };
        self.pairs().filter_map(speedup).collect()
    }
}

fn outcome<'a>(mut speedups: Vec<Speedup>, sides: &[&'a str]) -> Outcome<'a> {
    let tested = speedups.len();
    speedups.retain(|speedup| speedup.p <= correction::LEVEL);
    match speedups.iter().max_by(|a, b| a.factor.total_cmp(&b.factor)) {
        None if tested == 0 => Outcome::Untested,
        None => Outcome::NothingShown,
        Some(&Speedup { side, factor, interval, .. }) if factor > 1.0 => {
            Outcome::Won { winner: sides[side], over: sides[0], factor, interval }
        }
        Some(&Speedup { side, factor, interval: [low, high], .. }) if speedups.len() == tested => {
            let (factor, interval) = (factor.recip(), [high, low].map(f64::recip));
            Outcome::Won { winner: sides[0], over: sides[side], factor, interval }
        }
        Some(_) => Outcome::Lost { losers: speedups.iter().map(|speedup| sides[speedup.side]).collect() },
    }
}
