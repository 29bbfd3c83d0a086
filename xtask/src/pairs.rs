//! Two sides take turns, and a row of the table gives the median of their ratios.
//!
//! A machine's speed can move by a factor of two within minutes, so only neighbouring runs are compared.

use anyhow::Result;
use mpimark_results::stats;

use crate::machine;

pub const HEADING: &str =
    "| What | Pairs | First | Second | Ratio | 95% interval |\n|---|---:|---:|---:|---:|---|";

/// Runs both sides `count` times with the machine to themselves, each going first in every other pair.
pub fn take_turns<T>(count: usize, sides: [&dyn Fn() -> Result<T>; 2]) -> Result<Vec<[T; 2]>> {
    let _lock = machine::lock()?;
    let pair = |index: usize| {
        let mut pair = [sides[index % 2]()?, sides[1 - index % 2]()?];
        pair.rotate_left(index % 2);
        Ok(pair)
    };
    (0..count).map(pair).collect()
}

/// The interval is the sign test's, and needs six pairs.
pub fn row(title: &str, pairs: &[[f64; 2]]) -> String {
    let side = |side: usize| Vec::from_iter(pairs.iter().map(|pair| pair[side]));
    let ratios: Vec<f64> = pairs.iter().map(|[first, second]| first / second).collect();
    let [first, second, ratio] = [&side(0), &side(1), &ratios].map(|values| figure(median(values)));
    let interval =
        stats::median_interval(&ratios).map(|ends| ends.map(figure).join(" to ")).unwrap_or_default();
    format!("| {title} | {} | {first} | {second} | {ratio} | {interval} |", pairs.len())
}

pub fn median(values: &[f64]) -> f64 {
    stats::median(values).unwrap_or(f64::NAN)
}

/// At least four significant digits.
fn figure(value: f64) -> String {
    let places = if value.is_normal() { (3.0 - value.log10().floor()).max(0.0) as usize } else { 0 };
    format!("{value:.places$}")
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn the_order_alternates_and_each_side_keeps_its_column() {
        let clock = Cell::new(0);
        let side = |name| Ok((name, clock.replace(clock.get() + 1)));
        let pairs = take_turns(2, [&|| side('a'), &|| side('b')]).unwrap();
        assert_eq!(pairs, [[('a', 0), ('b', 1)], [('a', 3), ('b', 2)]]);
    }

    #[test]
    fn the_ratio_is_the_median_of_the_pairs_and_not_of_the_sides() {
        let pairs = [[1.0, 2.0], [30.0, 10.0], [20.0, 40.0]];
        assert_eq!(row("x", &pairs), "| x | 3 | 20.00 | 10.00 | 0.5000 |  |");
        assert!(row("x", &pairs.repeat(2)).ends_with("| 0.5000 | 0.5000 to 3.000 |"));
    }
}
