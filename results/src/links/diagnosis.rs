//! The verdict on a matrix: wrong data first, then bandwidth, then the latencies that those leave unexplained.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::blame::Blame;
use super::speeds::{Side, Speeds};
use super::{Matrix, corruption};

/// The share by which a bandwidth may fall short of the typical one.
pub const TOLERANCE: f64 = 0.3;
/// Healthy latencies scatter by a factor of several, so only one this many times the typical one is high.
const LATENCY_FACTOR: f32 = 10.0;
/// They have 12 links.
const FEW_HOSTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    CutOff,
    WrongData,
    Slow,
    HighLatency,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::CutOff => "cut-off",
            Self::WrongData => "wrong-data",
            Self::Slow => "slow",
            Self::HighLatency => "high-latency",
        }
    }
}

/// A host's sending, a host's receiving, or one ordered pair. An end without a name is "all others".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub from: Option<String>,
    pub to: Option<String>,
    pub reason: Reason,
    /// MB/s if it is slow, and microseconds if its latency is high.
    pub value: Option<f64>,
    /// What links like it have.
    pub typical: Option<f64>,
    /// How many links it explains.
    #[serde(default)]
    pub links: usize,
}

impl Suspect {
    /// Such as `n3 sending` or `n1 to n2`.
    pub fn name(&self) -> String {
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => format!("{from} to {to}"),
            (Some(from), None) => format!("{from} sending"),
            (None, Some(to)) => format!("{to} receiving"),
            (None, None) => "all hosts".into(),
        }
    }

    pub fn hosts(&self) -> impl Iterator<Item = &String> {
        self.from.iter().chain(&self.to)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnosis {
    pub suspects: Vec<Suspect>,
    /// Hosts that are closer to each other than to the rest, as under one switch. Empty if all are alike.
    pub groups: Vec<Vec<String>>,
    /// The outliers that accuse no one because they were never retested.
    pub unconfirmed: usize,
}

/// The links that are worth retesting alone, worst first.
///
/// It gives three links of a slow host, and few across a trunk. Links that are retested and still slow stay in
/// the list. After a sample of rounds it may name a pair that is not measured yet, between two hosts that
/// might share a switch.
pub fn outliers(matrix: &Matrix, tolerance: f64) -> Vec<(usize, usize)> {
    let mut seen = HashSet::new();
    let links = blames(matrix, tolerance).into_iter().flat_map(|blame| blame.retests);
    links.chain(all_of_a_few(matrix, tolerance)).filter(|&link| seen.insert(link)).collect()
}

/// Among so few hosts, one noisy link can sway what is typical. So all are retested, unless all are alike.
fn all_of_a_few(matrix: &Matrix, tolerance: f64) -> Vec<(usize, usize)> {
    if matrix.hosts().len() > FEW_HOSTS {
        return Vec::new();
    }
    let fastest = matrix.links().map(|(_, _, link)| link.bandwidth).fold(0.0, f64::max);
    let are_alike = matrix.links().all(|(_, _, link)| link.bandwidth >= (1.0 - tolerance) * fastest);
    matrix
        .links()
        .filter(|(_, _, link)| !are_alike && !link.retested)
        .map(|(from, to, _)| (from, to))
        .collect()
}

/// The fewest suspects that explain the outliers.
///
/// **A slow pair is accused only once it is retested**, since any link may read low in a round. A host is
/// accused on two retested links, or on seven slow ones of any kind.
pub fn explain(matrix: &Matrix, tolerance: f64) -> Diagnosis {
    let name = |host: usize| matrix.hosts()[host].clone();
    let of_side = |Side { host, sends }| if sends { [Some(host), None] } else { [None, Some(host)] };
    let mut suspects = Vec::new();
    let mut accuse = |ends: [Option<usize>; 2], reason, speeds: Option<[f32; 2]>, links| {
        let shown = |speed: f32| four_digits(if reason == Reason::Slow { speed } else { speed.recip() });
        let ([from, to], [value, typical]) =
            (ends.map(|end| end.map(name)), [0, 1].map(|index| speeds.map(|speeds| shown(speeds[index]))));
        suspects.push(Suspect { from, to, reason, value, typical, links });
    };

    let (sides, pairs) = corruption::culprits(matrix);
    sides.into_iter().for_each(|(side, links)| accuse(of_side(side), Reason::WrongData, None, links));
    pairs.into_iter().for_each(|ends| accuse(ends.map(Some), Reason::WrongData, None, 1));

    let (blames, mut unconfirmed) = (blames(matrix, tolerance), 0);
    for (blame, reason) in blames.iter().zip([Reason::Slow, Reason::HighLatency]) {
        for slow in &blame.sides {
            match slow.is_confirmed {
                true => {
                    accuse(of_side(slow.side), reason, Some([slow.speed, slow.expected]), slow.links.len())
                }
                false => unconfirmed += slow.links.len(),
            }
        }
        for slow in &blame.pairs {
            let ends = [slow.link.0, slow.link.1].map(Some);
            match slow.is_confirmed {
                true => accuse(ends, reason, Some([slow.speed, slow.expected]), 1),
                false => unconfirmed += 1,
            }
        }
    }
    let groups = blames.iter().map(|blame| &blame.groups).find(|groups| !groups.is_empty());
    let groups = groups.into_iter().flatten().map(|group| group.iter().copied().map(name).collect());
    Diagnosis { suspects, groups: groups.collect(), unconfirmed }
}

pub(crate) fn four_digits(value: f32) -> f64 {
    crate::write::figure(value.into()).parse().unwrap_or(0.0)
}

/// For bandwidth, and for latency.
fn blames(matrix: &Matrix, tolerance: f64) -> [Blame; 2] {
    let slow = (1.0 - tolerance).clamp(0.0, 1.0) as f32;
    let bandwidth = Blame::lay(
        &Speeds::new(matrix, slow, |_, _, cell| (!cell.wrong_data).then_some(cell.bandwidth)),
        &[],
    );

    // A round trip takes both directions, so a slow link explains the latency of its reverse too.
    let hosts = matrix.hosts().len();
    let mut is_explained = vec![false; hosts * hosts];
    let of_sides = bandwidth.sides.iter().flat_map(|slow| (0..hosts).map(move |peer| slow.side.link(peer)));
    for (from, to) in of_sides.chain(bandwidth.pairs.iter().map(|slow| slow.link)) {
        (is_explained[from * hosts + to], is_explained[to * hosts + from]) = (true, true);
    }
    let quickness = Speeds::new(matrix, LATENCY_FACTOR.recip(), |from, to, cell| {
        let counts = !is_explained[from * hosts + to] && !cell.wrong_data && cell.latency.is_normal();
        counts.then(|| cell.latency.recip())
    });
    let latency = Blame::lay(&quickness, &bandwidth.groups);
    [bandwidth, latency]
}
