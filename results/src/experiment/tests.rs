use std::sync::Arc;

use super::*;
use crate::Setup;
use crate::seeded::Uniform;

fn row(side: &str, size: u64, launches: Vec<f64>) -> Row {
    let mut key = Key { benchmark: "latency".into(), size: Some(size), ..Key::default() };
    key.set_side(side);
    Row { key, launches, ..Row::default() }
}

fn outcomes(rows: &[Row]) -> Vec<Outcome<'_>> {
    Experiment::of(rows).unwrap().contests.into_iter().map(|contest| contest.outcome).collect()
}

fn steady<const N: usize>(times: [f64; N]) -> Vec<Row> {
    ["a", "b", "c"].iter().zip(times).map(|(side, time)| row(side, 8, vec![time; 8])).collect()
}

fn won(winner: &'static str, over: &'static str, factor: f64) -> [Outcome<'static>; 1] {
    [Outcome::Won { winner, over, factor, interval: [factor; 2] }]
}

#[test]
fn the_first_side_wins_only_if_it_beats_all_others() {
    assert_eq!(outcomes(&steady([4.0, 2.0, 1.0])), won("c", "a", 4.0));
    assert_eq!(outcomes(&steady([1.0, 4.0, 2.0])), won("a", "c", 2.0));
    assert_eq!(outcomes(&steady([1.0, 4.0, 1.0])), [Outcome::Lost { losers: vec!["b"] }]);
    assert_eq!(outcomes(&steady([1.0, 1.04])), [Outcome::NothingShown]);
    assert_eq!(outcomes(&[row("a", 8, vec![1.0; 5]), row("b", 8, vec![9.0; 5])]), [Outcome::Untested]);
}

#[test]
fn a_higher_bandwidth_wins() {
    let mut rows = steady([1.0, 2.0]);
    rows.iter_mut().for_each(|row| row.key.unit = Unit::MegabytesPerSecond);
    assert_eq!(outcomes(&rows), won("b", "a", 2.0));
}

#[test]
fn each_rank_count_is_a_contest_of_its_own() {
    let on = |ranks, rows: Vec<Row>| {
        let setup = Arc::new(Setup { ranks, ..Setup::default() });
        rows.into_iter().map(move |row| Row { key: Key { setup: setup.clone(), ..row.key }, ..row })
    };
    let rows = Vec::from_iter(on(2, steady([1.0, 2.0])).chain(on(4, steady([2.0, 1.0]))));
    assert_eq!(outcomes(&rows), [won("a", "b", 2.0), won("b", "a", 2.0)].concat());
}

/// The machine's speed moves fourfold from turn to turn, and a burst ruins one launch in twenty.
#[test]
fn drift_and_bursts_neither_make_a_winner_nor_hide_one() {
    let (mut uniform, turns) = (Uniform::new(40), turns_needed(20));
    let mut has_winner = |slowdown: f64| {
        let speeds = Vec::from_iter((0..turns).map(|_| 1.0 + 3.0 * uniform.fraction()));
        let mut rows = Vec::new();
        for (side, cost) in [("a", 1.0), ("b", slowdown)] {
            let launch = |speed| {
                let burst = if uniform.fraction() < 0.05 { 50.0 } else { 1.0 };
                speed * cost * burst * (1.0 + 0.2 * uniform.fraction())
            };
            let launches = Vec::from_iter(speeds.iter().map(launch));
            rows.extend((0..20).map(|size| row(side, size, launches.clone())));
        }
        outcomes(&rows).iter().any(|outcome| matches!(outcome, Outcome::Won { .. }))
    };
    assert!((0..200).filter(|_| has_winner(1.0)).count() <= 2);
    assert!((0..200).filter(|_| has_winner(1.3)).count() >= 196);
}
