//! Open MPI's `tuned` component, and its file of dynamic rules.

use super::vendor::{Algorithm, Rule, Settings, Vendor, by_ranks_and_size, environment};
use crate::launch::Environment;
use crate::mpi::tool::Control;

/// Each collective's number in the file, and whether its size there is that for all ranks together. The others
/// are left out, since releases count their sizes differently or not at all (open-mpi/ompi#7672).
const COLLECTIVES: [(&str, u8, bool); 8] = [
    ("allgather", 0, true),
    ("allreduce", 2, false),
    ("alltoall", 3, true),
    ("barrier", 6, false),
    ("bcast", 7, false),
    ("reduce", 11, false),
    ("reduce_scatter", 12, false),
    ("reduce_scatter_block", 13, false),
];
const DYNAMIC_RULES: &str = "OMPI_MCA_coll_tuned_use_dynamic_rules";
/// What a forced algorithm gets, so that a rule runs what was raced.
const FAN_OUT_AND_SEGMENT: &str = "4 0";

pub struct OpenMpi(pub Vec<Control>);

pub fn offers_choices(control: &Control) -> bool {
    control.name.starts_with("coll_tuned_") && control.name.ends_with("_algorithm")
}

fn variable(collective: &str) -> String {
    format!("coll_tuned_{collective}_algorithm")
}

impl Vendor for OpenMpi {
    fn algorithms(&self, collective: &str) -> Vec<Algorithm> {
        let has_rules = COLLECTIVES.iter().any(|(name, ..)| *name == collective);
        let control = self.0.iter().filter(|control| has_rules && control.name == variable(collective));
        let choices = control.flat_map(|control| &control.choices).filter(|(value, _)| *value != 0);
        choices.map(|(value, name)| Algorithm { name: name.clone(), value: value.to_string() }).collect()
    }

    fn force(&self, collective: &str, algorithm: &Algorithm) -> Environment {
        environment([
            (DYNAMIC_RULES.into(), "1"),
            (format!("OMPI_MCA_{}", variable(collective)), &algorithm.value),
        ])
    }

    fn settings(&self, rules: &[Rule], path: &str) -> Settings {
        let ruled = COLLECTIVES.iter().filter(|(name, ..)| rules.iter().any(|rule| rule.collective == *name));
        let mut lines = vec![format!("{} # collectives", ruled.clone().count())];
        for &(name, number, counts_all_ranks) in ruled {
            let by_ranks = by_ranks_and_size(rules, name, counts_all_ranks);
            lines.extend([format!("{number} # {name}"), format!("{} # rank counts", by_ranks.len())]);
            for (ranks, by_size) in by_ranks {
                let by_size = by_size.unwrap_or([(0, None)].into());
                lines.extend([
                    format!("  {} # ranks or more", ranks.max(1)),
                    format!("  {} # sizes", by_size.len()),
                ]);
                lines.extend(by_size.iter().map(|(size, choice)| match choice {
                    Some(Algorithm { name, value }) => {
                        format!("    {size} {value} {FAN_OUT_AND_SEGMENT} # {name}")
                    }
                    None => format!("    {size} 0 0 0 # default"),
                }));
            }
        }
        let file = "OMPI_MCA_coll_tuned_dynamic_rules_filename".into();
        let environment = environment([(DYNAMIC_RULES.into(), "1"), (file, path)]);
        Settings { environment, file: Some(lines.join("\n") + "\n") }
    }

    fn caveat(&self) -> Option<&'static str> {
        Some(
            "Open MPI's rules cannot tell operations apart. Do not use those for reductions in a program whose own operation is not commutative.",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_returns_after_each_size_and_rank_count() {
        let rules = [Rule::example("alltoall", 6, 8..=15, "2"), Rule::example("alltoall", 6, 64..=64, "3")];
        let file = OpenMpi(Vec::new()).settings(&rules, "").file.unwrap();
        let numbers = Vec::from_iter(file.lines().filter_map(|line| Some(line.split_once('#')?.0.trim())));
        let at_six = "6,5,0 0 0 0,48 2 4 0,91 0 0 0,384 3 4 0,385 0 0 0";
        assert_eq!(numbers.join(","), format!("1,3,3,1,1,0 0 0 0,{at_six},7,1,0 0 0 0"));
    }
}
