//! The second pass of a nonblocking call: how much of it hides behind computation.

use mpimark_results::Overlap;

use super::computation::Computation;
use crate::benchmarks::trial::{Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Comm, InFlight};
use crate::validate::{Findings, Round};

pub trait Nonblocking: Workload {
    /// One iteration, with `meanwhile` between its post and its wait.
    fn run_around(&mut self, meanwhile: &mut dyn FnMut(&mut InFlight) -> Result<()>) -> Result<()>;
}

/// Seconds in the post, the computation, the tests and the wait.
type Parts = [f64; 4];

struct Overlapping<'a> {
    call: &'a mut dyn Nonblocking,
    comm: &'a Comm<'a>,
    computation: Computation,
    /// Seconds to compute for in each iteration.
    goal: f64,
    test_calls: usize,
    last: Parts,
    total: Parts,
}

/// `pure` is the first pass, with nothing between post and wait.
pub fn measure(
    trial: &Trial,
    call: &mut dyn Nonblocking,
    protocol: Protocol,
    pure: Measurement,
) -> Result<Measurement> {
    let (comm, metric) = (trial.context.comm, pure.metric);
    let goal = pure.timing.own_mean.unwrap_or(0.0);
    let test_calls = trial.context.settings.test_calls;
    let computation = Computation::on(trial.context.settings.computes_on)?;
    let mut workload =
        Overlapping { call, comm, computation, goal, test_calls, last: [0.0; 4], total: [0.0; 4] };

    comm.barrier()?;
    let mut measurement = trial.measure(&mut workload, protocol, metric)?;
    measurement.findings.mismatches.splice(0..0, pure.findings.mismatches);

    comm.sum(&mut workload.total)?;
    let iterations = measurement.timing.iterations as f64 * comm.size() as f64;
    let [post, compute, test, wait] = workload.total.map(|seconds| metric.value(seconds / iterations));
    let [overall, pure, pure_min, pure_max] =
        [measurement.timing.mean(), pure.timing.mean(), pure.timing.fastest(), pure.timing.slowest().1]
            .map(|s| metric.value(s));
    let percent = (100.0 - 100.0 * (overall - compute) / pure).max(0.0);
    measurement.overlap = Some(Overlap { post, compute, test, wait, pure, pure_min, pure_max, percent });
    Ok(measurement)
}

impl Workload for Overlapping<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.call.approach(iteration)
    }

    fn run(&mut self) -> Result<()> {
        let Self { comm, computation, goal, test_calls, .. } = *self;
        let start = comm.now();
        let (mut posted, mut clock, mut testing) = (start, start, 0.0);
        self.call.run_around(&mut |in_flight| {
            posted = comm.now();
            clock = posted;
            let slices = test_calls.max(1);
            for _ in 0..slices {
                clock = computation.run(comm, clock, goal / slices as f64)?;
                if test_calls > 0 {
                    in_flight.test()?;
                    let tested = comm.now();
                    (testing, clock) = (testing + tested - clock, tested);
                }
            }
            Ok(())
        })?;
        self.last = [posted - start, clock - posted - testing, testing, comm.now() - clock];
        Ok(())
    }

    fn record(&mut self) {
        self.total.iter_mut().zip(self.last).for_each(|(total, last)| *total += last);
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        // Rounds that differ from the first pass's, or its data could pass for this one's.
        self.call.fill(Round { number: !round.number, ..round })
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.call.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.call.buffers()
    }
}
