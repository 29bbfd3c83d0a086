//! The correction for the number of rows: Benjamini and Hochberg's false discovery rate.
//!
//! A rank test's p-value has a floor, 1/6435 with eight launches a side. Dividing 5% by a full run's rows,
//! as Bonferroni and Holm do, goes below it and could flag nothing. This procedure lets rows that change
//! together support each other, and when nothing has changed it still flags any row in at most 5% of cases.

use super::rank_test::{MOST_LAUNCHES, smallest_p};

pub const LEVEL: f64 = 0.05;

/// For each p-value, the lowest false discovery rate at which its row is flagged.
pub fn corrected(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut rates, mut lowest) = (vec![1.0; order.len()], 1.0f64);
    for (rank, &row) in order.iter().enumerate().rev() {
        lowest = lowest.min(p_values[row] * order.len() as f64 / (rank + 1) as f64);
        rates[row] = lowest;
    }
    rates
}

/// Whether a row with these launches could be flagged at all.
pub fn can_tell([old, new]: [usize; 2]) -> bool {
    smallest_p(old, new) <= LEVEL
}

/// How many of the rows must change together for any to be flagged.
pub fn rows_needed([old, new]: [usize; 2], rows: usize) -> usize {
    (smallest_p(old, new) * rows as f64 / LEVEL).ceil() as usize
}

/// The launches a side with which one changed row among these can be flagged.
pub fn launches_needed(rows: usize) -> usize {
    (1..MOST_LAUNCHES).find(|&count| rows_needed([count; 2], rows) <= 1).unwrap_or(MOST_LAUNCHES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_p_value_is_scaled_by_its_rank_and_none_passes_a_larger_one() {
        assert_eq!(corrected(&[0.5, 0.125, 0.015625, 0.15625]), [0.5, 0.625 / 3.0, 0.0625, 0.625 / 3.0]);
    }

    #[test]
    fn more_rows_need_more_launches() {
        assert_eq!([1, 23, 1000].map(launches_needed), [4, 6, 9]);
        assert_eq!([1, 23, 1000].map(|rows| rows_needed([8, 8], rows)), [1, 1, 4]);
        assert_eq!([[3, 3], [1, 8], [4, 4]].map(can_tell), [false, false, true]);
    }
}
