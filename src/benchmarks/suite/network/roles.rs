//! Which ranks measure and which make the load, and with whom each exchanges. Rank 0 works it out for all.
//!
//! A lane is the first rank of every host, or the second, and so on. Traffic stays in its lane, so all of it
//! crosses the network.

use serde::{Deserialize, Serialize};

use crate::random::key;

/// The random rings that iterations take in turn.
pub const RINGS: usize = 8;
/// The most hosts in one all-to-all, which bounds a rank's buffers and the time that the load takes to stop.
const GROUP: usize = 16;
/// The same in every run, so that two runs on the same hosts compare.
const SEED: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    /// Equal for the ranks that measure in one lane, or that make the load in one group.
    pub team: usize,
    /// Its place in the team, which is random.
    pub place: usize,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// With its left and right neighbour on each ring.
    Measure(Vec<[usize; 2]>),
    /// With the ranks of its group, itself included. The first is the target of the incast.
    Load(Vec<usize>),
}

fn shuffled(ranks: &[usize], draw: usize) -> Vec<usize> {
    let mut ranks = ranks.to_vec();
    ranks.sort_by_cached_key(|&rank| key(&[SEED, draw as u64, rank as u64]));
    ranks
}

/// The role of each rank, from the ranks of each host: at least four hosts, with as many on each.
///
/// A quarter of the hosts measure, but at least two. They are evenly spaced from the first on, so that they lie
/// among the others in every part of the network.
pub fn assign(hosts: &[Vec<usize>]) -> Vec<Role> {
    let measuring = (hosts.len() / 4).max(2);
    let measures = |host: usize| host * measuring % hosts.len() < measuring;
    let (mut roles, mut teams) = (Vec::new(), 0..);
    for lane in 0..hosts.first().map_or(0, Vec::len) {
        let ranks_that = |measure: bool| {
            Vec::from_iter(
                (0..hosts.len()).filter(|&host| measures(host) == measure).map(|host| hosts[host][lane]),
            )
        };
        roles.extend(on_rings(&ranks_that(true), teams.next().unwrap_or(0)));

        let loading = shuffled(&ranks_that(false), 0);
        let groups = loading.len().div_ceil(GROUP);
        for (first, team) in (0..groups).zip(&mut teams) {
            let group = Vec::from_iter(loading[first..].iter().copied().step_by(groups));
            let role = |(place, &rank)| (rank, Role { team, place, task: Task::Load(group.clone()) });
            roles.extend(group.iter().enumerate().map(role));
        }
    }
    roles.sort_by_key(|&(rank, _)| rank);
    roles.into_iter().map(|(_, role)| role).collect()
}

/// `ranks` measure in one lane.
fn on_rings(ranks: &[usize], team: usize) -> Vec<(usize, Role)> {
    let count = ranks.len();
    let mut neighbors = vec![Vec::new(); count];
    let indices = Vec::from_iter(0..count);
    let rings = Vec::from_iter((0..RINGS).map(|ring| shuffled(&indices, team * RINGS + ring)));
    for ring in &rings {
        for (place, &index) in ring.iter().enumerate() {
            neighbors[index].push([count - 1, 1].map(|step| ranks[ring[(place + step) % count]]));
        }
    }
    let role = |(place, &index): (usize, &usize)| {
        (ranks[index], Role { team, place, task: Task::Measure(neighbors[index].clone()) })
    };
    rings[0].iter().enumerate().map(role).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::random::for_all;

    fn roles(hosts: usize, per_host: usize) -> Vec<Role> {
        assign(&Vec::from_iter((0..hosts).map(|host| Vec::from_iter(host * per_host..(host + 1) * per_host))))
    }

    fn neighbors(role: &Role, ring: usize) -> Option<[usize; 2]> {
        if let Task::Measure(rings) = &role.task { Some(rings[ring]) } else { None }
    }

    #[test]
    fn the_measuring_hosts_are_spread_from_the_first_on() {
        let measuring =
            |hosts| Vec::from_iter((0..hosts).filter(|&at| neighbors(&roles(hosts, 1)[at], 0).is_some()));
        assert_eq!([4, 5, 8, 12].map(measuring), [vec![0, 2], vec![0, 3], vec![0, 4], vec![0, 4, 8]]);
    }

    #[test]
    fn rings_are_whole_and_groups_agree_and_all_traffic_leaves_its_host() {
        for_all(100, (4..90usize, 1..4usize), |(hosts, per_host)| {
            let roles = roles(hosts, per_host);
            assert_eq!(roles.len(), hosts * per_host);
            for (rank, role) in roles.iter().enumerate() {
                let team = roles.iter().filter(|other| other.team == role.team).count();
                if let Task::Load(group) = &role.task {
                    let hosts: HashSet<usize> = group.iter().map(|member| member / per_host).collect();
                    assert!((2..=GROUP).contains(&team) && hosts.len() == team && group[role.place] == rank);
                    assert!(group.iter().all(|&member| roles[member].task == role.task));
                    continue;
                }
                for ring in 0..RINGS {
                    let right = |rank: &usize| Some(neighbors(&roles[*rank], ring)?[1]);
                    let round = Vec::from_iter(std::iter::successors(Some(rank), right).take(team + 1));
                    assert_eq!(
                        HashSet::<usize>::from_iter(round.iter().map(|rank| rank / per_host)).len(),
                        team
                    );
                    assert_eq!(
                        (round[team], neighbors(role, ring)),
                        (rank, Some([round[team - 1], round[1]]))
                    );
                }
            }
        });
    }

    #[test]
    fn the_rings_differ() {
        let first = &roles(400, 1)[0];
        assert_eq!(HashSet::<_>::from_iter((0..RINGS).map(|ring| neighbors(first, ring))).len(), RINGS);
    }
}
