//! What a supervisor needs of whatever starts its ranks.

use std::process::ExitStatus;
use std::time::Duration;

use super::placement::Placement;
use super::protocol::Record;
use crate::error::Result;

pub trait Launcher {
    fn name(&self) -> &str;

    /// Starts ranks that work on this encoded assignment.
    fn launch(&mut self, placement: &Placement, assignment: &str) -> Result<Box<dyn Launch>>;

    /// Lets later launches have more ranks than there are cores. False if that changes nothing.
    fn permit_oversubscription(&mut self) -> bool;

    /// The hosts that it may use for this placement, if it can also launch on parts of them.
    fn hosts(&self, placement: &Placement) -> Vec<String>;

    /// What to try if its ranks run and MPI does not start on them.
    fn advice(&self) -> Option<&str> {
        None
    }
}

/// A launch under way. Dropping it ends the launcher and its ranks.
pub trait Launch {
    /// The next event, or `None` after a short wait.
    fn poll(&mut self) -> Result<Option<Event>>;

    /// The time since it began, without the time for which this process was suspended.
    fn elapsed(&self) -> Duration;

    /// Whether somebody has suspended its ranks. It may be slow to answer.
    fn is_suspended(&self) -> bool;

    /// Begins to end it, and does not wait.
    fn end(&mut self);
}

#[derive(Clone)]
pub enum Event {
    Record(Record),
    /// Any other line from the launcher or a rank.
    Output(String),
    /// The launcher has dropped or damaged a record, and passed on a later one.
    RecordLost,
    /// A rank on this host has ended.
    RankExited,
    /// The launcher has said that a host lacks the program. Hydra then waits for ever.
    CannotExecute,
    LauncherExited(ExitStatus),
    /// No more records or output can come.
    OutputEnded,
}

impl Event {
    /// Whether it tells of neither a failure nor an end.
    pub(super) fn is_routine(&self) -> bool {
        use Record::{Done, Fatal, Finished, Refused};
        match self {
            Self::Record(record) => !matches!(record, Done(Err(_)) | Refused(_) | Fatal(_) | Finished),
            other => matches!(other, Self::Output(_)),
        }
    }
}
