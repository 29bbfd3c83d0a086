//! Order statistics. Nothing here assumes a distribution.

/// The fewest independent samples whose range is a 95% interval for their median.
pub const FEWEST: usize = 6;
/// Successive iterations resemble each other, so an interval within one launch rests on the medians of
/// this many consecutive blocks of them.
pub const BLOCKS: usize = 12;

pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_unstable_by(f64::total_cmp);
    values
}

pub fn median(values: &[f64]) -> Option<f64> {
    let (mut values, middle) = (values.to_vec(), values.len().checked_sub(1)? / 2);
    let even = values.len() % 2 == 0;
    let (_, &mut low, above) = values.select_nth_unstable_by(middle, f64::total_cmp);
    Some(if even { low.midpoint(above.iter().copied().fold(f64::INFINITY, f64::min)) } else { low })
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// By nearest rank: the smallest sample that at least `percent` of them do not exceed.
pub fn percentile(sorted: &[f64], percent: u8) -> Option<f64> {
    sorted.get((sorted.len() * usize::from(percent)).div_ceil(100).saturating_sub(1)).copied()
}

/// An interval that holds the true median at least 95% of the time, given independent samples.
pub fn median_interval(samples: &[f64]) -> Option<[f64; 2]> {
    // The number of samples below the median is binomial: leave out as many as 2.5% allows at each end.
    let count = samples.len();
    let (mut log_chance, mut tail, mut outside) = (count as f64 * 0.5f64.ln(), 0.0, 0);
    while tail + log_chance.exp() <= 0.025 {
        tail += log_chance.exp();
        log_chance += ((count - outside) as f64 / (outside + 1) as f64).ln();
        outside += 1;
    }
    let (sorted, low) = (sorted(samples), outside.checked_sub(1)?);
    Some([sorted[low], sorted[count - 1 - low]])
}

/// The interval for a series of successive iterations, from its blocks. It always holds their median.
pub fn series_interval(series: &[f64]) -> Option<[f64; 2]> {
    let blocks = BLOCKS.min(series.len());
    let block = |index: usize| &series[index * series.len() / blocks..(index + 1) * series.len() / blocks];
    let medians: Vec<f64> = (0..blocks).filter_map(|index| median(block(index))).collect();
    let ([low, high], middle) = (median_interval(&medians)?, median(series)?);
    Some([low.min(middle), high.max(middle)])
}

/// Half the width of a series' interval as a share of its median, or infinity if it has none.
pub fn half_width(series: &[f64]) -> f64 {
    match (series_interval(series), median(series)) {
        (Some([low, high]), Some(median)) if median > 0.0 => (high - low) / 2.0 / median,
        _ => f64::INFINITY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seeded::Uniform;

    #[test]
    fn medians_and_percentiles_of_known_samples() {
        assert_eq!([&[][..], &[3.0], &[4.0, 1.0, 3.0, 2.0]].map(median), [None, Some(3.0), Some(2.5)]);
        let ranks =
            [0, 5, 25, 26, 50, 90, 100].map(|percent| percentile(&[1.0, 2.0, 3.0, 4.0], percent).unwrap());
        assert_eq!(ranks, [1.0, 1.0, 1.0, 2.0, 2.0, 4.0, 4.0]);
    }

    #[test]
    fn intervals_take_the_order_statistics_of_the_sign_test() {
        let interval =
            |count: usize| median_interval(&(1..=count).map(|rank| rank as f64).collect::<Vec<_>>());
        assert_eq!([interval(0), interval(FEWEST - 1)], [None, None]);
        assert_eq!([FEWEST, 12, 100].map(interval), [[1.0, 6.0], [3.0, 10.0], [40.0, 61.0]].map(Some));
        assert_eq!(interval(10_000), Some([4902.0, 5099.0]));
    }

    fn coverage(truth: f64, mut interval: impl FnMut() -> Option<[f64; 2]>) -> f64 {
        let covers = |[low, high]: [f64; 2]| low <= truth && truth <= high;
        (0..2000).filter(|_| covers(interval().unwrap())).count() as f64 / 2000.0
    }

    #[test]
    fn intervals_cover_a_skewed_median_at_their_stated_rate() {
        let mut uniform = Uniform::new(10);
        for count in [6, 8, 12, 30, 100] {
            let rate = coverage(2f64.ln(), || {
                median_interval(&(0..count).map(|_| -uniform.fraction().ln()).collect::<Vec<_>>())
            });
            assert!((0.945..0.998).contains(&rate), "{count} samples: {rate}");
        }
    }

    #[test]
    fn blocks_cover_where_correlated_iterations_taken_singly_do_not() {
        let mut uniform = Uniform::new(11);
        let mut series = || -> Vec<f64> {
            let mut level = 0.0;
            let mut step = || {
                level = 0.8 * level + uniform.fraction() - 0.5;
                level
            };
            (0..600).map(|_| step()).collect()
        };
        assert!(coverage(0.0, || median_interval(&series())) < 0.7);
        assert!(coverage(0.0, || series_interval(&series())) >= 0.94);
    }
}
