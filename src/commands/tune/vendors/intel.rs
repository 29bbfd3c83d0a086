//! Intel MPI's `I_MPI_ADJUST_*` variables, which take ranges of sizes and ranks.

use std::collections::BTreeMap;

use super::vendor::{Algorithm, Rule, Settings, Vendor, environment};
use crate::launch::Environment;
use crate::mpi::tool::Control;

/// Those whose size Intel counts as our benchmarks do.
const COLLECTIVES: [&str; 11] = [
    "allgather",
    "allreduce",
    "alltoall",
    "barrier",
    "bcast",
    "exscan",
    "gather",
    "reduce",
    "reduce_scatter",
    "scan",
    "scatter",
];

pub struct Intel(pub Vec<Control>);

pub fn offers_choices(control: &Control) -> bool {
    control.description.contains("I_MPI_ADJUST_") && last_preset(control).is_some()
}

/// From `range: 0-32` in the description. Preset 0 is the library's own choice.
fn last_preset(control: &Control) -> Option<u32> {
    control.description.split_once("range: 0-")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn variable(collective: &str) -> String {
    format!("I_MPI_ADJUST_{}", collective.to_uppercase())
}

impl Vendor for Intel {
    fn algorithms(&self, collective: &str) -> Vec<Algorithm> {
        let is_alias = |control: &&Control| {
            control.description.split_whitespace().any(|word| word == variable(collective))
        };
        let last =
            self.0.iter().find(is_alias).filter(|_| COLLECTIVES.contains(&collective)).and_then(last_preset);
        let preset = |number: u32| Algorithm { name: format!("preset {number}"), value: number.to_string() };
        (1..=last.unwrap_or(0)).map(preset).collect()
    }

    fn force(&self, collective: &str, algorithm: &Algorithm) -> Environment {
        environment([(variable(collective), &algorithm.value)])
    }

    fn settings(&self, rules: &[Rule], _path: &str) -> Settings {
        let mut ranges: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for Rule { collective, ranks, sizes, algorithm } in rules {
            let range = format!("{}:{}-{}@{ranks}-{ranks}", algorithm.value, sizes.start(), sizes.end());
            ranges.entry(variable(collective)).or_default().push(range);
        }
        let environment = ranges.into_iter().map(|(name, ranges)| (name, Some(ranges.join(";")))).collect();
        Settings { environment, file: None }
    }
}
