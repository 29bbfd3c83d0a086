//! The iterations of a one-sided benchmark, under each way of synchronizing.

use super::accesses::Accesses;
use super::call::{Call, Load, OneSided};
use super::validator::Validator;
use crate::benchmarks::metric::Metric;
use crate::benchmarks::settings::Method;
use crate::benchmarks::synchronization::Synchronization;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Length, Protocol, Schedule, Workload};
use crate::mpi::{Buffer, Epoch, Lock, Partner, Target, Window};
use crate::validate::{Findings, Round};

/// Some libraries misplace data in a window whose size is not round.
pub const WINDOW_GRANULE: usize = 64;

/// What one rank does in an iteration.
#[derive(Clone, Copy)]
enum Role<'s, 'env> {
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
    Pscw(&'env Partner<'env>),
}

struct EpochWorkload<'s, 'env> {
    window: &'env Window<'env>,
    accesses: &'env Accesses<'env>,
    role: Role<'s, 'env>,
    load: Load,
    rank: usize,
    validator: Option<&'s mut Validator<'env>>,
}

/// The bytes on each side of the data in a window.
fn margin(trial: &Trial) -> usize {
    if trial.context.settings.validation.is_some() { Buffer::GUARD } else { 0 }
}

pub fn window_len(trial: &Trial) -> usize {
    (trial.payload.room(trial.window) + 2 * margin(trial)).max(1).next_multiple_of(WINDOW_GRANULE)
}

/// The window has [`window_len`] bytes.
pub fn measure(trial: &Trial, kind: OneSided, window: &Window) -> Result<Measurement> {
    let (Context { comm, settings, choices, .. }, payload) = (trial.context, trial.payload);
    let (rank, synchronization, validates) =
        (comm.rank(), choices.synchronization, settings.validation.is_some());
    // OMB times one span over all iterations, which must then hold nothing else.
    let one_span = settings.method == Method::Omb && !validates && !settings.cold;
    let trial = &Trial { schedule: Schedule { one_span, ..trial.schedule }, ..*trial };
    let calls_by = |origin| if origin == 0 || kind.is_mutual(synchronization) { trial.window } else { 0 };

    let accesses =
        Accesses::new(trial, kind.call, calls_by(rank), Target { rank: 1 - rank, offset: margin(trial) })?;
    let partner = (synchronization == Synchronization::Pscw).then(|| window.partner(1 - rank)).transpose()?;
    let mut validator =
        validates.then(|| Validator::new(trial, &accesses, window.memory().clone(), calls_by(1 - rank)));

    let directions = 1 + usize::from(kind.is_mutual(synchronization));
    let metric = match kind.load {
        Load::OneCall => Metric::Latency { operations: directions },
        _ => {
            Metric::Bandwidth { messages: trial.window * directions, bytes_each: payload.transmitted_bytes() }
        }
    };
    let epochs = Epochs { trial, window, accesses: &accesses, kind, metric };
    let measurement = match (synchronization, &partner) {
        (_, Some(partner)) => epochs.active(Role::Pscw(partner), validator.as_mut())?,
        (Synchronization::Fence, _) => epochs.active(Role::Fence, validator.as_mut())?,
        _ => epochs.passive(synchronization, validator.as_mut())?,
    };

    partner.map_or(Ok(()), Partner::free)?;

    Ok(measurement)
}

/// What every way of synchronizing works with.
struct Epochs<'env> {
    trial: &'env Trial<'env>,
    window: &'env Window<'env>,
    accesses: &'env Accesses<'env>,
    kind: OneSided,
    metric: Metric,
}

impl<'env> Epochs<'env> {
    fn protocol(&self) -> Protocol {
        let unaccompanied = !self.trial.context.choices.synchronization.is_active();
        Protocol { timer: self.trial.context.comm.rank() == 0, unaccompanied, ..Protocol::default() }
    }

