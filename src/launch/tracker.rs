//! What a command learns from its supervisor about each task.

use std::fmt::{self, Display};
use std::time::Duration;

use mpimark_results::links::Placed;
use mpimark_results::{Row, Run};

use crate::error::{Error, Kind, Result, warn};

/// What ended a launch in the middle of a task.
pub enum Casualty {
    Error(Error),
    /// With what was printed.
    Crash(String),
    Hang(Duration),
}

/// Why the supervisor gives up, through no fault of the library. The error that it returns has the words.
pub struct LaunchFailure {
    /// The hosts to blame. If there are none, it is the launcher's fault.
    pub unreachable: Vec<String>,
}

impl Casualty {
    /// False for an error that is known to be the user's, the machine's, the launcher's or ours.
    pub fn may_be_the_librarys(&self) -> bool {
        match self {
            Self::Error(error) => matches!(error.kind, Kind::Call { .. } | Kind::Finding | Kind::Driver),
            Self::Crash(_) | Self::Hang(_) => true,
        }
    }

    /// Completes a sentence about the job.
    pub(super) fn predicate(&self) -> String {
        match self {
            Self::Error(error) => format!("failed: {error}"),
            _ => self.to_string(),
        }
    }
}

/// For a command that cannot go on after it.
impl From<Casualty> for Error {
    fn from(casualty: Casualty) -> Self {
        match casualty {
            Casualty::Error(error) => error,
            _ => Self::finding(format!("the job {casualty}")),
        }
    }
}

impl Display for Casualty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Error(error) => error.fmt(f),
            Self::Crash(how) => write!(f, "crashed: {how}"),
            Self::Hang(patience) => {
                write!(f, "hung: no progress for {} s (see --timeout)", patience.as_secs_f64())
            }
        }
    }
}

/// An error from any of these ends the launch and all further work.
pub trait Tracker<T> {
    /// What follows comes from this launch.
    fn started(&mut self, run: Run) -> Result<()>;
    fn begun(&mut self, task: &T);
    fn row(&mut self, _row: Row) -> Result<()> {
        Ok(())
    }
    fn links(&mut self, _links: &[Placed]) {}
    fn note(&mut self, _note: serde_json::Value) -> Result<()> {
        Ok(())
    }
    /// A shorter time than the usual one after which the task under way counts as hung.
    fn patience(&self) -> Option<Duration> {
        None
    }
    /// With a remark, or with an error that all ranks survived.
    fn done(&mut self, task: &T, outcome: Result<String>) -> Result<()>;
    /// May come after `done`, if the task tests how MPI ends and it ended badly.
    fn lost(&mut self, task: &T, casualty: Casualty) -> Result<()>;
    /// The task under way and all later ones are not run, and the supervisor returns an error next.
    fn launch_failed(&mut self, _failure: &LaunchFailure) {}
    /// Called many times a second while the ranks are silent.
    fn idle(&mut self) {}
    /// Called once for each warning, however many launches give it.
    fn warning(&mut self, text: &str) {
        warn(text);
    }
}
