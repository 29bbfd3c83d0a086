//! The one error type, and the exit status that each kind of error earns.

use std::fmt::{self, Display};
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Bad flags, input files or rank counts.
    Usage,
    /// The library or the machine lacks what was asked for.
    Lacking,
    /// An MPI or driver call returned an error.
    Call,
    /// The run found something wrong: bad data, a failed check, a regression.
    Finding,
    /// Whoever read stdout has stopped reading.
    OutputClosed,
    Interrupted,
}

/// Why the program stops.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub(crate) kind: Kind,
    pub(crate) message: String,
    /// Every rank holds this same error, so the job can end in order. Otherwise it must be aborted.
    pub(crate) shared: bool,
}

impl Error {
    pub(crate) fn new(kind: Kind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), shared: false }
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub(crate) fn lacking(message: impl Display) -> Self {
        Self::new(Kind::Lacking, message)
    }

    pub(crate) fn finding(message: impl Display) -> Self {
        Self::new(Kind::Finding, message)
    }

    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Whether it leaves something out, as opposed to showing that something is wrong.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self.kind, Kind::Usage | Kind::Lacking)
    }

    pub(crate) fn exit_status(&self) -> u8 {
        match self.kind {
            Kind::OutputClosed => 0,
            Kind::Call | Kind::Finding => 1,
            Kind::Usage if crate::face::omb_benchmark().is_some() => 1,
            Kind::Usage => 2,
            Kind::Lacking => 77,
            Kind::Interrupted => 130,
        }
    }

    /// For a failed write to stdout.
    pub(crate) fn from_stdout(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(Kind::OutputClosed, error),
            _ => Self::usage(format!("cannot write the results: {error}")),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Writes one line to stderr, in one piece so that ranks do not interleave.
pub fn tell(message: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = io::stderr().write_all(format!("mpimark: {message}\n").as_bytes());
}

pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// The first error among several outcomes. Any later ones are told, so that none is lost.
pub fn worst<const N: usize>(outcomes: [Result<()>; N]) -> Result<()> {
    let mut errors: Vec<Error> = outcomes.into_iter().filter_map(Result::err).collect();
    errors.sort_by_key(|error| error.kind == Kind::OutputClosed);
    errors.iter().skip(1).filter(|error| error.kind != Kind::OutputClosed).for_each(warn);
    errors.into_iter().next().map_or(Ok(()), Err)
}
