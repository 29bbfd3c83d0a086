//! MPICH and its derivatives. A selection file replaces the library's whole decision tree, so ours is that tree,
//! read from the library's own file, with the rules grafted on.

use std::path::Path;

use serde::de::IgnoredAny;

use super::vendor::{Algorithm, Rule, Settings, Steps, Vendor, by_ranks_and_size, environment};
use crate::error::{Error, Result};
use crate::launch::Environment;
use crate::mpi::tool::Control;

/// A condition that sends a call to the default, and the one for all other calls. A forced algorithm falls
/// back by itself where it does not apply, but one in a selection file does not.
type Guard = [&'static str; 2];
const USERS_OP: Guard = ["is_op_built_in=no", "is_op_built_in=yes"];
const FEW_ELEMENTS: Guard = ["count<pow2", "count=any"];
const ORDERED_OP: Guard = ["is_commutative=no", "is_commutative=yes"];
const IN_PLACE: Guard = ["is_sendbuf_inplace=yes", "is_sendbuf_inplace=no"];

/// Each collective that the tree can tell sizes of: its name for the size, whether that counts all ranks' bytes,
/// and its guards.
const COLLECTIVES: [(&str, &str, bool, &[Guard]); 7] = [
    ("allgather", "total_msg_size", true, &[]),
    ("allreduce", "avg_msg_size", false, &[USERS_OP, FEW_ELEMENTS]),
    ("alltoall", "avg_msg_size", false, &[IN_PLACE]),
    ("bcast", "avg_msg_size", false, &[]),
    ("reduce", "avg_msg_size", false, &[USERS_OP, FEW_ELEMENTS]),
    ("reduce_scatter", "total_msg_size", false, &[ORDERED_OP]),
    ("reduce_scatter_block", "total_msg_size", false, &[ORDERED_OP]),
];
/// What a forced algorithm gets, so that a rule runs what was raced. Each reads those that it knows.
const PARAMETERS: &str =
    r#"{"k=2":{},"tree_type=0":{},"chunk_size=0":{},"buffer_per_child=0":{},"single_phase_recv=0":{}}"#;

pub struct Mpich {
    controls: Vec<Control>,
    tree: String,
    /// The leaves that the library knows, such as `algorithm=MPIR_Bcast_intra_binomial`.
    leaves: Vec<String>,
}

pub fn offers_choices(control: &Control) -> bool {
    control.name.starts_with("MPIR_CVAR_") && control.name.ends_with("_INTRA_ALGORITHM")
}

fn variable(collective: &str) -> String {
    format!("MPIR_CVAR_{}_INTRA_ALGORITHM", collective.to_uppercase())
}

impl Mpich {
    pub fn new(controls: Vec<Control>, library_file: Option<&Path>) -> Result<Self> {
        let bytes = library_file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        let strings = || bytes.split(|&byte| byte == 0).filter_map(|string| str::from_utf8(string).ok());
        let is_tree =
            |text: &&str| text.starts_with("{\"collective=") && text.contains("\"algorithm=MPIR_Bcast_intra");
        let tree = strings().find(is_tree).ok_or_else(|| {
            Error::lacking("its file does not show its default choices, which a selection file must repeat")
        })?;
        let leaves =
            strings().filter(|text| text.starts_with("algorithm=MPIR_")).map(str::to_owned).collect();
        Ok(Self { controls, tree: tree.into(), leaves })
    }

    /// Each algorithm that a selection file can name, with its leaf.
    fn leaves_of<'a>(&'a self, collective: &str) -> impl Iterator<Item = (&'a str, &'a String)> {
        let start = format!("algorithm=mpir_{collective}_");
        self.leaves.iter().filter_map(move |leaf| {
            let rest = leaf.get(start.len()..).filter(|_| leaf.to_lowercase().starts_with(&start))?;
            Some((rest.strip_prefix("intra_").or(rest.strip_prefix("allcomm_"))?, leaf))
        })
    }
}

/// Replaces a collective's subtree for intracommunicators by what `graft` makes of it.
fn regrow(tree: &mut String, collective: &str, graft: impl FnOnce(&str) -> String) -> Option<()> {
    const INTRA: &str = "\"comm_type=intra\":";
    let branch = tree.find(&format!("\"collective={collective}\""))?;
    let start = branch + tree[branch..].find(INTRA)? + INTRA.len();
    let mut values = serde_json::Deserializer::from_str(&tree[start..]).into_iter::<IgnoredAny>();
    let end = values.next()?.ok().map(|_| start + values.byte_offset())?;
    let grown = graft(&tree[start..end]);
    tree.replace_range(start..end, &grown);
    Some(())
}

