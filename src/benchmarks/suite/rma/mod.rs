//! One-sided benchmarks beyond OMB's.

mod counter;
mod passive;
mod shared_memory;

use super::one_sided;
use crate::benchmarks::benchmark::Benchmark;

pub fn benchmarks() -> Vec<Benchmark> {
    let singles = [one_sided::both_way_get("get_bibw"), counter::benchmark(), shared_memory::benchmark()];
    passive::benchmarks()
        .into_iter()
        .chain(singles)
        .map(|benchmark| Benchmark { folder: "rma", ..benchmark })
        .collect()
}
