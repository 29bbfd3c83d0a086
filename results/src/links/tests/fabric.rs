//! A made-up cluster, measured as `mpimark links` measures a real one: in noisy rounds, then by retests.

use crate::links::{Diagnosis, Link, Matrix, Reason, TOLERANCE, explain, outliers};
use crate::seeded::Uniform;

pub const RATE: f64 = 1000.0;

/// A sender and a receiver, of which `None` is every host.
pub type Ends = (Option<usize>, Option<usize>);

#[derive(Clone, Debug, Default)]
pub struct Fabric {
    /// The switch of each host.
    pub switches: Vec<usize>,
    /// The rate out of each switch, which the pairs of a round share.
    pub trunks: Vec<f64>,
    /// With their share of the rate.
    pub slow: Vec<(Ends, f64)>,
    pub delayed: Vec<Ends>,
    pub corrupt: Vec<Ends>,
    /// All, if none.
    pub rounds: Option<usize>,
    pub seed: u8,
}

fn covers((sender, receiver): Ends, from: usize, to: usize) -> bool {
    sender.is_none_or(|host| host == from) && receiver.is_none_or(|host| host == to)
}

impl Fabric {
    pub fn flat(hosts: usize, seed: u8) -> Self {
        Self::switched(&[hosts], 1.0, seed)
    }

    /// Hosts are dealt to the switches at random.
    pub fn switched(sizes: &[usize], trunk: f64, seed: u8) -> Self {
        let mut switches: Vec<usize> =
            sizes.iter().enumerate().flat_map(|(switch, &size)| vec![switch; size]).collect();
        let mut uniform = Uniform::new(seed);
        switches.sort_by_cached_key(|_| uniform.fraction().to_bits());
        Self { switches, trunks: vec![trunk * RATE; sizes.len()], seed, ..Self::default() }
    }

    pub fn with(self, slow: &[(Ends, f64)]) -> Self {
        Self { slow: slow.into(), ..self }
    }

    pub fn groups(&self) -> Vec<Vec<String>> {
        let groups = crate::groups::grouped(0..self.switches.len(), |&host| self.switches[host]);
        groups.iter().map(|group| group.iter().map(usize::to_string).collect()).collect()
    }

    fn alone(&self, from: usize, to: usize, sharers: usize, uniform: &mut Uniform) -> Link {
        let shares = self.slow.iter().filter(|(ends, _)| covers(*ends, from, to)).map(|fault| fault.1);
        let mut bandwidth = RATE * shares.fold(1.0, f64::min);
        // A queue at a slow port delays both directions.
        let is_queued = self.slow.iter().any(|(ends, _)| covers(*ends, from, to) || covers(*ends, to, from));
        let is_delayed = self.delayed.iter().any(|&ends| covers(ends, from, to) || covers(ends, to, from));
        if self.switches[from] != self.switches[to] {
            let trunk = self.trunks[self.switches[from]];
            bandwidth =
                bandwidth.min(
                    trunk
                        .min(trunk / sharers as f64 * (0.6 + 0.8 * uniform.fraction()))
                        .max(if sharers == 1 { trunk } else { 0.0 }),
                );
        }
        Link {
            bandwidth: bandwidth * (0.96 + 0.04 * uniform.fraction()),
            latency: (1.0 + uniform.fraction())
                * if is_delayed {
                    500.0
                } else if is_queued {
                    200.0
                } else {
                    10.0
                },
            wrong_data: self.corrupt.iter().any(|&ends| covers(ends, from, to)),
            retested: true,
        }
    }

    /// One link in twenty reads 20% to 50% low, and latencies scatter fivefold and now and then fiftyfold.
    pub fn in_rounds(&self) -> Matrix {
        let (hosts, mut uniform) = (self.switches.len(), Uniform::new(self.seed ^ 0x55));
        let mut matrix = Matrix::new((0..hosts).map(|host| host.to_string()).collect());
        let circle = (hosts - 1) | 1;
        for round in 0..self.rounds.map_or(circle, |rounds| rounds.min(circle)) {
            let partner = |host| {
                Some((2 * (round + circle) - host) % circle).filter(|&other| other != host).unwrap_or(circle)
            };
            let pairs =
                (0..circle.min(hosts)).map(|host| (host, partner(host))).filter(|&(a, b)| a < b && b < hosts);
            let links = Vec::from_iter(pairs.flat_map(|(a, b)| [(a, b), (b, a)]));
            let mut sharers = vec![0; self.trunks.len()];
            links.iter().for_each(|&(a, b)| {
                sharers[self.switches[a]] += usize::from(self.switches[a] != self.switches[b])
            });
            for (from, to) in links {
                let mut link = self.alone(from, to, sharers[self.switches[from]], &mut uniform);
                link.bandwidth *=
                    if uniform.fraction() < 0.05 { 0.5 + 0.3 * uniform.fraction() } else { 1.0 };
                link.latency *=
                    if uniform.fraction() < 0.01 { 50.0 } else { 5f64.powf(uniform.fraction().powi(2)) };
                matrix.set(from, to, Link { retested: false, ..link });
            }
        }
        matrix
    }

    /// The matrix once no outlier lacks a retest, and how many retests that took.
    pub fn retested(&self) -> (Matrix, usize) {
        let (mut matrix, mut uniform, mut count) = (self.in_rounds(), Uniform::new(self.seed ^ 0xaa), 0);
        loop {
            let mut open = outliers(&matrix, TOLERANCE);
            open.retain(|&(from, to)| !matrix.get(from, to).is_some_and(|link| link.retested));
            if open.is_empty() {
                return (matrix, count);
            }
            count += open.len();
            open.into_iter()
                .for_each(|(from, to)| matrix.set(from, to, self.alone(from, to, 1, &mut uniform)));
        }
    }

    pub fn diagnosis(&self) -> Diagnosis {
        explain(&self.retested().0, TOLERANCE)
    }

    /// The faults that were built in.
    pub fn faults(&self) -> Vec<(Ends, Reason)> {
        let both_ways = |&(from, to): &Ends| [(from, to), (to, from)].map(|ends| (ends, Reason::HighLatency));
        let mut faults = Vec::from_iter(self.slow.iter().map(|fault| (fault.0, Reason::Slow)));
        faults.extend(self.delayed.iter().flat_map(both_ways));
        faults.extend(self.corrupt.iter().map(|&ends| (ends, Reason::WrongData)));
        faults.sort();
        faults
    }
}

pub fn accused(diagnosis: &Diagnosis) -> Vec<(Ends, Reason)> {
    let index = |name: &Option<String>| name.as_ref().map(|name| name.parse().unwrap());
    let mut accused =
        Vec::from_iter(diagnosis.suspects.iter().map(|it| ((index(&it.from), index(&it.to)), it.reason)));
    accused.sort();
    accused
}
