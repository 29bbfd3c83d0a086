//! Some hosts measure on random rings twice: while the other hosts sleep, and while those load the network.

use mpimark_results::{Congestion, Slowdown, Unit};

use super::load::{self, Load};
use super::ring::Rings;
use super::roles::{self, Task};
use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Traffic};
use crate::benchmarks::cases::Case;
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::{Ranks, even_hosts};
use crate::benchmarks::settings::Setting;
use crate::benchmarks::suite::collective::{Calling, objection_to_reduction};
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, Result};
use crate::measure::{Goal, Length, Protocol, Schedule, Timing, Workload, percentile_over_ranks};
use crate::mpi::collective::{CallOptions, Collective, Flow, Form, OPERATIONS};
use crate::mpi::{Comm, Element};
use crate::validate::Findings;

/// With fewer samples, the 99th percentile would be the slowest one.
const SAMPLES_FOR_A_TAIL: u64 = 100;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, probe: Probe| Benchmark {
        ranks: Ranks::Rings,
        messages: Messages::UpTo(8),
        repetition: Counts::by_size((1000, 100), (100, 10)),
        passes: 2,
        ..Benchmark::new(name, timing_rule, probe)
    };
    vec![
        describe(
            "ring_latency",
            "an exchange with both neighbours on a random ring, under load",
            Probe::Latency,
        ),
        Benchmark {
            unit: Unit::MegabytesPerSecond,
            messages: Messages::UpTo(64 << 10),
            repetition: Counts::BANDWIDTH,
            settings: vec![Setting::Window],
            ..describe(
                "ring_bw",
                "a window of messages to both neighbours on a random ring, under load",
                Probe::Bandwidth,
            )
        },
        Benchmark {
            computes: true,
            settings: vec![Setting::Op],
            defaults: Defaults { datatype: Element::INT, ..Defaults::USUAL },
            ..describe(
                "ring_allreduce",
                "an allreduce among the ranks of a random ring, under load",
                Probe::Allreduce,
            )
        },
    ]
}

/// What the measuring ranks time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Probe {
    Latency,
    Bandwidth,
    Allreduce,
}

impl Traffic for Probe {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let Context { job, comm: world, .. } = trial.context;
        let hosts = even_hosts(&job.hosts(), 0)?.into_iter().map(|(_, ranks)| ranks);
        let role = world.scatter(&roles::assign(&Vec::from_iter(hosts)))?;
        let side = world.split(matches!(role.task, Task::Load(_)).into())?;
        let team = world.split_in_order(role.team, role.place)?;

        let mut measurement = match &role.task {
            Task::Load(group) => self.congest(trial, &team, group)?,
            Task::Measure(_) if *self == Self::Allreduce => {
                self.twice(trial, &side, &mut allreduce(trial, &team)?)?
            }
            Task::Measure(neighbors) => self.twice(trial, &side, &mut Rings::new(trial, neighbors)?)?,
        };
        team.free()?;
        side.free()?;
        measurement.findings.rank = world.rank();
        measurement.findings.mismatches.iter_mut().for_each(|mismatch| mismatch.rank = world.rank());
        Ok(measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        if *self == Self::Allreduce { vec!["MPI_Allreduce"] } else { vec!["MPI_Isend", "MPI_Irecv"] }
    }

    fn objection(&self, case: Case) -> Option<String> {
        objection_to_reduction(case)
    }

    fn payloads_held(&self, context: &Context, window: usize) -> usize {
        if context.conditions.validation.is_some() { 4 * window } else { 2 }
    }
}

fn allreduce<'a>(trial: &Trial<'a>, team: &'a Comm<'a>) -> Result<Calling<'a>> {
    let operation = OPERATIONS.iter().find(|operation| operation.flow == Flow::Allreduce);
    let operation = operation.ok_or_else(|| Error::bug("the table of collectives has no allreduce"))?;
    Collective::new(
        operation,
        CallOptions { op: trial.op, ..CallOptions::plain(Form::Blocking) },
        team,
        trial.payload,
    )
    .map(Calling::new)
}

impl Probe {
    fn metric(self, trial: &Trial) -> Metric {
        match self {
            Self::Bandwidth => Metric::Bandwidth {
                messages: 2 * trial.window,
                bytes_each: trial.payload.transmitted_bytes(),
            },
            Self::Latency | Self::Allreduce => Metric::Latency { operations: 1 },
        }
    }

    /// The part of the ranks that measure, which are those of `side`. It meets [`Self::congest`] three times.
    fn twice(self, trial: &Trial, side: &Comm, workload: &mut dyn Workload) -> Result<Measurement> {
        let (world, metric) = (trial.context.comm, self.metric(trial));
        let length = match trial.schedule.length {
            Length::Adaptive(goal) => Length::Adaptive(Goal { fewest: SAMPLES_FOR_A_TAIL, ..goal }),
            fixed => fixed,
        };
        let schedule = Schedule { length, clock_cost: None, ..trial.schedule };
        let trial = Trial { context: Context { comm: side, ..trial.context }, schedule, ..*trial };
        // No barrier between iterations, since it would sit out the very delays that are to be seen.
        let protocol = Protocol { timer: true, ..Protocol::default() };

        side.barrier()?;
        let alone = trial.measure(workload, protocol, metric)?;
        // The load starts after one meeting, and is running at the next.
        world.meet_asleep()?;
        world.meet_asleep()?;
        side.barrier()?;
        let mut loaded = trial.measure(workload, protocol, metric)?;
        world.meet_asleep()?;

        let slowdown = |alone: f64, loaded: f64| Slowdown {
            alone: metric.value(alone),
            loaded: metric.value(loaded),
            ratio: if loaded == alone { 1.0 } else { loaded / alone.max(1e-9) },
        };
        let tail = |pass: &Measurement| percentile_over_ranks(side, &pass.timing.own_samples, 99);
        let p99 = slowdown(tail(&alone)?, tail(&loaded)?);
        loaded.congestion =
            Some(Congestion { mean: slowdown(alone.timing.mean(), loaded.timing.mean()), p99 });
        loaded.findings.mismatches.splice(0..0, alone.findings.mismatches);
        Ok(loaded)
    }

    /// The part of the other ranks: they sleep through the first pass, and send until the second has ended.
    fn congest(self, trial: &Trial, team: &Comm, group: &[usize]) -> Result<Measurement> {
        let (world, payload, mut findings) = (trial.context.comm, load::payload()?, Findings::default());
        world.meet_asleep()?;
        // The first burst makes the connections, so that the load is there from the start of the second pass.
        let mut load = Load::new(world, &payload, group)?;
        match trial.context.conditions.validation {
            Some(_) => load.validated_burst(&mut findings)?,
            None => load.burst()?,
        }
        // Waiting idle for the second pass to start would give its first iterations an empty network.
        for _start_then_end in 0..2 {
            let mut meeting = world.begin_meeting()?;
            while team.count(meeting.is_over()?)? < team.size() {
                load.burst()?;
            }
        }
        Ok(Measurement::new(Timing::default(), self.metric(trial), findings))
    }
}
