//! What `mpimark check` found.

use serde::{Deserialize, Serialize};

use crate::Library;

/// The same checks under several settings, or on several libraries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckSides {
    pub schema: u64,
    pub complete: bool,
    pub sides: Vec<CheckResults>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckResults {
    pub schema: u64,
    /// Its label among [`CheckSides`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<String>,
    /// False until the last check has its verdict. Files from before this field count as whole.
    #[serde(default = "crate::run::whole")]
    pub complete: bool,
    #[serde(default)]
    pub library: Library,
    #[serde(default)]
    pub ranks: usize,
    /// Each host that any check ran on, in the order of its first rank.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// The scheduler's id of the job in which they ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job_id: Option<String>,
    pub checks: Vec<CheckResult>,
    #[serde(default)]
    pub observations: Vec<Observation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    /// The symbols that it puts to the test.
    #[serde(default)]
    pub symbols: Vec<String>,
    pub verdict: Verdict,
    #[serde(default)]
    pub detail: String,
    /// For a failure, the command that repeats it alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Whether it is a failure that `--expect` accepts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub expected: bool,
    /// For a failure, each different thing that went wrong. The verdict and the detail are those of the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// Faults with the same cause and verdict are likely to be one fault of the library.
    pub cause: String,
    pub verdict: Verdict,
    pub detail: String,
    /// What a reader should know before blaming the library.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The path of a C program that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<String>,
}

impl Fault {
    pub fn new(cause: &str, verdict: Verdict, detail: &str) -> Self {
        Self { cause: cause.into(), verdict, detail: detail.into(), notes: Vec::new(), reproducer: None }
    }
}

/// Behaviour that the standard leaves open, and that is therefore never a failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    pub name: String,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Works,
    WrongData,
    Error,
    Crash,
    Hang,
    Absent,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Works => "works",
            Self::WrongData => "wrong-data",
            Self::Error => "error",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Absent => "absent",
        }
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Works | Self::Absent)
    }
}
