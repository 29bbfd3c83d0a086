//! Rounds of disjoint pairs in which every two hosts meet exactly once, as in a round-robin tournament.

use crate::random::mix;

#[derive(Clone, Copy)]
pub struct Rounds {
    pub hosts: usize,
}

impl Rounds {
    /// With an odd number of hosts, each sits out one round.
    pub fn count(self) -> usize {
        self.hosts - 1 + self.hosts % 2
    }

    /// Hosts meet in the round that is their sum. The one that this pairs with itself meets the last host, if
    /// that is left over.
    pub fn partner(self, round: usize, host: usize) -> Option<usize> {
        let count = self.count();
        if host == count {
            return Some(round * count.div_ceil(2) % count);
        }
        let partner = (round + count - host) % count;
        if partner != host { Some(partner) } else { (count < self.hosts).then_some(count) }
    }

    /// All rounds, or so many of them. Any two cover every host. They are scattered, since neighbouring rounds
    /// give a host neighbouring partners, which tend to share a switch.
    pub fn sample(self, most: Option<usize>) -> Vec<usize> {
        let mut rounds: Vec<usize> = (0..self.count()).collect();
        rounds.sort_by_key(|&round| mix(0, round as u64));
        rounds.truncate(most.unwrap_or(usize::MAX));
        rounds
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random::for_all;

    #[test]
    fn each_host_meets_each_other_once_and_the_two_agree_on_when() {
        for hosts in 2..40 {
            let rounds = Rounds { hosts };
            for host in 0..hosts {
                let meetings = rounds
                    .sample(None)
                    .into_iter()
                    .filter_map(|round| Some((rounds.partner(round, host)?, round)));
                let mut partners = Vec::new();
                for (partner, round) in meetings {
                    assert_eq!(rounds.partner(round, partner), Some(host));
                    partners.push(partner);
                }
                partners.sort_unstable();
                assert!(
                    partners.into_iter().eq((0..hosts).filter(|&other| other != host)),
                    "{host} of {hosts}"
                );
            }
        }
    }

    #[test]
    fn a_sample_covers_every_host_with_different_partners() {
        for_all(50, (9..3000usize, 2..8usize), |(hosts, most)| {
            let rounds = Rounds { hosts };
            let sample = rounds.sample(Some(most));
            for host in 0..hosts {
                let partners: BTreeSet<_> =
                    sample.iter().filter_map(|&round| rounds.partner(round, host)).collect();
                assert!((most - 1..=most).contains(&partners.len()));
            }
        });
    }
}
