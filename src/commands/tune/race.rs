//! Which algorithms are still worth measuring at each size, and which has won there.

use std::collections::BTreeMap;

use mpimark_results::experiment::THRESHOLD;
use mpimark_results::stats;

/// After each round, how many challengers go on at a size, and how fast each must be beside the default. One
/// launch proves little, so the first round lets through those that only seemed a little slower.
pub const ROUNDS: [(usize, f64); 3] = [(3, 0.95), (2, 1.0 + THRESHOLD), (1, 1.0 + THRESHOLD)];
/// A challenger is dropped if the leader is this many times as fast.
const CLEAR_LEAD: f64 = 1.25;
/// A race that is cut short has winners after this many rounds.
const FEWEST_ROUNDS: usize = 2;

/// An algorithm by its index, or `None` for the default.
pub type Entrant = Option<usize>;

/// One collective on one number of ranks: by size, each entrant's time in each round.
pub struct Race {
    times: BTreeMap<u64, BTreeMap<Entrant, Vec<f64>>>,
    rounds: usize,
}

/// The median, over the rounds, of how many times as fast as the default each challenger is. The fastest first.
fn speedups(times: &BTreeMap<Entrant, Vec<f64>>) -> Vec<(usize, f64)> {
    let speedup = |(entrant, own): (&Entrant, &Vec<f64>)| {
        let by_round = times.get(&None)?.iter().zip(own).map(|(default, own)| default / own);
        entrant.zip(stats::median(&Vec::from_iter(by_round)))
    };
    let mut speedups = Vec::from_iter(times.iter().filter_map(speedup));
    speedups.sort_by(|a, b| b.1.total_cmp(&a.1));
    speedups
}

impl Race {
    pub fn new(sizes: &[u64], algorithms: usize) -> Self {
        let entrants =
            || [None].into_iter().chain((0..algorithms).map(Some)).map(|it| (it, Vec::new())).collect();
        Self { times: sizes.iter().map(|&size| (size, entrants())).collect(), rounds: 0 }
    }

    /// Who runs in the next round, and at which sizes. The default comes first.
    pub fn starters(&self) -> Vec<(Entrant, Vec<u64>)> {
        let mut sizes: BTreeMap<Entrant, Vec<u64>> = BTreeMap::new();
        for (&size, times) in self.times.iter().filter(|(_, times)| times.len() > 1) {
            times.keys().for_each(|&entrant| sizes.entry(entrant).or_default().push(size));
        }
        sizes.into_iter().collect()
    }

    pub fn record(&mut self, entrant: Entrant, size: u64, time: f64) {
        self.times
            .get_mut(&size)
            .and_then(|times| times.get_mut(&entrant))
            .into_iter()
            .for_each(|own| own.push(time));
    }

    /// At every size. Without the default, nothing can win.
    pub fn disqualify(&mut self, entrant: Entrant) {
        self.times
            .values_mut()
            .for_each(|times| times.retain(|&other, _| entrant.is_some() && other != entrant));
    }

    pub fn end_round(&mut self) {
        let (places, floor) = ROUNDS[self.rounds];
        self.rounds += 1;
        for times in self.times.values_mut() {
            let ranking = speedups(times);
            let floor = ranking.first().map_or(floor, |(_, leader)| floor.max(leader / CLEAR_LEAD));
            let survivors =
                Vec::from_iter(ranking.iter().take(places).filter(|(_, speedup)| *speedup > floor));
            times.retain(|entrant, _| entrant.is_none_or(|own| survivors.iter().any(|(it, _)| *it == own)));
        }
    }

    pub fn has_a_result(&self) -> bool {
        self.rounds >= FEWEST_ROUNDS
    }

    /// Every size, with the algorithm that has beaten the default there if one has.
    pub fn winners(&self) -> BTreeMap<u64, Entrant> {
        let winner = |times| speedups(times).first().map(|(it, _)| *it);
        self.times.iter().map(|(&size, times)| (size, winner(times))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the winners, and how many rows were measured.
    fn run(algorithms: usize, time: impl Fn(usize, Entrant, u64) -> f64) -> (Vec<Entrant>, usize) {
        let (mut race, mut rows) = (Race::new(&[1, 2, 3], algorithms), 0);
        for round in 0..ROUNDS.len() {
            for (entrant, sizes) in race.starters() {
                rows += sizes.len();
                sizes.into_iter().for_each(|size| race.record(entrant, size, time(round, entrant, size)));
            }
            race.end_round();
        }
        (race.winners().into_values().collect(), rows)
    }

    #[test]
    fn clear_losers_run_once_and_a_slight_gain_keeps_the_default() {
        let time = |_, entrant, size| match (entrant, size) {
            (None, _) => 1.0,
            (Some(4), 2) => 0.97,
            (Some(7), 3) => 0.5,
            _ => 2.0,
        };
        assert_eq!(run(10, time), (vec![None, None, Some(7)], 33 + 4 + 2));
    }

    #[test]
    fn one_bad_launch_of_the_default_makes_no_winner() {
        let time = |round, entrant: Entrant, _| if round == 0 && entrant.is_none() { 9.0 } else { 1.0 };
        assert_eq!(run(3, time).0, [None; 3]);
    }
}
