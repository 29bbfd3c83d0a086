//! Logarithmic axes, and where their ticks go.

use crate::write::bytes;

const MOST_TICKS: usize = 7;

pub struct Axis {
    /// The logarithms of the values at the two ends.
    logs: [f64; 2],
    /// The coordinates of the two ends.
    ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From the smallest size to the largest, with ticks at powers of two.
    pub fn of_sizes([smallest, largest]: [u64; 2], ends: [f64; 2]) -> Self {
        let powers = (0..u64::BITS).filter(|power| (smallest..=largest).contains(&(1 << power)));
        let step = powers.clone().count().div_ceil(MOST_TICKS).max(1) as u32;
        let mut sizes: Vec<u64> = powers.filter(|power| power % step == 0).map(|power| 1 << power).collect();
        if sizes.len() < 2 {
            sizes = vec![smallest, largest];
        }
        let ticks = sizes.into_iter().map(|size| (size as f64, bytes(size))).collect();
        Self { logs: [smallest, largest].map(|size| (size as f64).log10()), ends, ticks }
    }

    /// With a tick at each of the counts, which are in order and positive, that has room for one.
    pub fn of_counts(counts: &[u64], ends: [f64; 2]) -> Self {
        let logs =
            [counts.first(), counts.last()].map(|end| end.map_or(0.0, |&count| (count as f64).log10()));
        let mut axis = Self { logs, ends, ticks: Vec::new() };
        let room = (ends[1] - ends[0]) / 10.0;
        for &count in counts {
            if axis.ticks.last().is_none_or(|(last, _)| axis.place(count as f64) - axis.place(*last) >= room)
            {
                axis.ticks.push((count as f64, count.to_string()));
            }
        }
        axis
    }

    /// A little wider than the values, which are positive, with as fine round ticks as fit.
    pub fn of_values(range: [f64; 2], ends: [f64; 2]) -> Self {
        let [low, high] = range.map(f64::log10);
        let margin = (0.04 * (high - low)).max((0.5 - (high - low)) / 2.0);
        let logs = [low - margin, high + margin];
        let round = |digits: &[u8]| -> Vec<(u8, i32)> {
            let powers = logs[0].floor() as i32..=logs[1].ceil() as i32;
            let all = powers.flat_map(|power| digits.iter().map(move |&digit| (digit, power)));
            all.filter(|&(digit, power)| {
                (logs[0]..=logs[1]).contains(&(f64::from(digit).log10() + f64::from(power)))
            })
            .collect()
        };
        let choices: [&[u8]; 4] = [&[1, 2, 3, 4, 5, 6, 8], &[1, 2, 3, 5], &[1, 2, 5], &[1, 3]];
        let fitting = choices.into_iter().map(round).find(|ticks| ticks.len() <= MOST_TICKS);
        let ticks = fitting.unwrap_or_else(|| round(&[1]));
        let tick = |&(digit, power): &(u8, i32)| {
            let value = f64::from(digit) * 10f64.powi(power);
            let label = match power {
                -3..=3 => format!("{value:.*}", power.min(0).unsigned_abs() as usize),
                4..=5 => format!("{:.0}k", value / 1e3),
                _ => format!("{digit}e{power}"),
            };
            (value, label)
        };
        Self {
            logs,
            ends,
            ticks: ticks.iter().step_by(ticks.len().div_ceil(MOST_TICKS).max(1)).map(tick).collect(),
        }
    }

    /// A value past an end, such as zero, is drawn at that end.
    pub fn place(&self, value: f64) -> f64 {
        let ([low, high], [start, end]) = (self.logs, self.ends);
        let share = if high > low { (value.log10() - low) / (high - low) } else { 0.5 };
        start + share.clamp(0.0, 1.0) * (end - start)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded::cases;

    fn labels(axis: Axis) -> String {
        axis.ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(Axis::of_sizes([1, 4 << 20], [0.0, 1.0])), "1 16 256 4K 64K 1M");
        assert_eq!(labels(Axis::of_sizes([3, 6], [0.0, 1.0])), "3 6");
        assert_eq!(labels(Axis::of_counts(&[3, 3, 48, 49, 1024], [0.0, 1.0])), "3 48 1024");
        assert_eq!(labels(Axis::of_values([0.2, 20_000.0], [0.0, 1.0])), "1 10 100 1000 10k");
        assert_eq!(labels(Axis::of_values([0.4, 0.4], [0.0, 1.0])), "0.3 0.4 0.5 0.6");
    }

    proptest! {
        #![proptest_config(cases(2000))]

        #[test]
        fn any_range_gets_a_few_ticks_and_keeps_its_values_inside(power in -10.0..10.0, span in 0.0..1f64) {
            let low = 10f64.powf(power);
            let high = low * 10f64.powf(span.powi(6) * 200.0);
            let axis = Axis::of_values([low, high], [0.0, 1.0]);
            prop_assert!((2..=MOST_TICKS).contains(&axis.ticks.len()));
            prop_assert!(0.0 < axis.place(low) && axis.place(low) <= axis.place(high) && axis.place(high) < 1.0);
        }
    }
}
