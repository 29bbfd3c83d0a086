//! One-sided benchmarks. Rank 0 is the origin; where the target takes part, it may answer in kind.

mod accesses;
mod audit;
mod kinds;
mod windows;

use accesses::Accesses;
use audit::Audit;
pub use kinds::{Call, OneSided, Synchronization, Tempo};
pub use windows::Windows;

use super::metric::Metric;
use super::trial::{Outcome, Trial};
use crate::error::Result;
use crate::measure::{Length, Protocol, Workload};
use crate::mpi::{Buffer, Epoch, Lock, Partner, Target, Window};
use crate::validate::Findings;

/// Some libraries misplace data in a window whose size is not round.
const WINDOW_GRANULE: usize = 64;

/// What one rank does in an iteration.
#[derive(Clone, Copy)]
enum Turn<'s, 'env> {
    /// A passive target.
    Idle,
    /// Inside a lock that is held for the whole run.
    Flush {
        epoch: &'s Epoch<'env>,
        local: bool,
    },
    Lock(Lock),
    LockAll,
    Fence,
    Pscw(&'env Partner),
}

struct Accessing<'s, 'env> {
    window: &'env Window<'env>,
    accesses: &'env Accesses<'env>,
    turn: Turn<'s, 'env>,
    tempo: Tempo,
    rank: usize,
    audit: Option<&'s mut Audit<'env>>,
}

pub fn run(trial: &Trial, kind: OneSided, windows: &mut Windows) -> Result<Outcome> {
    let margin = if trial.plan.validates() { Buffer::GUARD } else { 0 };
    let len = (trial.payload.room(trial.window) + 2 * margin).max(1).next_multiple_of(WINDOW_GRANULE);
    windows.with(len, trial.payload.place(), |window| run_on(trial, kind, window, margin))
}

/// The data starts `margin` bytes into the window.
fn run_on(trial: &Trial, kind: OneSided, window: &Window, margin: usize) -> Result<Outcome> {
    let Trial { comm, plan, payload, .. } = *trial;
    let (rank, synchronization) = (comm.rank(), plan.synchronization());
    let calls_by = |origin| if origin == 0 || kind.is_mutual(synchronization) { trial.window } else { 0 };

    let accesses =
        Accesses::new(trial, kind.call, calls_by(rank), Target { rank: 1 - rank, offset: margin })?;
    let partner = (synchronization == Synchronization::Pscw).then(|| window.partner(1 - rank)).transpose()?;
    let mut audit =
        plan.validates().then(|| Audit::new(trial, &accesses, window.memory().clone(), calls_by(1 - rank)));

    let directions = 1 + usize::from(kind.is_mutual(synchronization));
    let metric = match kind.tempo {
        Tempo::Latency => Metric::Latency { operations: directions },
        _ => {
            Metric::Bandwidth { messages: trial.window * directions, bytes_each: payload.transmitted_bytes() }
        }
    };
    let rig = Rig { trial, window, accesses: &accesses, kind, metric };
    let outcome = match (synchronization, &partner) {
        (_, Some(partner)) => rig.active(Turn::Pscw(partner), audit.as_mut())?,
        (Synchronization::Fence, _) => rig.active(Turn::Fence, audit.as_mut())?,
        _ => rig.passive(synchronization, audit.as_mut())?,
    };

    partner.map_or(Ok(()), Partner::free)?;

    Ok(outcome)
}

/// What every way of synchronizing works with.
struct Rig<'env> {
    trial: &'env Trial<'env>,
    window: &'env Window<'env>,
    accesses: &'env Accesses<'env>,
    kind: OneSided,
    metric: Metric,
}

impl<'env> Rig<'env> {
    fn protocol(&self) -> Protocol {
        let unaccompanied = !self.trial.plan.synchronization().is_active();
        Protocol { timer: self.trial.comm.rank() == 0, unaccompanied, ..Protocol::default() }
    }

