//! Why the program stops, whose fault that is, and the exit status that it earns.
//!
//! An [`Error`] belongs to one process. Code that all ranks run together gives a [`JobError`], whose variant
//! says whether the other ranks know of it.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::OnceLock;

use mpimark_results::ErrorKind;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;
pub type JobResult<T> = Result<T, JobError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// The user's: bad flags, input files or rank counts.
    Usage,
    /// The machine's: too little memory, a file that cannot be written, a process that cannot be started.
    Machine,
    /// The machine's too: a call of the GPU's driver failed.
    Driver,
    /// The launcher's: it started no ranks, or it belongs to another MPI.
    Launcher,
    /// The library's: a call failed, with this MPI error class.
    Call {
        class: i32,
    },
    /// The library's too: the run found wrong data, a failed check or a regression.
    Finding,
    /// Ours: a panic, or a wrapper that was used against its rules.
    Bug,
    /// Nobody's: the library or the machine lacks what was asked for.
    Lacking,
    /// Whoever read stdout has stopped reading.
    OutputClosed,
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub kind: Kind,
    pub message: String,
}

impl Error {
    pub fn new(kind: Kind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub fn machine(message: impl Display) -> Self {
        Self::new(Kind::Machine, message)
    }

    pub fn launcher(message: impl Display) -> Self {
        Self::new(Kind::Launcher, message)
    }

    pub fn lacking(message: impl Display) -> Self {
        Self::new(Kind::Lacking, message)
    }

    pub fn finding(message: impl Display) -> Self {
        Self::new(Kind::Finding, message)
    }

    pub fn bug(message: impl Display) -> Self {
        Self::new(Kind::Bug, format!("{message}; this is a bug in mpimark, so please report it"))
    }

    pub fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Whether it leaves something out, as opposed to showing that something is wrong.
    pub fn is_refusal(&self) -> bool {
        matches!(self.kind, Kind::Usage | Kind::Machine | Kind::Lacking)
    }

    pub fn is_failed_call(&self) -> bool {
        matches!(self.kind, Kind::Call { .. })
    }

    pub fn exit_status(&self) -> u8 {
        match self.kind {
            Kind::OutputClosed => 0,
            Kind::Call { .. } | Kind::Driver | Kind::Finding => 1,
            Kind::Usage | Kind::Machine | Kind::Launcher if crate::invocation::omb_benchmark().is_some() => 1,
            Kind::Usage | Kind::Machine | Kind::Launcher => 2,
            Kind::Bug => 70,
            Kind::Lacking => 77,
            Kind::Interrupted => 130,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<mpimark_results::Error> for Error {
    fn from(error: mpimark_results::Error) -> Self {
        let kind = match error.kind {
            ErrorKind::BadInput => Kind::Usage,
            ErrorKind::Unwritable => Kind::Machine,
            ErrorKind::Finding => Kind::Finding,
            ErrorKind::OutputClosed => Kind::OutputClosed,
        };
        Self { kind, message: error.message }
    }
}

/// How work that all ranks do together can fail.
#[derive(Clone, Debug)]
pub enum JobError {
    /// Every rank has this same error from `Comm::agree`, so the job can go on, or end in order.
    Shared(Error),
    /// Only this rank knows of it. The others may be waiting, so the job must be aborted.
    Local(Error),
}

impl From<Error> for JobError {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}

impl JobError {
    pub fn error(&self) -> &Error {
        let (Self::Shared(error) | Self::Local(error)) = self;
        error
    }

    pub fn about(self, subject: impl Display) -> Self {
        match self {
            Self::Shared(error) => Self::Shared(error.about(subject)),
            Self::Local(error) => Self::Local(error.about(subject)),
        }
    }
}

/// Sets a shared error aside as the inner one, so that `?` leaves early only where the job must be aborted.
/// What follows can then still be collective.
pub fn survive<T>(outcome: JobResult<T>) -> Result<Result<T>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(JobError::Shared(error)) => Ok(Err(error)),
        Err(JobError::Local(error)) => Err(error),
    }
}

/// Writes one line to stderr, in one piece so that ranks do not interleave.
pub fn log(message: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = io::stderr().write_all(format!("mpimark: {message}\n").as_bytes());
}

static WARNING_HOOK: OnceLock<fn(&str)> = OnceLock::new();

/// Has warnings given to `hook`, and no longer printed.
pub fn on_warning(hook: fn(&str)) {
    WARNING_HOOK.get_or_init(|| hook);
}

pub fn warn(message: impl Display) {
    match WARNING_HOOK.get() {
        Some(hook) => hook(&message.to_string()),
        None => log(format_args!("warning: {message}")),
    }
}

/// How an experiment ends. A side that lacks something gives the status of a skip, which must hide no finding.
pub fn worst_of_sides(outcome: Result<()>, verdict: Result<()>) -> Result<()> {
    let is_skip = outcome.as_ref().is_err_and(|error| error.kind == Kind::Lacking);
    worst(if is_skip { [verdict, outcome] } else { [outcome, verdict] })
}

/// The first error among several outcomes. Any later ones become warnings, so that none is lost.
pub fn worst<const N: usize>(outcomes: [Result<()>; N]) -> Result<()> {
    let mut errors: Vec<Error> = outcomes.into_iter().filter_map(Result::err).collect();
    errors.sort_by_key(|error| error.kind == Kind::OutputClosed);
    errors.iter().skip(1).filter(|error| error.kind != Kind::OutputClosed).for_each(warn);
    errors.into_iter().next().map_or(Ok(()), Err)
}
