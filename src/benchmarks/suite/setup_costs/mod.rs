//! What it costs to make the objects that later calls use.

mod objects;
mod persistent;

use crate::benchmarks::benchmark::Benchmark;

pub fn benchmarks() -> Vec<Benchmark> {
    objects::benchmarks()
        .chain(persistent::benchmarks())
        .map(|benchmark| Benchmark { folder: "setup", ..benchmark })
        .collect()
}
