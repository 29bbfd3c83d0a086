//! Starting MPI, which has happened by the time that any benchmark runs.

use crate::benchmarks::benchmark::{Benchmark, Messages, Repetition, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::trial::{Measurement, Trial};
use crate::error::Result;
use crate::measure::Timing;
use crate::validate::Findings;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, repetition| Benchmark {
        folder: "startup",
        ranks: Ranks::Any,
        messages: Messages::None,
        repetition,
        ..Benchmark::new(name, timing_rule, Start)
    };
    vec![
        describe("init", "the start of MPI, averaged over the ranks", Repetition::OncePerLaunch),
        describe("hello", "nothing: the job starts and counts its ranks", Repetition::Never),
    ]
}

struct Start;

impl Traffic for Start {
    fn measure(&self, Trial { context, .. }: &Trial) -> Result<Measurement> {
        let rank_means = context.comm.gather(&Some(context.job.runtime.startup_time().as_secs_f64()))?;
        let mut timing = Timing { rank_means, iterations: 1, batch: 1, ..Timing::default() };
        timing.samples.push(timing.mean());
        let metric = Metric::Latency { operations: 1 };
        Ok(Measurement::new(timing, metric, Findings::default()))
    }
}
