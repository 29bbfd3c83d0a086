//! The exact two-sample rank test (Wilcoxon, Mann and Whitney) on ratios, and the interval that inverts it.

use std::collections::HashMap;

use crate::stats;

/// With more launches a side, the orders of the two sides could not be counted in 128 bits.
pub const MOST_LAUNCHES: usize = 64;

/// Keeps the distribution for each pair of launch counts that it has met.
#[derive(Default)]
pub struct RankTest(HashMap<[usize; 2], Vec<f64>>);

pub struct Evidence {
    /// Of the true ratio, at 95%. It needs four launches a side.
    pub interval: Option<[f64; 2]>,
    /// Two-sided, against a true ratio that lies within the bounds.
    pub p: f64,
}

/// Zero to zero, as in a bandwidth of empty messages, is no change.
pub fn ratio(old: f64, new: f64) -> f64 {
    if old == new { 1.0 } else { new / old }
}

impl RankTest {
    pub fn weigh(&mut self, old: &[f64], new: &[f64], [lowest, highest]: [f64; 2]) -> Evidence {
        let (old, new) = (thinned(old), thinned(new));
        let ratios: Vec<f64> =
            old.iter().flat_map(|&old| new.iter().map(move |&new| ratio(old, new))).collect();
        let ratios = stats::sorted(&ratios);
        let tail = self.0.entry([old.len(), new.len()]).or_insert_with(|| lower_tail(old.len(), new.len()));

        // A ratio on a bound speaks against a change, which keeps the test valid when values are tied.
        let not_above = ratios.partition_point(|&ratio| ratio <= highest);
        let not_below = ratios.len() - ratios.partition_point(|&ratio| ratio < lowest);
        let outside = tail.partition_point(|&chance| chance <= 0.025).checked_sub(1);
        Evidence {
            interval: outside.map(|outside| [ratios[outside], ratios[ratios.len() - 1 - outside]]),
            p: (2.0 * tail[not_above.min(not_below)]).min(1.0),
        }
    }
}

/// Evenly spaced launches, which are as independent as all of them.
fn thinned(launches: &[f64]) -> Vec<f64> {
    let count = launches.len().min(MOST_LAUNCHES);
    (0..count).map(|index| launches[index * launches.len() / count]).collect()
}

/// For each count, the chance that at most so many of the old-new pairs have the new value first, if all
/// orders are alike.
fn lower_tail(old: usize, new: usize) -> Vec<f64> {
    // The numbers of orders are the coefficients of the product of (1 - q^(old + k)) / (1 - q^k) over k.
    let mut orders = vec![0i128; old * new + 1];
    orders[0] = 1;
    for k in 1..=new {
        (old + k..orders.len()).rev().for_each(|power| orders[power] -= orders[power - old - k]);
        (k..orders.len()).for_each(|power| orders[power] += orders[power - k]);
    }
    let (total, mut so_far) = (orders.iter().sum::<i128>(), 0);
    let chance = |count| {
        so_far += count;
        so_far as f64 / total as f64
    };
    orders.iter().map(chance).collect()
}

/// The p-value when every launch of one side lies beyond every launch of the other.
pub fn smallest_p(old: usize, new: usize) -> f64 {
    let (old, new) = (old.min(MOST_LAUNCHES), new.min(MOST_LAUNCHES));
    (1..=new).map(|k| k as f64 / (old + k) as f64).product::<f64>() * 2.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seeded::Uniform;

    #[test]
    fn the_distribution_is_that_of_all_orders_counted_one_by_one() {
        for (old, new) in [(1, 1), (1, 6), (5, 2), (4, 4), (8, 8)] {
            let orders = (0u32..1 << (old + new)).filter(|is_new| is_new.count_ones() as usize == new);
            let pairs = |is_new: u32| -> usize {
                let olds = (0..old + new).filter(|place| is_new >> place & 1 == 0);
                olds.map(|place| (is_new & ((1 << place) - 1)).count_ones() as usize).sum()
            };
            let counts: Vec<usize> = orders.map(pairs).collect();
            let share =
                |most| counts.iter().filter(|&&count| count <= most).count() as f64 / counts.len() as f64;
            assert_eq!(lower_tail(old, new), (0..=old * new).map(share).collect::<Vec<_>>());
        }
    }

    #[test]
    fn separate_sides_give_the_smallest_p() {
        for count in [1, 4, 8, MOST_LAUNCHES, 1000] {
            let p = RankTest::default().weigh(&vec![1.0; count], &vec![2.0; count], [1.0, 1.0]).p;
            assert!((p / smallest_p(count, count) - 1.0).abs() < 1e-12, "{count}: {p}");
        }
        assert!((smallest_p(8, 8) * 6435.0 - 1.0).abs() < 1e-12);
    }

    #[test]
    fn ties_and_zeros_are_no_evidence() {
        for value in [0.0, 0.25] {
            let evidence = RankTest::default().weigh(&[value; 8], &[value; 8], [1.0, 1.0]);
            assert_eq!((evidence.p, evidence.interval), (1.0, Some([1.0, 1.0])));
        }
    }

    #[test]
    fn intervals_cover_at_their_stated_rate_and_agree_with_the_test() {
        let (mut uniform, mut test) = (Uniform::new(30), RankTest::default());
        assert_eq!(test.weigh(&[1.0; 3], &[2.0; 3], [1.0, 1.0]).interval, None);
        for (old, new) in [(4, 4), (8, 8), (5, 20)] {
            let mut skewed =
                |count, scale: f64| (0..count).map(|_| scale / uniform.fraction()).collect::<Vec<_>>();
            let covers = |_: &usize| {
                let Evidence { interval, p } = test.weigh(&skewed(old, 1.0), &skewed(new, 1.3), [1.3, 1.3]);
                let covers = interval.is_some_and(|[low, high]| (low..=high).contains(&1.3));
                assert_eq!(covers, p > 0.05);
                covers
            };
            let rate = (0..4000).filter(covers).count() as f64 / 4000.0;
            assert!((0.94..0.98).contains(&rate), "{old} and {new} launches: {rate}");
        }
    }
}
