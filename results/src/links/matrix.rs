//! What was measured between each ordered pair of hosts, in 12 bytes a pair.

use serde::{Deserialize, Serialize};

/// The most hosts of a matrix, which then takes 200 MB.
pub const MOST_HOSTS: usize = 4096;

/// A [`Matrix`] keeps seven digits of each value, and so does a link on its way from rank to rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Link {
    /// MB/s.
    pub bandwidth: f64,
    /// Half a round trip, in microseconds.
    pub latency: f64,
    pub wrong_data: bool,
    /// Whether it was measured alone, and not in a round beside other pairs.
    pub retested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell {
    pub bandwidth: f32,
    pub latency: f32,
    pub wrong_data: bool,
    pub retested: bool,
}

impl From<Link> for Cell {
    fn from(Link { bandwidth, latency, wrong_data, retested }: Link) -> Self {
        // JSON has no word for what is not finite.
        let narrow = |value: f64| if value > 0.0 { (value as f32).min(f32::MAX) } else { 0.0 };
        Self { bandwidth: narrow(bandwidth), latency: narrow(latency), wrong_data, retested }
    }
}

impl From<Cell> for Link {
    fn from(Cell { bandwidth, latency, wrong_data, retested }: Cell) -> Self {
        Self { bandwidth: bandwidth.into(), latency: latency.into(), wrong_data, retested }
    }
}

/// Without the names of the fields, since millions of links pass through the launcher.
type Packed = (f32, f32, bool, bool);

impl From<Link> for Packed {
    fn from(link: Link) -> Self {
        let Cell { bandwidth, latency, wrong_data, retested } = link.into();
        (bandwidth, latency, wrong_data, retested)
    }
}

impl From<Packed> for Link {
    fn from((bandwidth, latency, wrong_data, retested): Packed) -> Self {
        Cell { bandwidth, latency, wrong_data, retested }.into()
    }
}

/// A link after the indices of its sender and its receiver.
pub type Placed = (usize, usize, Link);

/// Hosts are known by their index. A pair that was not measured is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    hosts: Vec<String>,
    cells: Vec<Option<Cell>>,
}

impl Matrix {
    /// The caller refuses more than [`MOST_HOSTS`].
    pub fn new(hosts: Vec<String>) -> Self {
        Self { cells: vec![None; hosts.len() * hosts.len()], hosts }
    }

    pub fn hosts(&self) -> &[String] {
        &self.hosts
    }

    pub fn get(&self, from: usize, to: usize) -> Option<Link> {
        self.cell(from, to).map(Link::from)
    }

    /// Replaces the link's values, but never forgets wrong data. A host has no link to itself, nor to an
    /// index past the last.
    pub fn set(&mut self, from: usize, to: usize, link: Link) {
        if let Some(place) = self.place(from, to) {
            let wrong_data = link.wrong_data || self.cells[place].is_some_and(|old| old.wrong_data);
            self.cells[place] = Some(Link { wrong_data, ..link }.into());
        }
    }

    /// Every measured link, with its sender and its receiver.
    pub fn links(&self) -> impl Iterator<Item = Placed> {
        let row =
            move |from| (0..self.hosts.len()).filter_map(move |to| Some((from, to, self.get(from, to)?)));
        (0..self.hosts.len()).flat_map(row)
    }

    pub(crate) fn cell(&self, from: usize, to: usize) -> Option<Cell> {
        self.cells[self.place(from, to)?]
    }

    fn place(&self, from: usize, to: usize) -> Option<usize> {
        let count = self.hosts.len();
        (from != to && from < count && to < count).then(|| from * count + to)
    }
}
