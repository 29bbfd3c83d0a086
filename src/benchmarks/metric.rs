//! From the seconds that an iteration takes to the numbers in a row.

use mpimark_results::{Basis, RankSpread, Row, stats};

use super::settings::Settings;
use crate::measure::Timing;

/// Given in every result besides those that were asked for.
const STANDARD_PERCENTILES: [u8; 3] = [50, 90, 99];

#[derive(Clone, Copy)]
pub enum Metric {
    /// An iteration is this many operations in a row.
    Latency { operations: usize },
    /// An iteration moves this many messages, over all ranks.
    Bandwidth { messages: usize, bytes_each: usize },
}

impl Metric {
    pub fn value(self, seconds: f64) -> f64 {
        match self {
            Self::Latency { operations } => seconds * 1e6 / operations as f64,
            Self::Bandwidth { bytes_each, .. } => self.rate(seconds).unwrap_or(0.0) * bytes_each as f64 / 1e6,
        }
    }

    /// Messages a second. An iteration too short for the clock counts as one nanosecond.
    fn rate(self, seconds: f64) -> Option<f64> {
        match self {
            Self::Latency { .. } => None,
            Self::Bandwidth { messages, .. } => Some(messages as f64 / seconds.max(1e-9)),
        }
    }

    /// The values of two times, the lower first.
    fn range(self, seconds: [f64; 2]) -> [f64; 2] {
        let [a, b] = seconds.map(|seconds| self.value(seconds));
        [a.min(b), a.max(b)]
    }

    pub fn fill(self, row: Row, timing: &Timing, settings: &Settings) -> Row {
        let sorted = stats::sorted(&timing.samples);
        let extremes = sorted.first().zip(sorted.last()).map(|(&first, &last)| self.range([first, last]));
        let median = stats::median(&sorted).map(|seconds| self.value(seconds));
        let ci95 = stats::series_interval(&timing.samples).map(|interval| self.range(interval));
        let percentile = |&percent: &u8| Some((percent, self.value(stats::percentile(&sorted, percent)?)));
        let (slowest_rank, slowest) = timing.slowest();
        let raw = || timing.samples.iter().map(|&seconds| self.value(seconds)).collect();
        Row {
            mean: Some(self.value(timing.mean())),
            median,
            ci95,
            ci95_basis: ci95.map(|_| Basis::Blocks),
            samples: timing.samples.len() as u64,
            min: extremes.map(|[min, _]| min),
            max: extremes.map(|[_, max]| max),
            percentiles: STANDARD_PERCENTILES
                .iter()
                .chain(&settings.percentiles)
                .filter_map(percentile)
                .collect(),
            settled: timing.settled,
            iterations: Some(timing.iterations),
            batch: Some(timing.batch),
            messages_per_second: self.rate(timing.mean()),
            ranks: matches!(self, Self::Latency { .. }).then(|| RankSpread {
                fastest: self.value(timing.fastest()),
                slowest: self.value(slowest),
                slowest_rank,
            }),
            launches: median.into_iter().collect(),
            raw: settings.keep_samples.then(raw).into_iter().collect(),
            ..row
        }
    }
}
