//! Warnings about repeats that were pooled because their keys are equal, and may yet be different runs.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::contrast::{listed, shortened};
use crate::write::{counted, figure};
use crate::{Results, Row, Run, stats};

/// Repeats that lie this far apart are more likely two different runs than one noisy one.
const SUSPICIOUS_RATIO: f64 = 10.0;

/// At most one warning a benchmark.
pub fn far_apart(rows: &[Row], advice: &str, warn: &mut dyn FnMut(String)) {
    let mut doubted = HashSet::new();
    for Row { key, launches, .. } in rows {
        if let [least, .., most] = stats::sorted(launches)[..]
            && least > 0.0
            && most >= SUSPICIOUS_RATIO * least
            && doubted.insert(&key.benchmark)
        {
            let ([least, most], unit) = ([least, most].map(figure), key.unit.name());
            warn(format!(
                "the repeats of {} lie tenfold apart or more ({least} to {most} {unit}); if they are different \
                 runs, {advice}",
                key.name()
            ));
        }
    }
}

/// Names the first difference in method, and the first in binding, between runs that have a row in common.
pub fn unlike(runs: &[Results], sharing: &BTreeSet<[usize; 2]>, warn: &mut dyn FnMut(String)) {
    let methods = Vec::from_iter(runs.iter().map(|results| &results.run.method));
    let bindings = Vec::from_iter(runs.iter().map(|results| binding(&results.run)));
    let mut report = |aspect: &str, [first, second]: [usize; 2], values: Vec<String>| {
        warn(format!(
            "runs that are pooled differ in {aspect}: {} (run {}), {} (run {}); keep them in separate files",
            values[0],
            first + 1,
            values[1],
            second + 1
        ));
    };
    if let Some(&pair) = sharing.iter().find(|&&[a, b]| methods[a] != methods[b]) {
        report("method", pair, shortened(pair.map(|run| methods[run].clone()).into()));
    }
    if let Some(&pair) = sharing.iter().find(|&&[a, b]| bindings[a] != bindings[b]) {
        report("binding", pair, listed(pair.map(|run| bindings[run].clone()).into(), "; "));
    }
}

/// How many cpus each rank has and how it shares them, but not which: a scheduler gives others at each launch.
fn binding(run: &Run) -> Vec<String> {
    let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
    for rank in &run.binding {
        let users = users.entry(&rank.host).or_default();
        for cpu in cpus(&rank.cpus) {
            users.resize(users.len().max(cpu + 1), 0);
            users[cpu] += 1;
        }
    }
    let described = run.binding.iter().enumerate().map(|(index, rank)| {
        let host = &users[&*rank.host];
        let users = Vec::from_iter(cpus(&rank.cpus).map(|cpu| host[cpu]));
        let own = format!("rank {index} on {}", counted(users.len(), "cpu"));
        match (users.iter().filter(|&&ranks| ranks > 1).count(), users.iter().max()) {
            (shared @ 1.., Some(most)) => format!("{own}, {shared} shared by {most} ranks"),
            _ => own,
        }
    });
    described.collect()
}

/// Those of a list such as `0-3,8`.
fn cpus(list: &str) -> impl Iterator<Item = usize> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse::<u16>().ok()?..=last.parse().ok()?)
    };
    list.split(',').filter_map(range).flatten().map(usize::from)
}
