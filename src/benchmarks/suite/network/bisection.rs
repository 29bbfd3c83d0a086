//! Bisection bandwidth: one half of the hosts streams to the other half and back, all at once.

use crate::benchmarks::benchmark::Benchmark;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::suite::stream::Stream;

pub fn benchmark() -> Benchmark {
    // Pairs that share a link finish at different times, and the mean of those would overstate what it carries.
    let stream = Stream { both_ways: true, persistent: false, barriers_before: 0, ends_in_barrier: true };
    Benchmark {
        timing_rule: "a window of messages each way between two halves of the hosts, and a barrier",
        ranks: Ranks::Halves,
        ..stream.describe("bisection_bw")
    }
}