    fn measure<'s>(&self, turn: Turn<'s, 'env>, audit: Option<&'s mut Audit<'env>>) -> Result<Outcome> {
        let (window, accesses, rank) = (self.window, self.accesses, self.trial.comm.rank());
        let mut workload = Accessing { window, accesses, turn, tempo: self.kind.tempo, rank, audit };
        self.trial.measure(&mut workload, self.protocol(), self.metric)
    }

    fn active(&self, turn: Turn<'_, 'env>, audit: Option<&mut Audit<'env>>) -> Result<Outcome> {
        self.trial.comm.barrier()?;
        let outcome = self.measure(turn, audit)?;
        self.trial.comm.barrier()?;
        Ok(outcome)
    }

    /// The target cannot look at its memory meanwhile, so it checks once, against all the rounds.
    fn passive(
        &self,
        synchronization: Synchronization,
        mut audit: Option<&mut Audit<'env>>,
    ) -> Result<Outcome> {
        let (comm, window) = (self.trial.comm, self.window);
        let schedule = self.trial.schedule(self.protocol());
        let iterations = schedule.warmup + if let Length::Fixed(count) = schedule.length { count } else { 0 };
        let rounds = iterations * (1 + self.trial.plan.conditions().validation.unwrap_or(0));
        if let Some(audit) = &mut audit {
            window.locked(comm.rank(), Lock::Exclusive, |_| audit.reset(0, rounds))?;
            comm.meet()?;
        }

        let lock = self.kind.lock(synchronization);
        let mut outcome = match synchronization {
            _ if comm.rank() != 0 => self.measure(Turn::Idle, None),
            Synchronization::Lock => self.measure(Turn::Lock(lock), audit.as_deref_mut()),
            Synchronization::LockAll => self.measure(Turn::LockAll, audit.as_deref_mut()),
            _ => window.locked(1, lock, |epoch| {
                let local = synchronization == Synchronization::FlushLocal;
                self.measure(Turn::Flush { epoch, local }, audit.as_deref_mut())
            }),
        }?;
        comm.barrier()?;

        if let Some(audit) = audit {
            (0..rounds).for_each(|round| audit.expect_calls(round));
            outcome.findings.iteration = iterations - 1;
            window.locked(comm.rank(), Lock::Exclusive, |_| audit.verify_window(&mut outcome.findings))?;
        }
        Ok(outcome)
    }
}

impl Accessing<'_, '_> {
    fn is_active(&self) -> bool {
        matches!(self.turn, Turn::Fence | Turn::Pscw(_))
    }
}

impl Workload for Accessing<'_, '_> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        let Self { window, accesses, rank, tempo, .. } = *self;
        match self.turn {
            Turn::Idle => Ok(()),
            Turn::Flush { epoch, local } => {
                accesses.issue(epoch)?;
                if local { epoch.flush_local(1) } else { epoch.flush(1) }
            }
            Turn::Lock(lock) => window.locked(1, lock, |epoch| accesses.issue(epoch)),
            Turn::LockAll => window.all_locked(|epoch| accesses.issue(epoch)),
            Turn::Fence if tempo == Tempo::Latency => {
                window.fenced(2, |epoch, origin| if origin == rank { accesses.issue(epoch) } else { Ok(()) })
            }
            Turn::Fence => window.fenced(1, |epoch, _| accesses.issue(epoch)),
            Turn::Pscw(partner) => {
                let access = || window.accessing(partner, |epoch| accesses.issue(epoch));
                let expose = || window.exposed(partner, || Ok(()));
                match (tempo, rank) {
                    (Tempo::Latency, 0) => access().and_then(|()| expose()),
                    (Tempo::Latency, _) => expose().and_then(|()| access()),
                    (Tempo::Bandwidth, 0) => access(),
                    (Tempo::Bandwidth, _) => expose(),
                    (Tempo::BothWays, _) => window.exposed(partner, access),
                }
            }
        }
    }

    fn fill(&mut self, round: u64) -> Result<()> {
        let is_active = self.is_active();
        let Some(audit) = &mut self.audit else { return Ok(()) };
        if is_active {
            audit.reset(round, 1)?;
            audit.expect_calls(round);
        }
        audit.prepare_calls(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        let is_active = self.is_active();
        let Some(audit) = &mut self.audit else { return Ok(()) };
        audit.verify_origin(findings)?;
        match self.turn {
            // Puts that are complete only locally may land in any order, which no model could predict.
            Turn::Flush { epoch, local: true } if self.accesses.call == Call::Put => epoch.flush(1),
            _ if is_active => audit.verify_window(findings),
            _ => Ok(()),
        }
    }

    fn buffers(&self) -> Vec<Buffer> {
        match self.turn {
            Turn::Idle => Vec::new(),
            _ => self.accesses.buffers.iter().chain([self.window.memory()]).cloned().collect(),
        }
    }
}
