//! What the flags of the benchmarks set, and what they are for.

use crate::benchmarks::{Benchmark, Method, Settings};
use crate::output::{Columns, Destination, Graphs};

pub struct Options {
    pub settings: Settings,
    pub columns: Columns,
    pub destination: Destination,
    pub graphs: Graphs,
    pub warnings: Vec<String>,
}

/// One benchmark, or with `None` a selection of any.
#[derive(Clone, Copy)]
pub struct Subject {
    pub benchmark: Option<&'static Benchmark>,
    pub method: Method,
}

impl Subject {
    /// The settings when no flag is given.
    pub fn defaults(self) -> Settings {
        let single = Settings { method: self.method, ..Settings::default() };
        // A whole survey has some two thousand rows.
        if self.benchmark.is_some() { single } else { Settings { budget: 0.01, precision: 0.02, ..single } }
    }
}
