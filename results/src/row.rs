//! One benchmark at one message size.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Key, stats};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Ok,
    Failed,
    Skipped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    #[serde(rename = "us")]
    Microseconds,
    /// A megabyte is 1e6 bytes.
    #[serde(rename = "MB/s")]
    MegabytesPerSecond,
}

/// What an interval treats as independent samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Launches,
    /// Consecutive blocks of iterations. Such an interval says nothing of the next launch.
    Blocks,
}

/// Values are in `unit`. A row that was skipped, or whose run broke off, has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub key: Key,
    /// The folder of OMB's tree, such as `pt2pt/persistent`. It groups the report's page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    pub mean: Option<f64>,
    pub median: Option<f64>,
    pub ci95: Option<[f64; 2]>,
    /// How many samples were taken, in all launches.
    pub samples: u64,
    #[serde(default)]
    pub status: Status,
    /// Why it failed or was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The bytes that a message carries, where they differ from `size` or a derived datatype is used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transmitted: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// By percent. For a bandwidth, that of the percentile's time.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "percentiles")]
    pub percentiles: BTreeMap<u8, f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ci95_basis: Option<Basis>,
    /// Whether sampling ended because the interval was narrow enough. Absent for a fixed count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settled: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub iterations: Option<u64>,
    /// Iterations in one sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<u64>,
    /// Whether the data was right, if it was checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validated: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages_per_second: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ranks: Option<RankSpread>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlap: Option<Overlap>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slowest_pair: Option<SlowestPair>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub congestion: Option<Congestion>,
    /// What a benchmark measures beside its own value, to set that against. In `unit`, but for counts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub beside: BTreeMap<String, f64>,
    /// PAPI's events and the library's variables, for one iteration on the average rank.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub counters: BTreeMap<String, f64>,
    /// What a reader must know to judge the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The median of each launch: the independent samples.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launches: Vec<f64>,
    /// Every sample in the order taken, one list a launch, on request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raw: Vec<Vec<f64>>,
}

/// The means of single ranks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RankSpread {
    pub fastest: f64,
    pub slowest: f64,
    pub slowest_rank: usize,
}

/// The parts of a nonblocking collective's time in microseconds, each averaged over the ranks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Overlap {
    pub post: f64,
    pub compute: f64,
    pub test: f64,
    pub wait: f64,
    /// The operation with no computation beside it, and its extremes over the ranks.
    pub pure: f64,
    pub pure_min: f64,
    pub pure_max: f64,
    pub percent: f64,
}

/// What other hosts' traffic does to a benchmark. The row's own values are those under that load.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Congestion {
    pub mean: Slowdown,
    /// Among the single iterations of all the measuring ranks.
    pub p99: Slowdown,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slowdown {
    pub alone: f64,
    pub loaded: f64,
    /// Of the times, so that above 1 is worse for a bandwidth too.
    pub ratio: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlowestPair {
    pub ranks: [usize; 2],
    pub hosts: [String; 2],
    /// The mean of that pair alone.
    pub mean: f64,
}

/// Serde hands the keys of a flattened row over as text.
fn percentiles<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<u8, f64>, D::Error> {
    let by_text = BTreeMap::<String, f64>::deserialize(deserializer)?;
    let percent =
        |text: &str| text.parse().map_err(|_| de::Error::custom(format!("{text:?} is no percentile")));
    by_text.into_iter().map(|(text, value)| Ok((percent(&text)?, value))).collect()
}

impl Row {
    /// The median of the launches, unless the row failed or was skipped.
    pub fn typical(&self) -> Option<f64> {
        stats::median(&self.launches).filter(|_| self.status == Status::Ok)
    }

    /// The same row with no result, and the reason.
    pub fn ended(self, status: Status, detail: impl ToString) -> Self {
        Self { status, detail: Some(detail.to_string()), ..self }
    }

    /// Half the interval's width, in percent of the median.
    pub fn spread_percent(&self) -> Option<f64> {
        let ([low, high], median) = (self.ci95?, self.median?);
        Some(if high == low { 0.0 } else { 50.0 * (high - low) / median })
    }
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Microseconds => "us",
            Self::MegabytesPerSecond => "MB/s",
        }
    }
}
