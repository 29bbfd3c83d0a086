//! The ranks that a benchmark needs, and which of them sends to which.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::settings::Settings;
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
    /// Every host to the hub, each rank to its counterpart there.
    FanIn,
    FanOut,
    /// Each rank on the first half of the hosts with its counterpart on the second.
    Halves,
    /// Those of at least four hosts: two to measure on rings, and two to load the network.
    Rings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub sender: usize,
    pub receiver: usize,
}

impl Link {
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
    let or_run = if ranks > 2 { ", or use `mpimark run`, which leaves the other ranks out" } else { "" };
    Error::usage(format!(
        "needs {needed} ranks, but this job has {ranks}; start it with `{launcher} -n 2`{or_run}"
    ))
}

pub fn too_many_pairs(pairs: usize, ranks: usize) -> Error {
    Error::usage(format!("-p {pairs} needs {} ranks, but this job has {ranks}", 2 * pairs))
}

impl Ranks {
    /// Whether its ranks are senders and receivers.
    pub fn are_linked(self) -> bool {
        !matches!(self, Self::Any | Self::All | Self::Rings)
    }

    /// The links among ranks on these hosts.
    pub fn links(self, hosts: &[&str], settings: &Settings) -> Result<Vec<Link>> {
        let (ranks, half, pairs, hub) =
            (hosts.len(), hosts.len() / 2, settings.pairs, settings.hub.as_deref());
        let paired = |pairs| (0..pairs).map(|sender| Link { sender, receiver: sender + half }).collect();
        match (self, pairs) {
            (Self::All, _) if ranks < 2 => Err(wrong_rank_count("at least 2", ranks)),
            (Self::Any | Self::All, _) => Ok(Vec::new()),
            (Self::Two, _) if ranks != 2 => Err(wrong_rank_count("exactly 2", ranks)),
            (Self::Pairs, None) if ranks % 2 == 1 => Err(wrong_rank_count("an even number of", ranks)),
            (Self::Pairs, Some(pairs)) if pairs > half => Err(too_many_pairs(pairs, ranks)),
            (Self::Two | Self::Pairs, _) => Ok(paired(pairs.unwrap_or(half))),
            (Self::Halves, _) => halves(hosts),
            (Self::Rings, _) => even_hosts(hosts, 4).map(|_| Vec::new()),
            (Self::FanOut, _) => fan_out(hosts, hub),
            (Self::FanIn, _) => Ok(fan_out(hosts, hub)?.into_iter().map(Link::reversed).collect()),
        }
    }
}

/// Each host with its ranks, in the order of their first ranks. Fails if there are fewer than `fewest` hosts, or
/// if they differ in their number of ranks.
pub fn even_hosts<'a>(hosts: &[&'a str], fewest: usize) -> Result<Vec<(&'a str, Vec<usize>)>> {
    let mut by_host: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    hosts.iter().enumerate().for_each(|(rank, host)| by_host.entry(host).or_default().push(rank));
    let mut by_host = Vec::from_iter(by_host);
    by_host.sort_by_key(|(_, ranks)| ranks[0]);
    if by_host.len() < fewest {
        return Err(Error::usage(format!(
            "needs ranks on at least {fewest} hosts; give the launcher a list of hosts"
        )));
    }
    match by_host.windows(2).find(|two| two[0].1.len() != two[1].1.len()) {
        Some([(one, its), (other, others)]) => Err(Error::usage(format!(
            "needs as many ranks on each host, but {one} has {} and {other} has {}",
            its.len(),
            others.len()
        ))),
        _ => Ok(by_host),
    }
}

/// The host that `--hub` names. Either name may have a domain that the other lacks.
pub fn hub_among<'a>(hosts: &[&'a str], hub: &str) -> Result<&'a str> {
    let extends =
        |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('.'));
    let is_close = |host: &&str| extends(&host.to_lowercase(), hub) || extends(hub, &host.to_lowercase());
    let close = Vec::from_iter(BTreeSet::from_iter(hosts.iter().copied().filter(is_close)));
    match (hosts.iter().find(|host| host.eq_ignore_ascii_case(hub)), &close[..]) {
        (Some(host), _) | (None, [host]) => Ok(host),
        (None, [one, other, ..]) => Err(Error::usage(format!("--hub {hub} could be {one} or {other}"))),
        _ => Err(Error::usage(format!("--hub {hub} is no host of this job; `mpimark hosts` lists them"))),
    }
}

/// The last of an odd number of hosts is left out.
fn halves(hosts: &[&str]) -> Result<Vec<Link>> {
    let by_host = even_hosts(hosts, 2)?;
    let (first, second) = by_host.split_at(by_host.len() / 2);
    let counterparts = first.iter().zip(second).flat_map(|((_, near), (_, far))| near.iter().zip(far));
    Ok(counterparts.map(|(&sender, &receiver)| Link { sender, receiver }).collect())
}

fn fan_out(hosts: &[&str], hub: Option<&str>) -> Result<Vec<Link>> {
    let mut by_host = even_hosts(hosts, 2)?;
    let named = hub.map(|hub| hub_among(hosts, hub)).transpose()?;
    by_host.sort_by_key(|&(host, _)| (Some(host) != named, host));
    let counterparts = by_host[1..].iter().flat_map(|(_, ranks)| by_host[0].1.iter().zip(ranks));
    Ok(counterparts.map(|(&sender, &receiver)| Link { sender, receiver }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn links(ranks: Ranks, hosts: &str, pairs: Option<usize>) -> Option<Vec<(usize, usize)>> {
        let links = ranks
            .links(&hosts.split(' ').collect::<Vec<_>>(), &Settings { pairs, ..Settings::default() })
            .ok()?;
        Some(links.iter().map(|link| (link.sender, link.receiver)).collect())
    }

    #[test]
    fn the_hub_is_the_host_that_sorts_first() {
        assert_eq!(links(Ranks::FanOut, "c a b c a b", None).unwrap(), [(1, 2), (4, 5), (1, 0), (4, 3)]);
        assert_eq!(links(Ranks::FanIn, "b a", None).unwrap(), [(0, 1)]);
        assert_eq!([links(Ranks::FanIn, "a a", None), links(Ranks::FanIn, "a a b", None)], [None, None]);
    }

    #[test]
    fn a_hub_is_found_in_any_case_and_with_or_without_its_domain() {
        let hub = |hub| hub_among(&["N1.site", "n10", "n2.east", "n2.west"], hub).ok();
        let hubs = ["n1", "n1.site", "n10.site", "n2", "n"].map(hub);
        assert_eq!(hubs, [Some("N1.site"), Some("N1.site"), Some("n10"), None, None]);
    }

    #[test]
    fn a_bisection_cuts_between_hosts_however_the_ranks_are_dealt() {
        assert_eq!(links(Ranks::Halves, "a b a b", None).unwrap(), [(0, 1), (2, 3)]);
        assert_eq!(links(Ranks::Halves, "e d c b a", None).unwrap(), [(0, 2), (1, 3)]);
    }

    #[test]
    fn pairs_span_the_two_halves() {
        assert_eq!(links(Ranks::Pairs, "a a b b", None).unwrap(), [(0, 2), (1, 3)]);
        assert_eq!(links(Ranks::Pairs, "a a b b", Some(1)).unwrap(), [(0, 2)]);
        assert_eq!([links(Ranks::Pairs, "a a b", None), links(Ranks::Pairs, "a b", Some(2))], [None, None]);
    }
}
