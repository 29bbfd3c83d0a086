//! One row's samples, placed on a grid of characters or pixels.

use mpimark_results::Row;
use mpimark_results::stats;
use mpimark_results::write::figure;

#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub levels: usize,
}

/// Iterations run from left to right. Levels count down from the top, on a logarithmic scale so that one
/// slow iteration does not flatten the rest.
pub struct Panel {
    /// Such as `size 8 (us)`.
    pub title: String,
    /// The values of the top, the middle and the bottom level.
    pub scale: [String; 3],
    pub iterations: u64,
    /// By level, then by column: whether a sample falls there.
    pub hits: Vec<Vec<bool>>,
    pub median_level: usize,
}

impl Panel {
    /// `None` for a row without samples.
    pub fn of(row: &Row, Grid { columns, levels }: Grid) -> Option<Self> {
        let samples = row.raw.first()?;
        let median = stats::median(samples)?;
        let high = samples.iter().copied().fold(0.0, f64::max);
        let low = samples.iter().copied().filter(|&value| value > 0.0).fold(high, f64::min);
        let level = |value: f64| match high > low {
            true => ((high / value.max(low)).ln() / (high / low).ln() * (levels - 1) as f64).round() as usize,
            false => levels / 2,
        };
        let mut hits = vec![vec![false; columns]; levels];
        for (index, &value) in samples.iter().enumerate() {
            hits[level(value)][index * (columns - 1) / (samples.len() - 1).max(1)] = true;
        }
        let window = row.key.window.map(|window| format!(", window {window}")).unwrap_or_default();
        Some(Self {
            title: format!("size {}{window} ({})", row.key.size?, row.key.unit.name()),
            scale: [high, (high * low).sqrt(), low].map(figure),
            iterations: row.iterations?,
            hits,
            median_level: level(median),
        })
    }
}

#[cfg(test)]
mod tests {
    use mpimark_results::Key;

    use super::*;

    fn panel(samples: &[f64], grid: Grid) -> Panel {
        let iterations = Some(samples.len() as u64);
        Panel::of(
            &Row {
                key: Key { size: Some(8), ..Key::default() },
                iterations,
                raw: vec![samples.to_vec()],
                ..Row::default()
            },
            grid,
        )
        .unwrap()
    }

    fn sketch(samples: &[f64]) -> Vec<String> {
        let hits = panel(samples, Grid { columns: 4, levels: 3 }).hits;
        hits.iter().map(|level| level.iter().map(|&hit| if hit { '*' } else { ' ' }).collect()).collect()
    }

    #[test]
    fn samples_lie_in_order_on_a_logarithmic_scale() {
        assert_eq!(sketch(&[100.0, 1.0, 10.0, 0.0]), ["*   ", "  * ", " * *"]);
    }

    #[test]
    fn equal_samples_lie_in_the_middle() {
        assert_eq!(sketch(&[0.0, 0.0]), ["    ", "*  *", "    "]);
        assert_eq!(sketch(&[2.0]), ["    ", "*   ", "    "]);
    }
}
