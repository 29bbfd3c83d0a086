//! The one result type. Every writer reads it, and it is the stored JSON format.

mod checks;
mod merge;
mod row;
mod run;
mod series;

pub use checks::{CheckResult, CheckResults, Observation, Verdict};
pub use merge::Launches;
pub use row::{Basis, Overlap, RankSpread, Row, SlowestPair, Status, Unit};
pub use run::{Library, Rank, Run};
use serde::{Deserialize, Serialize};
pub use series::by_series;

pub const SCHEMA: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub schema: u64,
    pub run: Run,
    pub results: Vec<Row>,
}

impl Results {
    pub fn new(run: Run) -> Self {
        Self { schema: SCHEMA, run, results: Vec::new() }
    }
}
