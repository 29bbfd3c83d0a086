//! The ranks that a benchmark needs, and which of them sends to which.

use std::collections::BTreeMap;

use crate::built;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranks {
    Any,
    /// All of at least two, with no pairs among them.
    All,
    Two,
    /// Each rank of the first half with its counterpart in the second.
    Pairs,
    /// Every host to the one whose name sorts first, each rank to its counterpart there.
    FanIn,
    FanOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub sender: usize,
    pub receiver: usize,
}

impl Link {
    pub fn has(self, rank: usize) -> bool {
        self.sender == rank || self.receiver == rank
    }

    pub fn reversed(self) -> Self {
        Self { sender: self.receiver, receiver: self.sender }
    }

    /// This link or its reverse, whichever `rank` sends on.
    pub fn leaving(self, rank: usize) -> Self {
        if self.sender == rank { self } else { self.reversed() }
    }
}

fn wrong_rank_count(needed: &str, ranks: usize) -> Error {
    let launcher = if built::LAUNCHER.is_empty() { "mpiexec" } else { built::LAUNCHER };
    Error::usage(format!("needs {needed} ranks, but this job has {ranks}; start it with `{launcher} -n 2`"))
}

pub fn too_many_pairs(pairs: usize, ranks: usize) -> Error {
    Error::usage(format!("-p {pairs} needs {} ranks, but this job has {ranks}", 2 * pairs))
}

impl Ranks {
    /// Whether its ranks are senders and receivers.
    pub fn are_linked(self) -> bool {
        !matches!(self, Self::Any | Self::All)
    }

    /// The links among ranks on these hosts. `pairs` limits how many pairs take part.
    pub fn links(self, hosts: &[&str], pairs: Option<usize>) -> Result<Vec<Link>> {
        let (ranks, half) = (hosts.len(), hosts.len() / 2);
        let paired = |pairs| (0..pairs).map(|sender| Link { sender, receiver: sender + half }).collect();
        match (self, pairs) {
            (Self::All, _) if ranks < 2 => Err(wrong_rank_count("at least 2", ranks)),
            (Self::Any | Self::All, _) => Ok(Vec::new()),
            (Self::Two, _) if ranks != 2 => Err(wrong_rank_count("exactly 2", ranks)),
            (Self::Pairs, None) if ranks % 2 == 1 => Err(wrong_rank_count("an even number of", ranks)),
            (Self::Pairs, Some(pairs)) if pairs > half => Err(too_many_pairs(pairs, ranks)),
            (Self::Two | Self::Pairs, _) => Ok(paired(pairs.unwrap_or(half))),
            (Self::FanOut, _) => fan_out(hosts),
            (Self::FanIn, _) => Ok(fan_out(hosts)?.into_iter().map(Link::reversed).collect()),
        }
    }
}

fn fan_out(hosts: &[&str]) -> Result<Vec<Link>> {
    let mut by_host: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    hosts.iter().enumerate().for_each(|(rank, host)| by_host.entry(host).or_default().push(rank));
    let Some((hub_name, hub)) = by_host.pop_first().filter(|_| !by_host.is_empty()) else {
        return Err(Error::usage("needs ranks on at least 2 hosts; give the launcher a list of hosts"));
    };
    if let Some((name, ranks)) = by_host.iter().find(|(_, ranks)| ranks.len() != hub.len()) {
        return Err(Error::usage(format!(
            "needs as many ranks on each host, but {hub_name} has {} and {name} has {}",
            hub.len(),
            ranks.len()
        )));
    }
    let counterparts = by_host.values().flat_map(|ranks| hub.iter().zip(ranks));
    Ok(counterparts.map(|(&sender, &receiver)| Link { sender, receiver }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn links(ranks: Ranks, hosts: &str, pairs: Option<usize>) -> Option<Vec<(usize, usize)>> {
        let links = ranks.links(&hosts.split(' ').collect::<Vec<_>>(), pairs).ok()?;
        Some(links.iter().map(|link| (link.sender, link.receiver)).collect())
    }

    #[test]
    fn the_hub_is_the_host_that_sorts_first() {
        assert_eq!(links(Ranks::FanOut, "c a b c a b", None).unwrap(), [(1, 2), (4, 5), (1, 0), (4, 3)]);
        assert_eq!(links(Ranks::FanIn, "b a", None).unwrap(), [(0, 1)]);
        assert_eq!([links(Ranks::FanIn, "a a", None), links(Ranks::FanIn, "a a b", None)], [None, None]);
    }

    #[test]
    fn pairs_span_the_two_halves() {
        assert_eq!(links(Ranks::Pairs, "a a b b", None).unwrap(), [(0, 2), (1, 3)]);
        assert_eq!(links(Ranks::Pairs, "a a b b", Some(1)).unwrap(), [(0, 2)]);
        assert_eq!([links(Ranks::Pairs, "a a b", None), links(Ranks::Pairs, "a b", Some(2))], [None, None]);
    }
}
