//! Threads that work on each iteration together. To the timing loop they are one workload, whose iteration
//! lasts until the slowest is done.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::error::{Error, Result};
use crate::job::abandon;
use crate::measure::Workload;
use crate::mpi::Buffer;
use crate::validate::{Findings, Round};

#[derive(Clone, Copy)]
enum Order {
    Run,
    Fill(Round),
    Verify { rank: usize, iteration: u64 },
    Leave,
}

/// What the threads share.
struct Board {
    threads: usize,
    arrivals: AtomicUsize,
    order: Mutex<Order>,
    findings: Mutex<Findings>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Board {
    /// A barrier that spins: waking a sleeper would take longer than a window of small messages.
    fn line_up(&self) {
        let complete = (self.arrivals.fetch_add(1, Ordering::AcqRel) / self.threads + 1) * self.threads;
        while self.arrivals.load(Ordering::Acquire) < complete {
            thread::yield_now();
        }
    }

    /// Carries out the next order in step with the other threads. False once it is to leave.
    fn obey(&self, share: &mut impl Workload) -> Result<bool> {
        self.line_up();
        let order = *locked(&self.order);
        match order {
            Order::Run => share.run()?,
            Order::Fill(round) => share.fill(round)?,
            Order::Verify { rank, iteration } => {
                let mut own = Findings { rank, iteration, ..Findings::default() };
                share.verify(&mut own)?;
                locked(&self.findings).mismatches.extend(own.mismatches);
            }
            Order::Leave => return Ok(false),
        }
        self.line_up();
        Ok(true)
    }
}

pub struct Crew<'b, W> {
    board: &'b Board,
    own: W,
}

/// `share` makes each thread's workload, on that thread. This one is thread 0.
pub fn with_crew<W: Workload, T>(
    threads: usize,
    share: impl Fn(usize) -> Result<W> + Sync,
    work: impl FnOnce(&mut Crew<W>) -> Result<T>,
) -> T {
    let board = &Board { threads, arrivals: 0.into(), order: Order::Run.into(), findings: Mutex::default() };
    let serve = |thread| {
        let mut own = share(thread)?;
        while board.obey(&mut own)? {}
        Ok(())
    };
    // A thread that failed alone would leave the others waiting for ever.
    thread::scope(|scope| {
        let lead = || {
            for thread in 1..threads {
                let started = thread::Builder::new()
                    .spawn_scoped(scope, move || serve(thread).unwrap_or_else(|error| abandon(&error)));
                started.map_err(|error| Error::machine(format!("cannot start a thread: {error}")))?;
            }
            let mut crew = Crew { board, own: share(0)? };
            let outcome = work(&mut crew)?;
            crew.give(Order::Leave).map(|()| outcome)
        };
        lead().unwrap_or_else(|error| abandon(&error))
    })
}

impl<W: Workload> Crew<'_, W> {
    fn give(&mut self, order: Order) -> Result<()> {
        *locked(&self.board.order) = order;
        self.board.obey(&mut self.own).map(drop)
    }
}

impl<W: Workload> Workload for Crew<'_, W> {
    fn run(&mut self) -> Result<()> {
        self.give(Order::Run)
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.give(Order::Fill(round))
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.give(Order::Verify { rank: findings.rank, iteration: findings.iteration })?;
        findings.mismatches.append(&mut locked(&self.board.findings).mismatches);
        findings.mismatches.truncate(Findings::LIMIT);
        Ok(())
    }

    /// A buffer stays on its thread, so these are only the first one's.
    fn buffers(&self) -> Vec<Buffer> {
        self.own.buffers()
    }
}
