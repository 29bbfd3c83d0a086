//! The ranks that a launch is to have, and the hosts that they are to lie on.

use std::collections::BTreeMap;

use mpimark_results::Run;

use crate::error::{Error, Result};

pub const MOST_RANKS: usize = 1 << 20;
pub const MOST_HOSTS: usize = 100_000;
/// In one command.
pub const MOST_PLACEMENTS: usize = 64;

/// Variables to set, or with `None` to unset.
pub type Environment = BTreeMap<String, Option<String>>;

/// What is `None` or empty is left to the launcher.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub ranks: Option<usize>,
    /// The number of hosts. It comes with `per_node`.
    pub nodes: Option<usize>,
    /// With it, the launcher's own counts no longer apply.
    pub per_node: Option<usize>,
    /// These hosts, in place of the launcher's own list. They come with `per_node`.
    pub hosts: Vec<String>,
    /// Nobody asked for these ranks, so a launcher may start others.
    pub is_fallback: bool,
    /// For every rank, and for the launcher.
    pub environment: Environment,
}

impl Placement {
    pub(super) fn of_ranks(ranks: usize) -> Self {
        Self { ranks: Some(ranks), ..Self::default() }
    }

    pub(super) fn spread(nodes: Option<usize>, per_node: usize) -> Self {
        let ranks = nodes.map(|nodes| nodes.saturating_mul(per_node));
        Self { ranks, nodes, per_node: Some(per_node), ..Self::default() }
    }

    pub(super) fn on(hosts: Vec<String>, per_node: usize) -> Self {
        let spread = Self::spread(Some(hosts.len()), per_node);
        Self { hosts, ..spread }
    }

    /// From the values of `-n`, `--nodes` and `--per-node`. Any two of them settle the third.
    pub(super) fn from_counts(
        ranks: Option<usize>,
        nodes: Option<usize>,
        per_node: Option<usize>,
    ) -> Result<Self> {
        let placement = match (ranks, nodes, per_node) {
            (Some(ranks), None, None) => Self::of_ranks(ranks),
            (Some(ranks), Some(nodes), None) => Self::spread(Some(nodes), ranks / nodes),
            (Some(ranks), None, Some(per_node)) => Self::spread(Some(ranks / per_node), per_node),
            (_, nodes, per_node) => Self::spread(nodes, per_node.unwrap_or(1)),
        };
        if let Some(ranks) = ranks.filter(|_| placement.ranks != ranks) {
            let counts = [(nodes, "hosts"), (per_node, "on each host")];
            let counts = counts.into_iter().filter_map(|(count, what)| Some(format!("{} {what}", count?)));
            let counts = Vec::from_iter(counts).join(" with ");
            return Err(Error::usage(format!("{ranks} ranks cannot be spread evenly as {counts}")));
        }
        match placement.ranks {
            Some(ranks) if ranks > MOST_RANKS => {
                Err(Error::usage(format!("{ranks} ranks are past the limit of {MOST_RANKS}")))
            }
            _ => Ok(placement),
        }
    }

    /// Fails unless the ranks lie as asked. Short of hosts, some launchers go round their list again.
    pub(super) fn verify(&self, run: &Run) -> Result<()> {
        let (ranks, hosts) = (run.ranks, run.setup().hosts);
        let odd_host = |per_node| {
            let (host, count) = hosts.iter().find(|&(_, &count)| count != per_node)?;
            Some(format!("put {count} of the ranks on {host}, not {per_node}"))
        };
        let deviation = match (self.ranks, self.nodes) {
            (Some(asked), _) if asked != ranks && !self.is_fallback => {
                Some(format!("started {ranks} of the ranks, not {asked}"))
            }
            (_, Some(asked)) if asked != hosts.len() => {
                Some(format!("used {} of the hosts, not {asked}", hosts.len()))
            }
            _ => self.per_node.and_then(odd_host),
        };
        let advice = "give it an allocation or a host list that fits, or its own flags with --launcher";
        deviation.map_or(Ok(()), |what| Err(Error::launcher(format!("the launcher {what}; {advice}"))))
    }
}

#[cfg(test)]
mod tests {
    use mpimark_results::Rank;

    use super::*;

    #[test]
    fn two_counts_settle_the_third_or_are_refused() {
        let settled = |counts: [usize; 3]| {
            let [ranks, nodes, per_node] = counts.map(|count| (count > 0).then_some(count));
            let placement = Placement::from_counts(ranks, nodes, per_node).ok()?;
            Some([placement.ranks, placement.nodes, placement.per_node].map(Option::unwrap_or_default))
        };
        for counts in [[8, 2, 0], [8, 0, 4], [0, 2, 4], [8, 2, 4]] {
            assert_eq!(settled(counts), Some([8, 2, 4]));
        }
        assert_eq!(
            [[3, 0, 0], [0, 3, 0], [0, 0, 3]].map(settled),
            [[3, 0, 0], [3, 3, 1], [0, 0, 3]].map(Some)
        );
        for counts in [[3, 2, 0], [2, 4, 0], [3, 0, 2], [2, 0, 4], [8, 2, 2], [0, MOST_HOSTS, 11]] {
            assert_eq!(settled(counts), None, "{counts:?}");
        }
    }

    #[test]
    fn only_ranks_that_lie_as_asked_pass() {
        let passes = |hosts: &str| {
            let binding = hosts.chars().map(|host| Rank { host: host.into(), ..Rank::default() }).collect();
            let run = Run { ranks: hosts.len(), binding, ..Run::default() };
            Placement::spread(Some(2), 2).verify(&run).is_ok()
        };
        assert!(["aabb", "abab"].into_iter().all(passes));
        assert!(!["aaaa", "aaab", "abcd", "ab", "aabbcc"].into_iter().any(passes));
    }
}
