//! Lays the slow links of one measure on as few culprits as possible: first on hosts, then on single pairs.
//!
//! A link is as fast as the slowest of its sender, its receiver and its trunk. So a side is slow only if
//! hardly any of its links is sound, and it explains only the links that are about as slow as itself.

use super::expectation::Expectation;
use super::speeds::{Side, Speeds, quantile};

/// How many links of a slow side are retested.
const RETESTS_OF_A_SIDE: usize = 3;
/// Noise does not slow this many links of one side, so they need no retest to be believed.
const BEYOND_CHANCE: usize = 7;
/// Pairs share a trunk unevenly, so its slowest links are retested only until this many have proved sound.
const FALSE_ALARMS_ON_TRUNKS: usize = 8;
/// How many hosts without a known neighbour are tried against each other.
const MOST_LONERS: usize = 16;

pub struct SlowSide {
    pub side: Side,
    pub speed: f32,
    pub expected: f32,
    /// The peers and speeds of its slow links, fastest first.
    pub links: Vec<(usize, f32)>,
    pub is_confirmed: bool,
}

pub struct SlowPair {
    pub link: (usize, usize),
    pub speed: f32,
    pub expected: f32,
    pub is_confirmed: bool,
}

#[derive(Default)]
pub struct Blame {
    pub groups: Vec<Vec<usize>>,
    pub sides: Vec<SlowSide>,
    pub pairs: Vec<SlowPair>,
    /// Worst first.
    pub retests: Vec<(usize, usize)>,
}

impl Blame {
    pub fn lay(speeds: &Speeds, known_groups: &[Vec<usize>]) -> Self {
        let Some(expectation) = Expectation::learn(speeds, known_groups) else { return Self::default() };
        let candidates = Side::all(speeds.hosts).filter_map(|side| slow_side(speeds, &expectation, side));
        let sides = fewest(speeds, candidates.collect());
        let pairs = slow_pairs(speeds, &expectation, &sides);
        let retests = retests(speeds, &expectation, &sides, &pairs);
        Self { groups: expectation.groups, sides, pairs, retests }
    }
}

fn slow_side(speeds: &Speeds, expectation: &Expectation, side: Side) -> Option<SlowSide> {
    let is_outcast = expectation.is_outcast(speeds, side.host);
    let is_near = |peer| is_outcast || expectation.is_near(side.host, peer);
    let expected = |peer| if is_near(peer) { expectation.near } else { expectation.of(side.link(peer)) };
    let near = speeds.of(side).filter(|&(peer, _)| is_near(peer)).map(|(_, speed)| speed);
    let speed = quantile(near, 0.5).or_else(|| quantile(speeds.of(side).map(|(_, speed)| speed), 0.5))?;

    // A trunk that is slower than the host hides it, so the links across that trunk are no evidence.
    let telling = Vec::from_iter(speeds.of(side).filter(|&(peer, _)| speed < speeds.slow * expected(peer)));
    let is_slow = |&(peer, speed): &(usize, f32)| speed < speeds.slow * expected(peer);
    let is_sound = |&(peer, speed): &(usize, f32)| speed >= speeds.sound * expected(peer);
    let is_retested = |link: &&(usize, f32)| speeds.is_retested(side.link(link.0));
    let mut links = Vec::from_iter(telling.iter().copied().filter(is_slow));
    let sound = Vec::from_iter(telling.iter().copied().filter(is_sound));
    let [slow_alone, sound_alone] = [&links, &sound].map(|links| links.iter().filter(is_retested).count());
    // A host in no group has its neighbours among its links, however few they are.
    let excused = if is_outcast && !expectation.groups.is_empty() { 0 } else { telling.len() / 5 };
    if links.len() < 2 || sound.len() > excused || 2 * sound_alone > slow_alone {
        return None;
    }
    links.sort_by(|a, b| b.1.total_cmp(&a.1));
    let expected = links.iter().map(|&(peer, _)| expected(peer)).fold(0.0, f32::max);
    let is_confirmed = slow_alone >= 2 || links.len() >= BEYOND_CHANCE;
    Some(SlowSide { side, speed, expected, links, is_confirmed })
}

/// By [`Side::index`].
fn speeds_of(sides: &[SlowSide], hosts: usize) -> Vec<Option<f32>> {
    let mut speeds = vec![None; 2 * hosts];
    sides.iter().for_each(|slow| speeds[slow.side.index()] = Some(slow.speed));
    speeds
}

