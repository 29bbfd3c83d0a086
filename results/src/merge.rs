//! One row from the same row of several launches.

use std::collections::HashMap;

use crate::stats;
use crate::{Basis, Key, Row, Status};

/// What each launch gave for each row, in the order in which the rows first appeared.
#[derive(Default)]
pub struct Launches {
    rows: Vec<Vec<Row>>,
    places: HashMap<Key, usize>,
}

impl Launches {
    /// Gives the place of the row, which is a new one unless an earlier launch had it too.
    pub fn add(&mut self, row: Row) -> usize {
        let place = *self.places.entry(row.key.clone()).or_insert(self.rows.len());
        self.rows.resize_with(self.places.len(), Vec::new);
        self.rows[place].push(row);
        place
    }

    pub fn merged_at(&self, place: usize) -> Row {
        merge(&self.rows[place])
    }

    pub fn merged(&self) -> Vec<Row> {
        self.rows.iter().map(|launches| merge(launches)).collect()
    }
}

/// Launches are the independent samples. Too few of them for a 95% interval give the span of their own
/// intervals instead, and say so. A failure in any launch stands for all.
fn merge(launches: &[Row]) -> Row {
    let mut by_median: Vec<&Row> = launches.iter().filter(|row| row.status == Status::Ok).collect();
    by_median.sort_by(|a, b| a.median.unwrap_or(0.0).total_cmp(&b.median.unwrap_or(0.0)));
    let failed = launches.iter().find(|row| row.status == Status::Failed);
    let typical = match (failed, by_median.get(by_median.len() / 2)) {
        (None, Some(&typical)) if by_median.len() > 1 => typical,
        (failed, typical) => {
            return failed.or(typical.copied()).or(launches.first()).cloned().unwrap_or_default();
        }
    };

    let each =
        |pick: &dyn Fn(&Row) -> Option<f64>| -> Vec<f64> { launches.iter().filter_map(pick).collect() };
    let least = |values: Vec<f64>| values.into_iter().reduce(f64::min);
    let most = |values: Vec<f64>| values.into_iter().reduce(f64::max);
    let medians = each(&|row| row.median);
    let span = least(each(&|row| Some(row.ci95?[0]))).zip(most(each(&|row| Some(row.ci95?[1]))));
    let (ci95, ci95_basis) = match stats::median_interval(&medians) {
        Some(interval) => (Some(interval), Some(Basis::Launches)),
        None => (span.map(<[f64; 2]>::from), span.map(|_| Basis::Blocks)),
    };
    let percentile =
        |&percent: &u8| Some((percent, stats::median(&each(&|row| row.percentiles.get(&percent).copied()))?));
    Row {
        mean: stats::mean(&each(&|row| row.mean)),
        median: stats::median(&medians),
        ci95,
        ci95_basis,
        samples: launches.iter().map(|row| row.samples).sum(),
        min: least(each(&|row| row.min)),
        max: most(each(&|row| row.max)),
        percentiles: typical.percentiles.keys().filter_map(percentile).collect(),
        settled: launches.iter().filter_map(|row| row.settled).reduce(|a, b| a && b),
        iterations: launches.iter().filter_map(|row| row.iterations).reduce(|a, b| a + b),
        messages_per_second: stats::mean(&each(&|row| row.messages_per_second)),
        launches: medians,
        raw: launches.iter().flat_map(|row| row.raw.clone()).collect(),
        // Parts that must add up, such as those of an overlap, come from the middle launch.
        ..typical.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(median: f64) -> Row {
        let ci95 = Some([median - 0.5, median + 0.5]);
        Row { mean: Some(median + 1.0), median: Some(median), ci95, samples: 10, ..Row::default() }
    }

    #[test]
    fn the_interval_rests_on_launches_once_there_are_enough() {
        let launches = [4.0, 1.0, 9.0, 2.0, 3.0, 5.0].map(launch);
        let (few, enough) = (merge(&launches[..3]), merge(&launches));
        assert_eq!(
            (few.median, few.ci95, few.ci95_basis),
            (Some(4.0), Some([0.5, 9.5]), Some(Basis::Blocks))
        );
        assert_eq!((enough.ci95, enough.ci95_basis), (Some([1.0, 9.0]), Some(Basis::Launches)));
        assert_eq!((enough.median, enough.mean, enough.samples), (Some(3.5), Some(5.0), 60));
        assert_eq!(enough.launches, [4.0, 1.0, 9.0, 2.0, 3.0, 5.0]);
    }

    #[test]
    fn good_launches_do_not_outvote_a_failed_one() {
        let launches = [launch(1.0), launch(2.0).ended(Status::Failed, "wrong data"), launch(3.0)];
        assert_eq!(merge(&launches).status, Status::Failed);
    }
}
