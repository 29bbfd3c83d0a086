//! One traced run of each benchmark under its `osu_*` name, for several tests to look at.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::harness::{Job, Outcome, library};

/// The least that makes a benchmark run on its fewest ranks.
pub fn arguments(name: &str) -> String {
    let extra = match name {
        _ if name.contains("neighbor") => "-N graph:ring",
        _ if name.starts_with("match_") => "--queue 2",
        _ if name.starts_with("file_") => "--interleave 4",
        "partitioned_bw" => "",
        _ if name.contains("bw") || name.starts_with("rate_") => "-W 2",
        _ => "",
    };
    format!("-m 8:8 -i 3 -x 1 {extra}")
}

pub fn observe(job: Job) -> Outcome {
    job.shim("trace").hosts("abcd").file("ring", "0, 1\n1, 0\n").file("blocks", "0, 2\n4, 1\n").run()
}

/// On two ranks, or on four if it refuses so few.
pub fn on_fewest_ranks(name: &str, flags: &str) -> Outcome {
    let command = format!("{name} {} {flags}", arguments(name));
    match observe(Job::osu(2, &command)) {
        refused if refused.stderr.contains(" at least ") => observe(Job::osu(4, &command).shim("take_turns")),
        outcome => outcome,
    }
}

pub static SURVEY: LazyLock<BTreeMap<&str, Outcome>> = LazyLock::new(|| {
    let names = library::report().benchmarks.keys().filter(|name| library::enables(name));
    names.map(|name| (name.as_str(), on_fewest_ranks(name, ""))).collect()
});
