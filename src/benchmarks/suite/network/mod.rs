//! What a network gives when many hosts use it at once: across its middle, and beside other hosts' traffic.

mod bisection;
mod load;
mod ring;
mod roles;
mod under_load;

use crate::benchmarks::benchmark::Benchmark;

pub fn benchmarks() -> Vec<Benchmark> {
    let all = [bisection::benchmark()].into_iter().chain(under_load::benchmarks());
    all.map(|benchmark| Benchmark { folder: "network", ..benchmark }).collect()
}
