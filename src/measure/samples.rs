//! Times of iterations: as one rank takes them, and pooled over the ranks.

use mpimark_results::stats;

use crate::error::Result;
use crate::mpi::Comm;
use crate::random::mix;

/// One rank's times. The room is allocated beforehand and is bounded: a longer run keeps one sample in n,
/// while its mean still covers them all.
pub struct Samples {
    kept: Vec<f64>,
    stride: u64,
    pushed: u64,
    iterations: u64,
    total: f64,
    first_start: f64,
    last_end: f64,
}

impl Samples {
    pub const LIMIT: u64 = 1 << 17;

    pub fn with_room_for(samples: u64) -> Self {
        let stride = samples.div_ceil(Self::LIMIT).max(1);
        let kept = Vec::with_capacity(samples.div_ceil(stride) as usize);
        Self { kept, stride, pushed: 0, iterations: 0, total: 0.0, first_start: 0.0, last_end: 0.0 }
    }

    /// Records the clock readings around a run of iterations.
    #[inline]
    pub fn push(&mut self, start: f64, end: f64, iterations: u64) {
        if self.iterations == 0 {
            self.first_start = start;
        }
        self.last_end = end;
        self.iterations += iterations;
        self.total += end - start;
        // One from each stride, at a place that varies, so as not to fall in step with a rotating root.
        let is_chosen =
            self.stride == 1 || self.pushed % self.stride == mix(0, self.pushed / self.stride) % self.stride;
        if is_chosen && self.kept.len() < self.kept.capacity() {
            self.kept.push((end - start) / iterations as f64);
        }
        self.pushed += 1;
    }

    pub fn kept(&self) -> &[f64] {
        &self.kept
    }

    /// Seconds for an iteration. With `one_span`, what passes between iterations counts too.
    pub fn mean(&self, one_span: bool) -> Option<f64> {
        let total = if one_span { self.last_end - self.first_start } else { self.total };
        (self.iterations > 0).then(|| total / self.iterations as f64)
    }

    /// Each sample averaged over the ranks that took any. Collective.
    pub fn pool(&self, comm: &Comm) -> Result<Vec<f64>> {
        let mut pooled = self.kept.clone();
        pooled.resize(comm.max(self.kept.len() as f64)? as usize, 0.0);
        pooled.push(f64::from(self.iterations > 0));
        comm.sum(&mut pooled)?;
        let timers = pooled.pop().unwrap_or(1.0);
        Ok(pooled.into_iter().map(|sum| sum / timers).collect())
    }
}

/// A percentile by nearest rank among the samples of all ranks together, where pooling would average one rank's
/// slow iteration away. No sample travels: its bytes are found one at a time, by counting. Collective.
pub fn percentile_over_ranks(comm: &Comm, own: &[f64], percent: u8) -> Result<f64> {
    // Times that are not negative sort as their bits do.
    let mut candidates = Vec::from_iter(own.iter().map(|seconds| seconds.max(0.0).abs().to_be_bytes()));
    let mut total = [own.len() as f64];
    comm.sum(&mut total)?;
    let (mut wanted, mut found) = ((total[0] * f64::from(percent) / 100.0).ceil().max(1.0), [0; 8]);
    for place in 0..found.len() {
        let mut counts = [0.0; 256];
        candidates.iter().for_each(|bytes| counts[usize::from(bytes[place])] += 1.0);
        comm.sum(&mut counts)?;
        for (byte, count) in (0..=u8::MAX).zip(counts) {
            if wanted <= count {
                found[place] = byte;
                break;
            }
            wanted -= count;
        }
        candidates.retain(|bytes| bytes[place] == found[place]);
    }
    Ok(f64::from_be_bytes(found))
}

/// A finished measurement, in seconds for one iteration. Only rank 0 has the means of all ranks.
#[derive(Default)]
pub struct Timing {
    /// In the order taken, each averaged over the timing ranks.
    pub samples: Vec<f64>,
    /// By rank; `None` for a rank that does not read the clock.
    pub rank_means: Vec<Option<f64>>,
    pub own_mean: Option<f64>,
    pub own_samples: Vec<f64>,
    pub iterations: u64,
    /// Iterations between two readings of the clock.
    pub batch: u64,
    /// Whether the interval got narrow enough, if the run aimed at that.
    pub settled: Option<bool>,
}

impl Timing {
    pub fn timers(&self) -> impl Iterator<Item = (usize, f64)> {
        self.rank_means.iter().enumerate().filter_map(|(rank, mean)| Some((rank, (*mean)?)))
    }

    /// The mean of the ranks' means.
    pub fn mean(&self) -> f64 {
        self.timers().map(|(_, mean)| mean).sum::<f64>() / self.timers().count() as f64
    }

    pub fn fastest(&self) -> f64 {
        self.timers().map(|(_, mean)| mean).fold(f64::INFINITY, f64::min)
    }

    pub fn slowest(&self) -> (usize, f64) {
        self.timers().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    /// The slowest rank, unless chance could have made it so: it takes a quarter longer than the median of the
    /// others, if there are any.
    pub fn straggler(&self) -> Option<(usize, f64)> {
        let (rank, seconds) = self.slowest();
        let others: Vec<f64> =
            self.timers().filter(|&(other, _)| other != rank).map(|(_, mean)| mean).collect();
        stats::median(&others).is_none_or(|usual| seconds >= 1.25 * usual).then_some((rank, seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_bounded_samples_from_start_to_end_and_an_exact_mean() {
        let count = 10 * Samples::LIMIT;
        let mut samples = Samples::with_room_for(count);
        let room = samples.kept.capacity();
        (0..count).for_each(|index| samples.push(0.0, index as f64, 1));
        assert!(room as u64 <= Samples::LIMIT && samples.kept.capacity() == room);
        assert!(samples.kept.last().unwrap() + 11.0 >= count as f64);
        assert_eq!(samples.mean(false), Some((count - 1) as f64 / 2.0));
    }

    #[test]
    fn one_span_counts_the_time_between_iterations() {
        let mut samples = Samples::with_room_for(2);
        samples.push(10.0, 11.0, 1);
        samples.push(13.0, 14.0, 1);
        assert_eq!((samples.mean(false), samples.mean(true)), (Some(1.0), Some(2.0)));
    }
}
