//! The ping-pong with its iterations dealt round-robin to threads.

use std::sync::Barrier;
use std::thread;

use super::Link;
use super::ping_pong::{PingPong, TAG};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::trial::{Outcome, Trial};
use crate::error::{Error, Result};
use crate::job::abandon;
use crate::measure::{Conditions, Protocol, Samples, Stage, TimingLoop, Workload};
use crate::mpi::{Buffer, Comm, Payload};
use crate::validate::Findings;

/// Tags below the one that every library allows.
const TAGS: u64 = 32767;

/// One thread's share of the iterations.
struct Player<'a> {
    game: PingPong<'a>,
    /// How many tags the iterations cycle through, if each needs its own.
    tags: Option<u64>,
}

/// What every thread of a rank is given.
#[derive(Clone, Copy)]
struct Rules<'a> {
    payload: &'a Payload,
    conditions: Conditions,
    threads: [u64; 2],
    /// Passed once when all threads have their buffers, and again when the other rank's have too.
    line_up: &'a Barrier,
}

pub fn threaded(trial: &Trial) -> Result<Outcome> {
    let Trial { comm, payload, plan, .. } = *trial;
    let (shared, threads) =
        (trial.setup.job.runtime.shared_world()?, plan.helpers().map(|count| count as u64));
    let own_threads = threads[comm.rank()];
    let line_up = Barrier::new(own_threads as usize + 1);
    let rules = Rules { payload, conditions: plan.conditions(), threads, line_up: &line_up };
    let mut findings = Findings { rank: comm.rank(), ..Findings::default() };

    let mut run_stage = |stage: Stage| {
        // One sender is timed: the one that owns the stage's first iteration.
        let mut samples = (comm.rank() == 0).then_some(stage.samples);
        thread::scope(|scope| {
            let spawn = |turn: u64| {
                let (samples, iterations) =
                    (samples.take(), stage.iterations.start + turn..stage.iterations.end);
                // A thread that failed alone would leave the others waiting for ever.
                let play = move || {
                    rules.play(shared.get(), iterations, samples).unwrap_or_else(|error| abandon(&error))
                };
                let started = thread::Builder::new().spawn_scoped(scope, play);
                started
                    .unwrap_or_else(|error| abandon(&Error::usage(format!("cannot start a thread: {error}"))))
            };
            let players: Vec<_> = (0..own_threads).map(spawn).collect();
            line_up.wait();
            comm.meet().unwrap_or_else(|error| abandon(&error));
            line_up.wait();
            for player in players {
                let found =
                    player.join().map_err(|_| Error::finding("a thread of the benchmark panicked"))?;
                findings.mismatches.extend(found.mismatches);
            }
            Ok(())
        })
    };
    comm.barrier()?;
    let timing = plan.schedule(trial.size, None).follow(comm, &mut run_stage)?;
    Ok(Outcome { timing, metric: Metric::Latency { operations: 2 }, findings, overlap: None })
}

impl Rules<'_> {
    /// Plays the first of `iterations`, and every one that comes round to this thread again.
    fn play(
        self,
        comm: &Comm,
        iterations: std::ops::Range<u64>,
        samples: Option<&mut Samples>,
    ) -> Result<Findings> {
        let mut game = PingPong::new(comm, self.payload, Link { sender: 0, receiver: 1 })?;
        (game.outgoing.tag, game.incoming.tag) =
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
        timing_loop.run_each(&mut Player { game, tags }, own, stage)?;
        Ok(timing_loop.findings)
    }
}

impl Workload for Player<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        if let Some(tags) = self.tags {
            let tag = (iteration % tags) as i32;
            (self.game.outgoing.tag, self.game.incoming.tag) = (tag, tag);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        self.game.run()
    }

    fn fill(&mut self, round: u64) -> Result<()> {
        self.game.fill(round)?;
        // Threads share no barrier, and the peer's filling must not be timed.
        self.game.outgoing.greet(&self.game.incoming)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.game.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.game.buffers()
    }
}
