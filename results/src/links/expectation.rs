//! The speed that each link would have if nothing were wrong, learnt from the links like it.

use super::grouping;
use super::speeds::{Side, Speeds, quantile};

/// The links from one group to another set their own standard if there are this many.
const FEWEST_OF_A_TRUNK: usize = 4;

pub struct Expectation {
    pub groups: Vec<Vec<usize>>,
    group_of: Vec<Option<usize>>,
    /// Of a link within a group, or of any link if there are no groups.
    pub near: f32,
    /// From each group to each other, or NaN if too few links tell.
    trunks: Vec<f32>,
    /// A cautious speed for the links that may cross a trunk of which little is known.
    far: f32,
}

impl Expectation {
    /// Looks for groups unless some are `known`. None if nothing was measured.
    pub fn learn(speeds: &Speeds, known: &[Vec<usize>]) -> Option<Self> {
        let usual_best = grouping::usual_best(speeds)?;
        let groups = if known.is_empty() { grouping::find(speeds, usual_best) } else { known.to_vec() };
        let group_of = grouping::membership(&groups, speeds.hosts);
        let mut this = Self { groups, group_of, near: usual_best, trunks: Vec::new(), far: usual_best };
        this.near = this.usual_near(speeds).map_or(usual_best, |near| near.min(usual_best));

        let mut crossing = Vec::new();
        for (index, group) in this.groups.iter().enumerate() {
            let mut trunks = vec![Vec::new(); this.groups.len()];
            for (peer, speed) in group.iter().flat_map(|&host| speeds.of(Side { host, sends: true })) {
                if let Some(other) = this.group_of[peer].filter(|&other| other != index) {
                    trunks[other].push(speed);
                    crossing.push(speed);
                }
            }
            let usual = |trunk: Vec<f32>| (trunk.len() >= FEWEST_OF_A_TRUNK).then(|| quantile(trunk, 0.5))?;
            this.trunks.extend(trunks.into_iter().map(|trunk| usual(trunk).unwrap_or(f32::NAN)));
        }
        this.far = quantile(crossing, 0.25).unwrap_or(this.near);
        Some(this)
    }

    /// Among few hosts, most links may touch a faulty one. So a first guess is the usual host's upper quartile,
    /// and the answer is the median of the links that are not slow beside that.
    fn usual_near(&self, speeds: &Speeds) -> Option<f32> {
        let near = |side: Side| {
            speeds.of(side).filter(move |&(peer, _)| self.is_near(side.host, peer)).map(|(_, speed)| speed)
        };
        let guess = quantile(Side::all(speeds.hosts).filter_map(|side| quantile(near(side), 0.75)), 0.5)?;
        let all = (0..speeds.hosts).flat_map(|host| near(Side { host, sends: true }));
        quantile(all.filter(|&speed| speed >= speeds.slow * guess), 0.5)
    }

    /// Whether the link is known to cross no trunk.
    pub fn is_near(&self, one: usize, other: usize) -> bool {
        self.groups.is_empty() || (self.group_of[one].is_some() && self.group_of[one] == self.group_of[other])
    }

    pub fn of(&self, (from, to): (usize, usize)) -> f32 {
        match (self.group_of[from], self.group_of[to]) {
            _ if self.is_near(from, to) => self.near,
            (Some(from), Some(to)) => {
                let trunk = self.trunks[from * self.groups.len() + to];
                if trunk.is_nan() { self.far } else { trunk }
            }
            _ => self.far,
        }
    }

    /// The hosts that are in none of the groups, if there are groups.
    pub fn ungrouped(&self) -> impl Iterator<Item = usize> {
        (0..self.group_of.len()).filter(|&host| !self.groups.is_empty() && self.group_of[host].is_none())
    }

    /// Whether the host was tried against every group and is close to none. A sample may instead have missed
    /// its neighbours.
    pub fn is_outcast(&self, speeds: &Speeds, host: usize) -> bool {
        let row = speeds.row(Side { host, sends: true });
        let is_tried = |group: &Vec<usize>| group.iter().any(|&peer| !row[peer].is_nan());
        self.group_of[host].is_none() && self.groups.iter().all(is_tried)
    }
}
