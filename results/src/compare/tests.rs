//! Whole comparisons of simulated runs.

use super::*;
use crate::Origin;
use crate::seeded::Uniform;
use crate::{Key, Results, Run};

const SIZES: usize = 23;

/// Eight launches of `rows` latencies. `shared` is the part of the noise that a launch gives all its rows.
/// The first `slowed` rows take a microsecond more.
fn simulate(uniform: &mut Uniform, rows: usize, shared: f64, slowed: usize) -> Measured {
    // Skewed, as timings are: a launch is 14% slow at the median, and one in twelve is 50% slow or more.
    let mut noise = || -0.2 * uniform.fraction().ln();
    let moods: [f64; 8] = std::array::from_fn(|_| noise());
    let mut row = |index: usize| {
        let size = 1u64 << (index % SIZES);
        let time = 0.3 + size as f64 / 5000.0 + f64::from(index < slowed);
        let launches = moods.map(|mood| time * (1.0 + shared * mood + (1.0 - shared) * noise())).to_vec();
        let key = Key { benchmark: format!("b{}", index / SIZES), size: Some(size), ..Key::default() };
        Row { key, launches, ..Row::default() }
    };
    let results = Results { results: (0..rows).map(&mut row).collect(), ..Results::new(Run::default()) };
    Measured { results, origin: Origin::Json }
}

#[test]
fn a_send_slowed_by_a_microsecond_is_flagged_among_any_number_of_rows() {
    let mut uniform = Uniform::new(40);
    for rows in [1, SIZES, 1000, 2000] {
        for shared in [0.0, 0.5, 0.9, 1.0] {
            // Four benchmarks time a blocking send; here only two do.
            let [old, new] = [0, 2 * SIZES].map(|slowed| simulate(&mut uniform, rows, shared, slowed));
            let compared = compare(&old, &new, 0.05);
            assert_eq!(compared[0].verdict, RowVerdict::Slower, "{rows} rows, {shared} shared");
        }
    }
}

#[test]
fn nineteen_of_twenty_comparisons_of_a_thing_with_itself_are_quiet() {
    let mut uniform = Uniform::new(41);
    for (rows, trials) in [(1, 400), (SIZES, 200), (1000, 20)] {
        for shared in [0.0, 0.7, 1.0] {
            let is_quiet = |_: &usize| {
                let [old, new] = [0, 0].map(|slowed| simulate(&mut uniform, rows, shared, slowed));
                compare(&old, &new, 0.05).iter().all(|entry| entry.verdict == RowVerdict::Quiet)
            };
            let quiet = (0..trials).filter(is_quiet).count();
            assert!(quiet * 20 >= trials * 19, "{rows} rows, {shared} shared: {quiet} of {trials}");
        }
    }
}

#[test]
fn the_correction_alone_keeps_false_alarms_to_its_level() {
    let mut uniform = Uniform::new(42);
    for shared in [0.0, 0.7] {
        let is_loud = |_: &usize| {
            let [old, new] = [0, 0].map(|slowed| simulate(&mut uniform, SIZES, shared, slowed));
            compare(&old, &new, 0.0).iter().any(|entry| entry.verdict != RowVerdict::Quiet)
        };
        let loud = (0..500).filter(is_loud).count();
        assert!((1..=25).contains(&loud), "{shared} shared: {loud} of 500");
    }
}
