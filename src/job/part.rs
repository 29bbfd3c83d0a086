//! Which of a job's ranks do work that cannot use them all.

use mpimark_results::{Rank, Run};

use super::provenance::hosts_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    /// Rank 0 and the first rank on another host, or rank 1 if there is no other.
    Pair,
    /// All but the last of an odd number.
    Even,
}

impl Part {
    /// Whether it is the whole of a job of this size. A lone rank has no parts.
    pub(super) fn is_whole(self, ranks: usize) -> bool {
        ranks <= 2 || self == Self::Whole || (self == Self::Even && ranks.is_multiple_of(2))
    }

    /// For each of these ranks, whether it takes part. Rank 0 always does.
    pub(super) fn members(self, ranks: &[Rank]) -> Vec<bool> {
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
    }
}