    fn measure<'s>(
        &self,
        role: Role<'s, 'env>,
        validator: Option<&'s mut Validator<'env>>,
    ) -> Result<Measurement> {
        let (window, accesses, rank) = (self.window, self.accesses, self.trial.context.comm.rank());
        let mut workload = EpochWorkload { window, accesses, role, load: self.kind.load, rank, validator };
        self.trial.measure(&mut workload, self.protocol(), self.metric)
    }

    fn active(&self, role: Role<'_, 'env>, validator: Option<&mut Validator<'env>>) -> Result<Measurement> {
        self.trial.context.comm.barrier()?;
        let measurement = self.measure(role, validator)?;
        self.trial.context.comm.barrier()?;
        Ok(measurement)
    }

    /// The target cannot look at its memory meanwhile, so it checks once, against all the rounds.
    fn passive(
        &self,
        synchronization: Synchronization,
        mut validator: Option<&mut Validator<'env>>,
    ) -> Result<Measurement> {
        let (comm, window) = (self.trial.context.comm, self.window);
        let schedule = self.trial.schedule;
        let iterations = schedule.warmup + if let Length::Fixed(count) = schedule.length { count } else { 0 };
        let rounds = iterations * (1 + self.trial.context.conditions.validation.unwrap_or(0));
        if let Some(validator) = &mut validator {
            window.locked(comm.rank(), Lock::Exclusive, |_| validator.reset(0, rounds))?;
            comm.meet()?;
        }

        let lock = self.kind.lock(synchronization);
        let mut measurement = match synchronization {
            _ if comm.rank() != 0 => self.measure(Role::Idle, None),
            Synchronization::Lock => self.measure(Role::Lock(lock), validator.as_deref_mut()),
            Synchronization::LockAll => self.measure(Role::LockAll, validator.as_deref_mut()),
            _ => window.locked(1, lock, |epoch| {
                let local = synchronization == Synchronization::FlushLocal;
                self.measure(Role::Flush { epoch, local }, validator.as_deref_mut())
            }),
        }?;
        comm.barrier()?;

        if let Some(validator) = validator {
            (0..rounds).for_each(|round| validator.expect_calls(round));
            measurement.findings.iteration = iterations - 1;
            window.locked(comm.rank(), Lock::Exclusive, |_| {
                validator.verify_window(&mut measurement.findings)
            })?;
        }
        Ok(measurement)
    }
}

impl EpochWorkload<'_, '_> {
    fn is_active(&self) -> bool {
        matches!(self.role, Role::Fence | Role::Pscw(_))
    }
}

impl Workload for EpochWorkload<'_, '_> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        let Self { window, accesses, rank, load, .. } = *self;
        match self.role {
            Role::Idle => Ok(()),
            Role::Flush { epoch, local } => {
                accesses.issue(epoch)?;
                if local { epoch.flush_local(1) } else { epoch.flush(1) }
            }
            Role::Lock(lock) => window.locked(1, lock, |epoch| accesses.issue(epoch)),
            Role::LockAll => window.all_locked(|epoch| accesses.issue(epoch)),
            Role::Fence if load == Load::OneCall => {
                window.fenced(2, |epoch, origin| if origin == rank { accesses.issue(epoch) } else { Ok(()) })
            }
            Role::Fence => window.fenced(1, |epoch, _| accesses.issue(epoch)),
            Role::Pscw(partner) => {
                let access = || window.accessing(partner, |epoch| accesses.issue(epoch));
                let expose = || window.exposed(partner, || Ok(()));
                match (load, rank) {
                    (Load::OneCall, 0) => access().and_then(|()| expose()),
                    (Load::OneCall, _) => expose().and_then(|()| access()),
                    (Load::Window, 0) => access(),
                    (Load::Window, _) => expose(),
                    (Load::WindowEachWay, _) => window.exposed(partner, access),
                }
            }
        }
    }

    fn fill(&mut self, Round { number: round, .. }: Round) -> Result<()> {
        let is_active = self.is_active();
        let Some(validator) = &mut self.validator else { return Ok(()) };
        if is_active {
            validator.reset(round, 1)?;
            validator.expect_calls(round);
        }
        validator.prepare_calls(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        let is_active = self.is_active();
        let Some(validator) = &mut self.validator else { return Ok(()) };
        validator.verify_origin(findings)?;
        match self.role {
            // Puts that are complete only locally may land in any order, which no model could predict.
            Role::Flush { epoch, local: true } if self.accesses.call == Call::Put => epoch.flush(1),
            _ if is_active => validator.verify_window(findings),
            _ => Ok(()),
        }
    }

    fn buffers(&self) -> Vec<Buffer> {
        match self.role {
            Role::Idle => Vec::new(),
            _ => self.accesses.buffers.iter().chain([self.window.memory()]).cloned().collect(),
        }
    }
}
