//! What a report holds besides the verdicts on symbols.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The size of a type in bytes, or the value of a constant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Number {
    /// `None` if the compiler cannot tell.
    pub value: Option<i64>,
    /// Why it cannot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The user named it, so even a short report lists it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) asked: bool,
}

/// Whether a snippet, or a program in another language, compiles and links.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// True if it does.
    pub available: bool,
    /// Why it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The program that starts this library's jobs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Launcher {
    /// Where it is installed.
    pub path: String,
    /// The flag that comes before the number of ranks.
    pub ranks_flag: String,
}

impl From<Result<i64, String>> for Number {
    fn from(outcome: Result<i64, String>) -> Self {
        Self { value: outcome.as_ref().ok().copied(), reason: outcome.err(), asked: false }
    }
}

impl From<Result<(), String>> for Build {
    fn from(outcome: Result<(), String>) -> Self {
        Self { available: outcome.is_ok(), reason: outcome.err() }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.value.map_or("none".into(), |value| value.to_string()))
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.available { "yes" } else { "no" })
    }
}
