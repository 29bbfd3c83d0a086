//! The ping-pong with its iterations dealt round-robin to threads.

use std::sync::Barrier;
use std::thread;

use super::ping_pong::{PingPong, TAG, TIMING_RULE};
use crate::benchmarks::benchmark::{Benchmark, Defaults, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Link;
use crate::benchmarks::settings::{Setting, Settings};
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, Result};
use crate::job::abandon;
use crate::measure::{Conditions, Protocol, Samples, Schedule, Stage, TimingLoop, Workload};
use crate::mpi::{Buffer, Comm, Payload, Threads};
use crate::validate::{Findings, Round};

pub fn benchmarks() -> Vec<Benchmark> {
    vec![Benchmark {
        threads: Threads::Multiple,
        settings: vec![Setting::Buffers, Setting::Derived, Setting::Threads],
        defaults: Defaults { helpers: [1, 2], ..Defaults::USUAL },
        ..Benchmark::new("latency_mt", TIMING_RULE, Threaded)
    }]
}

struct Threaded;

impl Traffic for Threaded {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        measure(trial)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec!["MPI_Send", "MPI_Recv"]
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        match settings.helpers {
            Some([0, _] | [_, 0]) => Err(Error::usage("each side needs at least one thread; see -t")),
            _ => Ok(()),
        }
    }

    fn payloads_held(&self, context: &Context, _window: usize) -> usize {
        2 * context.choices.helpers[context.comm.rank()]
    }
}

/// Tags below the one that every library allows.
const TAGS: u64 = 32767;

/// One thread's share of the iterations.
struct ThreadShare<'a> {
    ping_pong: PingPong<'a>,
    /// How many tags the iterations cycle through, if each needs its own.
    tags: Option<u64>,
}

/// What every thread of a rank is given.
#[derive(Clone, Copy)]
struct ThreadSetup<'a> {
    payload: &'a Payload<'a>,
    conditions: Conditions,
    threads: [u64; 2],
    /// Passed once when all threads have their buffers, and again when the other rank's have too.
    line_up: &'a Barrier,
}

fn measure(trial: &Trial) -> Result<Measurement> {
    let (Context { job, comm, choices, conditions, .. }, payload) = (trial.context, trial.payload);
    let (shared, threads) = (job.runtime.share(comm)?, choices.helpers.map(|count| count as u64));
    let own_threads = threads[comm.rank()];
    let line_up = Barrier::new(own_threads as usize + 1);
    let setup = ThreadSetup { payload, conditions, threads, line_up: &line_up };
    let mut findings = Findings { rank: comm.rank(), ..Findings::default() };

    let mut run_stage = |stage: Stage| {
        // One sender is timed: the one that owns the stage's first iteration.
        let mut samples = (comm.rank() == 0).then_some(stage.samples);
        thread::scope(|scope| {
            let spawn = |turn: u64| {
                let (samples, iterations) =
                    (samples.take(), stage.iterations.start + turn..stage.iterations.end);
                // A thread that failed alone would leave the others waiting for ever.
                let work = move || {
                    setup.work(shared.get(), iterations, samples).unwrap_or_else(|error| abandon(&error))
                };
                let started = thread::Builder::new().spawn_scoped(scope, work);
                started.unwrap_or_else(|error| {
                    abandon(&Error::machine(format!("cannot start a thread: {error}")))
                })
            };
            let workers: Vec<_> = (0..own_threads).map(spawn).collect();
            line_up.wait();
            comm.meet().unwrap_or_else(|error| abandon(&error));
            line_up.wait();
            for worker in workers {
                let found = worker.join().map_err(|_| Error::bug("a thread of the benchmark panicked"))?;
                findings.mismatches.extend(found.mismatches);
            }
            Ok(())
        })
    };
    comm.barrier()?;
    let timing = Schedule { clock_cost: None, ..trial.schedule }.follow(comm, &mut run_stage)?;
    Ok(Measurement::new(timing, Metric::Latency { operations: 2 }, findings))
}

impl ThreadSetup<'_> {
    /// Runs the first of `iterations`, and every one that comes round to this thread again.
    fn work(
        self,
        comm: &Comm,
        iterations: std::ops::Range<u64>,
        samples: Option<&mut Samples>,
    ) -> Result<Findings> {
        let mut ping_pong = PingPong::new(comm, self.payload, Link { sender: 0, receiver: 1 })?;
        (ping_pong.outgoing.tag, ping_pong.incoming.tag) =
            if comm.rank() == 0 { (TAG, TAG + 1) } else { (TAG + 1, TAG) };
        // A tag that comes round again must join the same two threads, or their messages could cross.
        let both = self.threads[0] * self.threads[1];
        let tags =
            (self.threads[0] > 1 || self.conditions.validation.is_some()).then_some(TAGS / both * both);

        let protocol = Protocol { timer: samples.is_some(), unaccompanied: true, ..Protocol::default() };
        let mut timing_loop = TimingLoop::new(comm, protocol, self.conditions)?;
        let mut unused = Samples::with_room_for(0);
        let own = iterations.clone().step_by(self.threads[comm.rank()] as usize);
        let stage = Stage { iterations, batch: 1, is_warmup: false, samples: samples.unwrap_or(&mut unused) };
        self.line_up.wait();
        self.line_up.wait();
        timing_loop.run_each(&mut ThreadShare { ping_pong, tags }, own, stage)?;
        Ok(timing_loop.findings)
    }
}

impl Workload for ThreadShare<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        if let Some(tags) = self.tags {
            let tag = (iteration % tags) as i32;
            (self.ping_pong.outgoing.tag, self.ping_pong.incoming.tag) = (tag, tag);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        self.ping_pong.run()
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.ping_pong.fill(round)?;
        // Threads share no barrier, and the peer's filling must not be timed.
        self.ping_pong.outgoing.greet(&self.ping_pong.incoming)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.ping_pong.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.ping_pong.buffers()
    }
}
