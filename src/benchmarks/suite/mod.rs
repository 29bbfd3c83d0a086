//! Every benchmark. A file here holds one topic: its descriptions, and the calls that they time.
//!
//! To add a topic, write its file, add it to [`TOPICS`], and give its benchmarks their symbols in features.toml.

pub mod collective;
mod computation;
mod crew;
mod files;
mod local;
mod messages;
mod network;
pub mod one_sided;
mod overlap;
mod patterns;
mod ping_pong;
mod rma;
mod setup_costs;
mod startup;
mod stream;
mod threaded;
mod watched;

use std::sync::LazyLock;

pub use messages::Slot;
pub use ping_pong::PingPong;

use super::benchmark::Benchmark;

/// In the order of `mpimark list`.
const TOPICS: &[fn() -> Vec<Benchmark>] = &[
    startup::benchmarks,
    ping_pong::benchmarks,
    threaded::benchmarks,
    stream::benchmarks,
    network::benchmarks,
    one_sided::benchmarks,
    collective::benchmarks,
    patterns::benchmarks,
    rma::benchmarks,
    setup_costs::benchmarks,
    local::benchmarks,
    files::benchmarks,
];

pub fn all() -> &'static [Benchmark] {
    static ALL: LazyLock<Vec<Benchmark>> =
        LazyLock::new(|| TOPICS.iter().flat_map(|topic| topic()).collect());
    &ALL
}

pub fn find(name: &str) -> Option<&'static Benchmark> {
    all().iter().find(|benchmark| benchmark.name == name)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_catalogue_and_the_suite_name_the_same_benchmarks() {
        let suite: BTreeSet<&String> = all().iter().map(|benchmark| &benchmark.name).collect();
        assert_eq!(suite.len(), all().len());
        assert_eq!(suite, crate::built::report().benchmarks.keys().collect());
    }
}