/// The library takes the first branch that holds, and reads its bound as an int.
fn branches<T>(measure: &str, steps: &Steps<T>, default: &str, subtree: impl Fn(&T) -> String) -> String {
    let bounds = Vec::from_iter(steps.keys().skip(1).filter(|&&bound| bound <= i32::MAX as u64));
    let branch = |(bound, choice): (&u64, &Option<T>)| {
        format!("\"{measure}<{bound}\":{},\n", choice.as_ref().map_or(default.into(), &subtree))
    };
    let bounded = String::from_iter(bounds.into_iter().zip(steps.values()).map(branch));
    format!("{{{bounded}\"{measure}=any\":{default}}}")
}

impl Vendor for Mpich {
    /// Some releases run the lines of a description together, so only the end of a name shows there.
    fn algorithms(&self, collective: &str) -> Vec<Algorithm> {
        let has_rules = COLLECTIVES.iter().any(|(name, ..)| *name == collective);
        let control =
            self.controls.iter().filter(|control| has_rules && control.name == variable(collective));
        let entries =
            Vec::from_iter(control.flat_map(|control| control.description.split(" - ")).map(str::trim));
        // A rule for `smp` would also reach communicators that have no hierarchy of hosts, on which it aborts.
        let names = self.leaves_of(collective).map(|(name, _)| name).filter(|&name| name != "smp");
        let offered = names.filter(|name| entries.iter().any(|entry| entry.ends_with(name)));
        offered.map(|name| Algorithm { name: name.into(), value: name.into() }).collect()
    }

    fn force(&self, collective: &str, algorithm: &Algorithm) -> Environment {
        environment([(variable(collective), &algorithm.value)])
    }

    fn settings(&self, rules: &[Rule], path: &str) -> Settings {
        let mut tree = self.tree.clone();
        for (name, measure, counts_all_ranks, guards) in COLLECTIVES {
            let by_ranks = by_ranks_and_size(rules, name, counts_all_ranks);
            let guarded = |algorithm: &Algorithm, default: &str| {
                let leaf = self.leaves_of(name).find(|(name, _)| *name == algorithm.value);
                let leaf = leaf.map_or(default.into(), |(_, leaf)| format!("{{\"{leaf}\":{PARAMETERS}}}"));
                guards
                    .iter()
                    .fold(leaf, |inner, [unfit, fit]| format!("{{\"{unfit}\":{default},\"{fit}\":{inner}}}"))
            };
            let graft = |default: &str| {
                let by_size =
                    |steps: &Steps<&Algorithm>| branches(measure, steps, default, |it| guarded(it, default));
                branches("comm_size", &by_ranks, default, by_size)
            };
            if by_ranks.len() > 1 {
                regrow(&mut tree, name, graft);
            }
        }
        let environment = environment([("MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE".into(), path)]);
        Settings { environment, file: Some(tree + "\n") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn library() -> Mpich {
        let description =
            "auto - Internal choice)binomial  - Force a treenb - Force nonblockingsmp - By hosts".into();
        let leaves = [
            "Bcast_intra_binomial",
            "Bcast_allcomm_nb",
            "Bcast_intra_hidden",
            "Bcast_intra_smp",
            "Bcast_inter_nb",
        ];
        Mpich {
            controls: vec![Control { name: variable("bcast"), description, ..Control::default() }],
            tree: r#"{"collective=bcast":{"comm_type=intra":{"old":{}},"comm_type=inter":{}}}"#.into(),
            leaves: leaves.map(|leaf| format!("algorithm=MPIR_{leaf}")).into(),
        }
    }

    #[test]
    fn an_algorithm_is_offered_if_the_description_and_the_tree_both_know_it() {
        assert_eq!(
            Vec::from_iter(library().algorithms("bcast").into_iter().map(|it| it.name)),
            ["binomial", "nb"]
        );
    }

    #[test]
    fn every_other_size_and_rank_count_keeps_the_old_subtree() {
        let file = library().settings(&[Rule::example("bcast", 6, 8..=15, "nb")], "").file.unwrap();
        let expected = r#"{"collective=bcast":{"comm_type=intra":{"comm_size<6":OLD,"comm_size<7":{"avg_msg_size<8":OLD,
            "avg_msg_size<16":{"algorithm=MPIR_Bcast_allcomm_nb":NEW},"avg_msg_size=any":OLD},"comm_size=any":OLD},
            "comm_type=inter":{}}}"#;
        let expected = expected.replace("OLD", r#"{"old":{}}"#).replace("NEW", PARAMETERS);
        assert_eq!(file.replace('\n', ""), expected.replace(['\n', ' '], ""));
    }
}
