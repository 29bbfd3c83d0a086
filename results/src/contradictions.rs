//! Where a library's times contradict each other: it could do better by calling itself in another way.

use std::collections::HashMap;

use crate::groups::grouped;
use crate::write::bytes;
use crate::{Basis, Key, Row, Status, Unit};

/// How far apart two intervals must lie. One over a single launch's blocks is narrower than the noise between rows.
fn margin(row: &Row) -> f64 {
    if row.ci95_basis == Some(Basis::Launches) { 1.1 } else { 1.5 }
}

pub struct Contradiction<'a> {
    /// The row that is too slow.
    pub row: &'a Row,
    pub factor: f64,
    /// What would be faster, to follow "as long as".
    pub alternative: String,
}

/// The time of one message or call, with its interval.
#[derive(Clone, Copy)]
struct Time {
    low: f64,
    median: f64,
    high: f64,
}

impl Time {
    fn of(row: &Row) -> Option<Self> {
        let ([low, high], median, size) = (row.ci95?, row.typical()?, row.key.size? as f64);
        match row.key.unit {
            Unit::Microseconds => Some(Self { low, median, high }),
            Unit::MegabytesPerSecond => {
                (low > 0.0).then(|| Self { low: size / high, median: size / median, high: size / low })
            }
        }
    }

    /// A mean over the ranks flatters a rooted call, which most of them leave early.
    fn until_all_are_done(row: &Row) -> Option<Self> {
        let scale = row.ranks.zip(row.mean).map_or(1.0, |(ranks, mean)| (ranks.slowest / mean).max(1.0));
        Self::of(row).map(|it| Self { low: it.low * scale, median: it.median * scale, high: it.high * scale })
    }

    fn then(self, next: Self) -> Self {
        Self { low: self.low + next.low, median: self.median + next.median, high: self.high + next.high }
    }
}

fn contradiction(row: &Row, faster: Time, alternative: String) -> Option<Contradiction<'_>> {
    let own = Time::of(row).filter(|own| faster.median > 0.0 && own.low > margin(row) * faster.high)?;
    let factor = own.median / faster.median;
    factor.is_finite().then_some(Contradiction { row, factor, alternative })
}

/// A key that finds the same row of another benchmark, whatever its type and operation.
fn peer(key: &Key, benchmark: &str) -> Key {
    Key { benchmark: benchmark.into(), datatype: None, op: None, ..key.clone() }
}

/// The worst of each kind in each series, the largest first.
pub fn among(rows: &[Row]) -> Vec<Contradiction<'_>> {
    let measured = || rows.iter().filter(|row| row.status == Status::Ok && row.key.size.is_some());
    let by_key: HashMap<&Key, &Row> = measured().map(|row| (&row.key, row)).collect();
    let broadcasts = measured().filter(|row| row.key.benchmark == "bcast");
    let broadcasts: HashMap<Key, &Row> = broadcasts.map(|row| (peer(&row.key, "bcast"), row)).collect();
    let twin =
        |row: &Row, name: &str| by_key.get(&Key { benchmark: name.into(), ..row.key.clone() }).copied();

    let plain_form = |row: &Row| {
        let name = row.key.benchmark.strip_suffix("_persistent")?;
        Some((Time::of(twin(row, name)?)?, format!("the plain {name}")))
    };
    let two_steps = |row: &Row| {
        let reduce = twin(row, "reduce").filter(|_| row.key.benchmark == "allreduce")?;
        let [reduce, bcast] =
            [reduce, broadcasts.get(&peer(&row.key, "bcast"))?].map(Time::until_all_are_done);
        Some((reduce?.then(bcast?), "reduce and then bcast".into()))
    };
    let mut found = Vec::new();
    for mut series in grouped(measured(), |row| row.key.without_size()) {
        series.sort_by_key(|row| row.key.size);
        for alternative in [&plain_form as &dyn Fn(&Row) -> Option<(Time, String)>, &two_steps] {
            let beaten = |&row| alternative(row).and_then(|(time, name)| contradiction(row, time, name));
            found.extend(worst(series.iter().filter_map(beaten)));
        }
        found.extend(worst(beaten_by_larger(&series)));
    }
    found.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    found
}

fn worst<'a>(all: impl Iterator<Item = Contradiction<'a>>) -> Option<Contradiction<'a>> {
    all.max_by(|a, b| a.factor.total_cmp(&b.factor))
}

/// `series` is in order of size.
fn beaten_by_larger<'a>(series: &[&'a Row]) -> impl Iterator<Item = Contradiction<'a>> {
    let mut quickest: Option<(Time, u64)> = None;
    series.iter().rev().filter_map(move |&row| {
        let (own, larger) = ((Time::of(row)?, row.key.size?), quickest);
        quickest = larger.filter(|(time, _)| time.high < own.0.high).or(Some(own));
        larger.and_then(|(time, size)| contradiction(row, time, format!("at {} bytes", bytes(size))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RankSpread;

    fn row(benchmark: &str, size: u64, time: f64) -> Row {
        Row {
            key: Key { benchmark: benchmark.into(), size: Some(size), ..Key::default() },
            mean: Some(time),
            ci95: Some([time * 0.9, time * 1.1]),
            ci95_basis: Some(Basis::Launches),
            launches: vec![time],
            ..Row::default()
        }
    }

    fn found(rows: &[Row]) -> Vec<String> {
        among(rows)
            .iter()
            .map(|it| format!("{} {:.1} {}", it.row.key.benchmark, it.factor, it.alternative))
            .collect()
    }

    #[test]
    fn each_kind_is_named_once_it_passes_the_noise() {
        let persistent = |time| found(&[row("bcast", 8, 1.0), row("bcast_persistent", 8, time)]);
        assert_eq!(
            [persistent(2.0), persistent(1.3)],
            [vec!["bcast_persistent 2.0 the plain bcast"], vec![]]
        );

        let sizes =
            |time| found(&[row("latency", 8, time), row("latency", 16, 5.0), row("latency", 2048, 1.0)]);
        assert_eq!(sizes(9.0), ["latency 9.0 at 2K bytes"]);
        assert!(found(&[row("latency", 8, 1.3), row("latency", 16, 1.0)]).is_empty());
    }

    #[test]
    fn a_rooted_call_counts_until_its_slowest_rank_is_done() {
        let mut rows = [row("allreduce", 8, 6.0), row("reduce", 8, 1.0), row("bcast", 8, 1.0)];
        assert_eq!(found(&rows), ["allreduce 3.0 reduce and then bcast"]);
        rows[1].ranks = Some(RankSpread { fastest: 0.1, slowest: 4.0, slowest_rank: 0 });
        assert!(found(&rows).is_empty());
    }

    #[test]
    fn a_bandwidth_that_grows_with_the_size_is_no_contradiction() {
        let stream = |bandwidth| {
            let mut rows = [row("bw", 8, 10.0), row("bw", 16, bandwidth)];
            rows.iter_mut().for_each(|row| row.key.unit = Unit::MegabytesPerSecond);
            found(&rows)
        };
        assert_eq!([stream(20.0), stream(80.0)], [vec![], vec!["bw 4.0 at 16 bytes"]]);
    }
}
