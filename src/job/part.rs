//! Which of a job's ranks do work that cannot use them all.

use std::collections::HashMap;

use mpimark_results::{Rank, Run};

use super::provenance::hosts_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    /// Rank 0 and the first rank on another host, or rank 1 if there is no other.
    Pair,
    /// All but the last of an odd number.
    Even,
    /// At most so many, on as many hosts as can be.
    Few(usize),
}

impl Part {
    /// Whether it is the whole of a job of this size. A lone rank has no parts.
    pub(super) fn is_whole(self, ranks: usize) -> bool {
        match self {
            Self::Whole => true,
            Self::Pair => ranks <= 2,
            Self::Even => ranks <= 2 || ranks.is_multiple_of(2),
            Self::Few(most) => ranks <= most,
        }
    }

    /// For each of these ranks, whether it takes part. Rank 0 always does.
    pub(super) fn members(self, ranks: &[Rank]) -> Vec<bool> {
        if let Self::Few(most) = self {
            return spread(ranks, most);
        }
        let partner = ranks.iter().position(|rank| rank.host != ranks[0].host).unwrap_or(1);
        let is_member = |rank| match self {
            _ if self.is_whole(ranks.len()) => true,
            Self::Pair => rank == 0 || rank == partner,
            _ => rank + 1 < ranks.len(),
        };
        (0..ranks.len()).map(is_member).collect()
    }

    /// The description that a job of only these ranks would have.
    pub fn of(self, run: &Run) -> Run {
        if self.is_whole(run.binding.len()) {
            return run.clone();
        }
        let members = run.binding.iter().zip(self.members(&run.binding)).filter(|(_, is_member)| *is_member);
        let binding: Vec<Rank> = members.map(|(rank, _)| rank.clone()).collect();
        Run { hosts: hosts_of(&binding), ranks: binding.len(), binding, ..run.clone() }
    }
}

/// Two ranks of each host first, so that both the network and shared memory are used.
fn spread(ranks: &[Rank], most: usize) -> Vec<bool> {
    let mut seen: HashMap<&str, usize> = HashMap::new();
    let mut order = Vec::from_iter(0..ranks.len());
    order.sort_by_cached_key(|&rank| {
        *seen.entry(&ranks[rank].host).and_modify(|count| *count += 1).or_default() / 2
    });
    let mut members = vec![false; ranks.len()];
    order.into_iter().take(most).for_each(|rank| members[rank] = true);
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(part: Part, hosts: &str) -> String {
        let ranks = Vec::from_iter(hosts.chars().map(|host| Rank { host: host.into(), ..Rank::default() }));
        part.members(&ranks).into_iter().map(|is_member| if is_member { 'x' } else { '-' }).collect()
    }

    #[test]
    fn a_pair_spans_two_hosts_if_there_are_two() {
        let pairs = ["aabb", "abca", "aaa", "a"].map(|hosts| members(Part::Pair, hosts));
        assert_eq!(pairs, ["x-x-", "xx--", "xx-", "x"]);
        assert_eq!(["abc", "abcd"].map(|hosts| members(Part::Even, hosts)), ["xx-", "xxxx"]);
        assert_eq!(["aaabbb", "aaaaab"].map(|hosts| members(Part::Few(4), hosts)), ["xx-xx-", "xxx--x"]);
    }
}
