//! The sign test on the turns of two sides. It asks only which side was ahead in each turn, so a burst of load
//! that ruins a turn costs one vote, however large its effect.

use crate::compare::correction::LEVEL;

/// Turns that may go against a real difference without hiding it.
const UPSETS: usize = 2;

/// The chance of so few heads or so few tails in this many tosses.
fn two_sided_tail(fewest: usize, tosses: usize) -> f64 {
    let mut log_chance = tosses as f64 * 0.5f64.ln();
    let chance = |heads: usize| {
        let chance = log_chance.exp();
        log_chance += ((tosses - heads) as f64 / (heads + 1) as f64).ln();
        chance
    };
    (2.0 * (0..=fewest).map(chance).sum::<f64>()).min(1.0)
}

/// Two-sided, against a median ratio between `1 / bound` and `bound`.
pub fn p_value(ratios: &[f64], bound: f64) -> f64 {
    let above = ratios.iter().filter(|&&ratio| ratio > bound).count();
    let below = ratios.iter().filter(|&&ratio| ratio < 1.0 / bound).count();
    two_sided_tail(ratios.len() - above.max(below), ratios.len())
}

/// The turns with which one real difference among so many comparisons is shown.
pub fn turns_needed(comparisons: usize) -> usize {
    let is_enough = |&turns: &usize| two_sided_tail(UPSETS, turns) * comparisons.max(1) as f64 <= LEVEL;
    (UPSETS..).find(is_enough).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_turns_past_the_bound_are_votes() {
        let p = |ratios: &[f64]| (p_value(ratios, 1.05) * 64.0).round();
        assert_eq!([p(&[2.0; 6]), p(&[0.5; 6]), p(&[1.04; 6])], [2.0, 2.0, 64.0]);
        assert_eq!(p(&[2.0, 2.0, 2.0, 2.0, 2.0, 0.001]), 14.0);
    }

    #[test]
    fn more_comparisons_need_more_turns() {
        assert_eq!([1, 23, 2000].map(turns_needed), [12, 18, 25]);
    }
}
