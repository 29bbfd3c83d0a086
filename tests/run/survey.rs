//! One traced run of each benchmark under its `osu_*` name, for several tests to look at.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::harness::{Job, Outcome, library};

/// The least that makes a benchmark run on two ranks.
pub fn arguments(name: &str) -> String {
    let extra = match name {
        _ if name.contains("neighbor") => "-N graph:ring",
        _ if name.contains("bw") => "-W 2",
        _ => "",
    };
    format!("-m 8:8 -i 3 -x 1 {extra}")
}

pub fn observe(job: Job) -> Outcome {
    job.shim("trace").hosts("abcd").file("ring", "0, 1\n1, 0\n").file("blocks", "0, 2\n4, 1\n").run()
}

pub static SURVEY: LazyLock<BTreeMap<&str, Outcome>> = LazyLock::new(|| {
    let names = library::report().benchmarks.keys().filter(|name| library::enables(name));
    names.map(|name| (name.as_str(), observe(Job::osu(2, &format!("{name} {}", arguments(name)))))).collect()
});
