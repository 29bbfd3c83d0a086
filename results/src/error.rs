//! Why a command stops, the exit status that this earns, and warnings.

use std::fmt::{self, Display};
use std::io::{self, Write};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A flag or an input file that cannot be used.
    BadInput,
    /// A file, or stdout, that cannot be written.
    Unwritable,
    /// The results show something wrong, such as a regression.
    Finding,
    /// Whoever read stdout has stopped reading.
    OutputClosed,
}

impl ErrorKind {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Finding => 1,
            Self::BadInput | Self::Unwritable => 2,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn bad_input(message: impl Display) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn unwritable(message: impl Display) -> Self {
        Self::new(ErrorKind::Unwritable, message)
    }

    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub fn warn(message: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "mpimark: warning: {}", crate::write::plain(&message.to_string()));
}
