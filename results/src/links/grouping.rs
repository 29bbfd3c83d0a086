//! Finds the switches: groups of hosts that reach each other faster than they reach the rest.
//!
//! Each measured pair votes for or against sharing a group, and groups are merged and hosts moved while that
//! wins votes. A few links that read too fast or too slow are therefore outvoted.

use super::speeds::{Side, Speeds, quantile};
use crate::groups::grouped;

/// Merging and moving settle in two or three passes.
const PASSES: usize = 6;

/// How a pair's two directions make one speed.
type Combine = fn(f32, f32) -> f32;

/// What the usual host reaches at best in the rounds. Links measured alone may be faster than any of those.
pub fn usual_best(speeds: &Speeds) -> Option<f32> {
    let best = |side: Side| {
        let in_rounds = speeds.of(side).filter(|&(peer, _)| !speeds.is_retested(side.link(peer)));
        speeds.best(in_rounds.map(|link| link.1)).or_else(|| speeds.best(speeds.of(side).map(|link| link.1)))
    };
    quantile(Side::all(speeds.hosts).filter_map(best), 0.5)
}

/// Two or more groups of two or more hosts, or none. A host that is close to no other is in no group.
pub fn find(speeds: &Speeds, usual_best: f32) -> Vec<Vec<usize>> {
    // The faster direction keeps a slow sender in its group. The later attempts are for a trunk at the edge of
    // the tolerance and for one that is slow one way. Noise imitates those more easily, so they must be clearer.
    let attempts: [(Combine, f32, f32); 3] =
        [(f32::max, speeds.slow, 0.75), (f32::max, speeds.sound, 0.9), (f32::min, speeds.slow, 0.9)];
    let attempt = |(combine, share, clarity)| {
        let groups = elect(&votes(speeds, combine, share, usual_best), speeds.hosts);
        (groups.len() > 1 && are_apart(speeds, combine, &groups, clarity)).then_some(groups)
    };
    attempts.into_iter().find_map(attempt).unwrap_or_default()
}

/// By peer, with NaN where neither direction was measured.
fn pairs(speeds: &Speeds, combine: Combine, host: usize) -> impl Iterator<Item = f32> {
    let [sent, received] = Side::both(host).map(|side| speeds.row(side));
    sent.iter().zip(received).map(move |(&sent, &received)| combine(sent, received))
}

/// For each pair, 3 if it is fast, -2 if it is not, and 0 if it was not measured. Noise only ever lowers a speed,
/// so a fast pair counts for more.
fn votes(speeds: &Speeds, combine: Combine, share: f32, usual_best: f32) -> Vec<i8> {
    // A host that is slow both ways still shows its neighbours, if the trunk is slower yet. Only a whole row
    // tells that from a sample which missed the neighbours.
    let own_best = |host| {
        let row = Vec::from_iter(pairs(speeds, combine, host).filter(|speed| !speed.is_nan()));
        let is_whole = row.len() + 1 == speeds.hosts;
        let best = speeds.best(row.iter().copied()).filter(|&best| is_whole && best < share * usual_best)?;
        (quantile(row, 0.25)? < speeds.slow * best).then_some(best)
    };
    let bars = Vec::from_iter((0..speeds.hosts).map(|host| share * own_best(host).unwrap_or(usual_best)));
    let mut votes = Vec::with_capacity(speeds.hosts * speeds.hosts);
    for (host, own) in bars.iter().enumerate() {
        let vote = |(speed, bar): (f32, &f32)| {
            let bar = own.min(*bar);
            3 * i8::from(speed >= bar) - 2 * i8::from(speed < bar)
        };
        votes.extend(pairs(speeds, combine, host).zip(&bars).map(vote));
    }
    votes
}

fn elect(votes: &[i8], hosts: usize) -> Vec<Vec<usize>> {
    let mut labels = Vec::from_iter(0..hosts);
    for _ in 0..PASSES {
        merge(votes, &mut labels);
        if !relocate(votes, &mut labels) {
            break;
        }
    }
    let mut groups = grouped(0..hosts, |&host| labels[host]);
    groups.retain(|group| group.len() > 1);
    groups
}

fn row(votes: &[i8], host: usize, hosts: usize) -> &[i8] {
    &votes[host * hosts..][..hosts]
}

/// Adds a host's votes to the tally of each label.
fn count(tally: &mut [i32], votes: &[i8], host: usize, labels: &[usize]) {
    for (&vote, &label) in row(votes, host, labels.len()).iter().zip(labels) {
        tally[label] += i32::from(vote);
    }
}

/// The first label with the most votes, if they are in favour.
fn favourite(tally: &[i32]) -> Option<usize> {
    let most = tally.iter().copied().max().filter(|&most| most > 0)?;
    tally.iter().position(|&votes| votes == most)
}

/// Each group takes in the groups that it favours, one by one.
fn merge(votes: &[i8], labels: &mut [usize]) {
    let hosts = labels.len();
    let mut members = vec![Vec::new(); hosts];
    labels.iter().enumerate().for_each(|(host, &label)| members[label].push(host));
    for label in 0..hosts {
        let mut tally = vec![0; hosts];
        let mut joining = std::mem::take(&mut members[label]);
        while !joining.is_empty() {
            joining.iter().for_each(|&host| labels[host] = label);
            joining.iter().for_each(|&host| count(&mut tally, votes, host, labels));
            members[label].append(&mut joining);
            tally[label] = 0;
            if let Some(other) = favourite(&tally) {
                (joining, tally[other]) = (std::mem::take(&mut members[other]), 0);
            }
        }
    }
}

/// Moves each host to the group that it favours, or out on its own. Says whether any moved.
fn relocate(votes: &[i8], labels: &mut [usize]) -> bool {
    let (hosts, mut has_moved) = (labels.len(), false);
    let mut sizes = vec![0; hosts];
    labels.iter().for_each(|&label| sizes[label] += 1);
    for host in 0..hosts {
        let (mut tally, own) = (vec![0; hosts], labels[host]);
        count(&mut tally, votes, host, labels);
        let target = favourite(&tally).or_else(|| sizes.iter().position(|&size| size == 0));
        if let Some(target) = target.filter(|&target| tally[target] > tally[own]) {
            sizes[own] -= 1;
            sizes[target] += 1;
            (labels[host], has_moved) = (target, true);
        }
    }
    has_moved
}

/// Each host's group.
pub fn membership(groups: &[Vec<usize>], hosts: usize) -> Vec<Option<usize>> {
    let mut group_of = vec![None; hosts];
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&host| group_of[host] = Some(index));
    }
    group_of
}

/// Whether the share `clarity` of the pairs between groups is clearly slower than the usual pair within one.
fn are_apart(speeds: &Speeds, combine: Combine, groups: &[Vec<usize>], clarity: f32) -> bool {
    let group_of = membership(groups, speeds.hosts);
    let (mut within, mut between) = (Vec::new(), Vec::new());
    for &host in groups.iter().flatten() {
        for (speed, group) in pairs(speeds, combine, host).zip(&group_of).take(host) {
            if group.is_some() && !speed.is_nan() {
                if *group == group_of[host] { &mut within } else { &mut between }.push(speed);
            }
        }
    }
    matches!((quantile(between, clarity), quantile(within, 0.5)), (Some(far), Some(near)) if far < speeds.sound * near)
}