/// Drops each side that explains fewer than two links which no other side explains. The side with the fewest
/// such links goes first, and of two alike, the one whose links differ more.
fn fewest(speeds: &Speeds, mut sides: Vec<SlowSide>) -> Vec<SlowSide> {
    let mut accused = speeds_of(&sides, speeds.hosts);
    let own = |slow: &SlowSide, accused: &[Option<f32>]| {
        let is_own = |&&(peer, speed): &&(usize, f32)| {
            accused[slow.side.facing(peer).index()].is_none_or(|other| speed < speeds.slow * other)
        };
        slow.links.iter().filter(is_own).count()
    };
    let evenness = |slow: &SlowSide| slow.links.last().map_or(0, |link| (100.0 * link.1 / slow.speed) as u32);
    sides.sort_by_cached_key(|slow| (own(slow, &accused), evenness(slow)));
    sides.retain(|slow| {
        let is_needed = own(slow, &accused) >= 2;
        if !is_needed {
            accused[slow.side.index()] = None;
        }
        is_needed
    });
    sides.sort_by_key(|slow| slow.side.index());
    sides
}

/// The links that are slow even for their hosts and their trunk, worst first.
fn slow_pairs(speeds: &Speeds, expectation: &Expectation, sides: &[SlowSide]) -> Vec<SlowPair> {
    let accused = speeds_of(sides, speeds.hosts);
    let (mut pairs, mut false_alarms) = (Vec::new(), 0);
    for sender in Side::all(speeds.hosts).filter(|side| side.sends) {
        for (peer, speed) in speeds.of(sender) {
            let link = sender.link(peer);
            let ends = [accused[sender.index()], accused[sender.facing(peer).index()]];
            // Two slow ends may compound.
            let bound = ends.into_iter().flatten().reduce(|one, other| one * other / expectation.near);
            let expected = expectation.of(link).min(bound.unwrap_or(f32::MAX));
            let is_confirmed = speeds.is_retested(link);
            if speed < speeds.slow * expected {
                pairs.push(SlowPair { link, speed, expected, is_confirmed });
            } else if is_confirmed && bound.is_none() && !expectation.is_near(link.0, link.1) {
                false_alarms += 1;
            }
        }
    }
    pairs.sort_by(|a, b| (a.speed / a.expected).total_cmp(&(b.speed / b.expected)));
    let mut chances = false_alarms..FALSE_ALARMS_ON_TRUNKS;
    pairs.retain(|pair| {
        pair.is_confirmed || expectation.is_near(pair.link.0, pair.link.1) || chances.next().is_some()
    });
    pairs
}

fn retests(
    speeds: &Speeds,
    expectation: &Expectation,
    sides: &[SlowSide],
    pairs: &[SlowPair],
) -> Vec<(usize, usize)> {
    let mut links = Vec::new();
    for slow in sides {
        // Its fastest links have the best chance to clear it.
        let mut own = Vec::from_iter(slow.links.iter().map(|&(peer, _)| slow.side.link(peer)));
        own.sort_by_key(|&link| !speeds.is_retested(link));
        links.extend(own.into_iter().take(RETESTS_OF_A_SIDE).map(|link| (slow.speed / slow.expected, link)));
    }
    // A host that is slow both ways may share a switch with a host that the sample never paired it with.
    let both_ways = sides.chunk_by(|a, b| a.side.host == b.side.host).filter(|sides| sides.len() == 2);
    let both_ways = Vec::from_iter(both_ways.map(|sides| sides[0].side.host));
    let loners = Vec::from_iter(both_ways.iter().copied().chain(expectation.ungrouped()).take(MOST_LONERS));
    for &host in both_ways.iter().take(MOST_LONERS) {
        let is_untried = |&&peer: &&usize| peer != host && speeds.matrix.cell(host, peer).is_none();
        links.extend(loners.iter().filter(is_untried).map(|&peer| (0.0, (host, peer))));
    }
    links.extend(pairs.iter().map(|pair| (pair.speed / pair.expected, pair.link)));
    links.sort_by(|a, b| a.0.total_cmp(&b.0));
    links.into_iter().map(|(_, link)| link).collect()
}
