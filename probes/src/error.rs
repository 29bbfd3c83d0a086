use std::fmt;

/// What went wrong, worded for the user: the cause, then the next step.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    exit_status: u8,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), exit_status: 2 }
    }

    pub(crate) fn unmet(message: String) -> Self {
        Self { message, exit_status: 1 }
    }

    /// Names the setting or the place that the error is about.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// 1 for an unmet requirement; 2 for bad usage, input or toolchain.
    pub fn exit_status(&self) -> u8 {
        self.exit_status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
