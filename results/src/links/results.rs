//! A run of `mpimark links`, with its verdict.

use super::speeds::quantile;
use super::{Diagnosis, Link, Matrix, Reason, Suspect, explain};
use crate::Run;
use crate::limits::Breach;

#[derive(Clone, Debug)]
pub struct LinkResults {
    pub run: Run,
    /// The bytes of a message in the bandwidth test.
    pub size: u64,
    pub tolerance: f64,
    pub matrix: Matrix,
    /// The hosts that could not be reached, and that the run went on without.
    pub cut_off: Vec<String>,
    /// How many rounds were run, and how many cover every pair.
    pub rounds: [usize; 2],
    pub diagnosis: Diagnosis,
    pub breaches: Vec<Breach>,
}

impl LinkResults {
    /// Derives the diagnosis. A host that is cut off is a suspect as sender and as receiver, and for nothing else.
    pub fn new(
        run: Run,
        size: u64,
        tolerance: f64,
        matrix: Matrix,
        cut_off: Vec<String>,
        rounds: [usize; 2],
    ) -> Self {
        let mut diagnosis = explain(&matrix, tolerance);
        diagnosis.suspects.retain(|suspect| !suspect.hosts().any(|host| cut_off.contains(host)));
        let links = matrix.hosts().len().saturating_sub(1);
        let suspect =
            |(from, to)| Suspect { from, to, reason: Reason::CutOff, value: None, typical: None, links };
        let ends = cut_off.iter().flat_map(|host| [(Some(host.clone()), None), (None, Some(host.clone()))]);
        diagnosis.suspects.splice(..0, ends.map(suspect));
        Self { run, size, tolerance, matrix, cut_off, rounds, diagnosis, breaches: Vec::new() }
    }

    /// Each host's group, as an index into the diagnosis's.
    pub(crate) fn membership(&self) -> Vec<Option<usize>> {
        let groups = self.diagnosis.groups.iter().enumerate();
        let group_of: std::collections::HashMap<&String, usize> =
            groups.flat_map(|(index, hosts)| hosts.iter().map(move |host| (host, index))).collect();
        self.matrix.hosts().iter().map(|host| group_of.get(host).copied()).collect()
    }

    /// The median bandwidth and latency of the links within groups, and of those between groups. Without groups,
    /// all links are of the first kind.
    pub(crate) fn medians(&self) -> [Option<[f64; 2]>; 2] {
        let (group_of, is_flat) = (self.membership(), self.diagnosis.groups.is_empty());
        [true, false].map(|within| {
            let is_meant = |&(from, to, _): &(usize, usize, Link)| match (group_of[from], group_of[to]) {
                (Some(from), Some(to)) => (from == to) == within,
                _ => is_flat && within,
            };
            let median = |value: fn(Link) -> f64| {
                let values = self.matrix.links().filter(is_meant).map(|(_, _, link)| value(link) as f32);
                quantile(values, 0.5).map(f64::from)
            };
            Some([median(|link| link.bandwidth)?, median(|link| link.latency)?])
        })
    }
}
