//! The point-to-point patterns of applications.

mod exchanges;
mod matching;
mod partitioned;
mod stencil;
mod thread_rate;

use super::ping_pong;
use crate::benchmarks::benchmark::Benchmark;

pub fn benchmarks() -> Vec<Benchmark> {
    let topics = [
        exchanges::benchmarks(),
        vec![ping_pong::from_any_source("latency_any_source")],
        stencil::benchmarks(),
        matching::benchmarks(),
        thread_rate::benchmarks(),
        partitioned::benchmarks(),
    ];
    topics.into_iter().flatten().map(|benchmark| Benchmark { folder: "patterns", ..benchmark }).collect()
}
