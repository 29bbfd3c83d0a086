//! The second pass of a nonblocking collective: how much of it hides behind computation.

use std::hint::black_box;

use mpimark_results::Overlap;

use super::calling::{Calling, METRIC};
use crate::benchmarks::trial::{Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Comm};
use crate::validate::{Findings, Round};

/// Seconds in the post, the computation, the tests and the wait.
type Parts = [f64; 4];

struct Overlapping<'a, 'b> {
    calling: &'b mut Calling<'a>,
    /// Seconds to compute for in each iteration.
    goal: f64,
    test_calls: usize,
    last: Parts,
    total: Parts,
}

/// `pure` is the first pass, with nothing between post and wait.
pub fn measure(trial: &Trial, calling: &mut Calling, pure: Measurement) -> Result<Measurement> {
    let comm = trial.context.comm;
    let goal = pure.timing.own_mean.unwrap_or(0.0);
    let test_calls = trial.context.settings.test_calls;
    let mut workload = Overlapping { calling, goal, test_calls, last: [0.0; 4], total: [0.0; 4] };

    comm.barrier()?;
    let protocol = Protocol { timer: true, barrier_after: true, ..Protocol::default() };
    let mut measurement = trial.measure(&mut workload, protocol, METRIC)?;
    measurement.findings.mismatches.splice(0..0, pure.findings.mismatches);

    comm.sum(&mut workload.total)?;
    let iterations = measurement.timing.iterations as f64 * comm.size() as f64;
    let [post, compute, test, wait] = workload.total.map(|seconds| METRIC.value(seconds / iterations));
    let [overall, pure, pure_min, pure_max] =
        [measurement.timing.mean(), pure.timing.mean(), pure.timing.fastest(), pure.timing.slowest().1]
            .map(|s| METRIC.value(s));
    let percent = (100.0 - 100.0 * (overall - compute) / pure).max(0.0);
    measurement.overlap = Some(Overlap { post, compute, test, wait, pure, pure_min, pure_max, percent });
    Ok(measurement)
}

/// Keeps the processor busy, without MPI, for at least `seconds`. Gives the time at which it stopped.
fn compute(comm: &Comm, start: f64, seconds: f64) -> f64 {
    const SIDE: usize = 25;
    static MATRIX: [[f32; SIDE]; SIDE] = [[0.04; SIDE]; SIDE];
    let mut end = start;
    while end - start < seconds {
        let vector = black_box([1.0f32; SIDE]);
        black_box(black_box(&MATRIX).map(|row| row.iter().zip(&vector).map(|(a, b)| a * b).sum::<f32>()));
        end = comm.now();
    }
    end
}

impl Workload for Overlapping<'_, '_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.calling.approach(iteration)
    }

    fn run(&mut self) -> Result<()> {
        let comm = self.calling.collective.comm();
        let start = comm.now();
        let mut in_flight = self.calling.collective.start()?;
        let posted = comm.now();

        let (mut clock, mut testing) = (posted, 0.0);
        let slices = self.test_calls.max(1);
        for _ in 0..slices {
            clock = compute(comm, clock, self.goal / slices as f64);
            if self.test_calls > 0 {
                in_flight.test()?;
                let tested = comm.now();
                (testing, clock) = (testing + tested - clock, tested);
            }
        }

        in_flight.wait()?;
        self.last = [posted - start, clock - posted - testing, testing, comm.now() - clock];
        Ok(())
    }

    fn record(&mut self) {
        self.total.iter_mut().zip(self.last).for_each(|(total, last)| *total += last);
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        // Rounds that differ from the first pass's, or its data could pass for this one's.
        self.calling.fill(Round { number: !round.number, ..round })
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.calling.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.calling.buffers()
    }
}
