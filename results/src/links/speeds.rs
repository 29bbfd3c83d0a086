//! One measure of a matrix as speeds, so that higher is better: the bandwidths, or the inverses of the
//! latencies. The same analysis then serves both.

use super::matrix::{Cell, Matrix};

/// All that a host sends, or all that it receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    pub host: usize,
    pub sends: bool,
}

impl Side {
    pub fn all(hosts: usize) -> impl Iterator<Item = Self> {
        (0..hosts).flat_map(Self::both)
    }

    pub fn both(host: usize) -> [Self; 2] {
        [true, false].map(|sends| Self { host, sends })
    }

    /// Its place in [`Side::all`].
    pub fn index(self) -> usize {
        2 * self.host + usize::from(!self.sends)
    }

    /// The sender and the receiver of its link with `peer`.
    pub fn link(self, peer: usize) -> (usize, usize) {
        if self.sends { (self.host, peer) } else { (peer, self.host) }
    }

    /// The other end of that link.
    pub fn facing(self, peer: usize) -> Self {
        Self { host: peer, sends: !self.sends }
    }
}

pub struct Speeds<'a> {
    pub matrix: &'a Matrix,
    pub hosts: usize,
    /// A speed below this share of the expected one is slow.
    pub slow: f32,
    /// A speed above this share is clearly sound. Between the two, it is no evidence either way.
    pub sound: f32,
    /// For each side, a speed for each peer, or NaN. Both directions are stored, to be read in order.
    values: Vec<f32>,
}

impl<'a> Speeds<'a> {
    /// `speed` leaves a link out by giving none.
    pub fn new(matrix: &'a Matrix, slow: f32, speed: impl Fn(usize, usize, Cell) -> Option<f32>) -> Self {
        let hosts = matrix.hosts().len();
        let mut values = vec![f32::NAN; 2 * hosts * hosts];
        for from in 0..hosts {
            for to in 0..hosts {
                if let Some(value) = matrix.cell(from, to).and_then(|cell| speed(from, to, cell)) {
                    values[2 * from * hosts + to] = value;
                    values[(2 * to + 1) * hosts + from] = value;
                }
            }
        }
        Self { matrix, hosts, slow, sound: slow.sqrt(), values }
    }

    /// By peer, with NaN where there is none.
    pub fn row(&self, side: Side) -> &[f32] {
        &self.values[side.index() * self.hosts..][..self.hosts]
    }

    /// Each peer that has a speed.
    pub fn of(&self, side: Side) -> impl Iterator<Item = (usize, f32)> {
        self.row(side).iter().copied().enumerate().filter(|(_, speed)| !speed.is_nan())
    }

    pub fn is_retested(&self, (from, to): (usize, usize)) -> bool {
        self.matrix.cell(from, to).is_some_and(|cell| cell.retested)
    }

    /// The middle of the speeds that are not slow beside the fastest.
    pub fn best(&self, speeds: impl IntoIterator<Item = f32>) -> Option<f32> {
        let mut speeds = Vec::from_iter(speeds);
        let fastest = speeds.iter().copied().reduce(f32::max)?;
        speeds.retain(|&speed| speed >= self.slow * fastest);
        quantile(speeds, 0.5)
    }
}

/// Of two middle values, the median is the upper: faults only ever lower a speed.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    let place = ((values.len() as f32 * share) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}
