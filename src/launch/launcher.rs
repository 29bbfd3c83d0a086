//! What a supervisor needs of whatever starts its ranks.

use std::process::ExitStatus;
use std::time::Duration;

use super::protocol::Record;
use crate::error::Result;

/// The ranks that a launch is to have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// `None` leaves the number to the launcher.
    pub ranks: Option<usize>,
    /// Variables to set on every rank.
    pub environment: Vec<(String, String)>,
}

pub trait Launcher {
    fn name(&self) -> &str;

    /// Starts ranks that work on this encoded assignment.
    fn launch(&mut self, placement: &Placement, assignment: &str) -> Result<Box<dyn Launch>>;

    /// Lets later launches have more ranks than there are cores. False if that changes nothing.
    fn permit_oversubscription(&mut self) -> bool;
}

/// A launch under way. Dropping it ends the launcher and its ranks.
pub trait Launch {
    /// The next event, or `None` after a short wait.
    fn poll(&mut self) -> Result<Option<Event>>;

    /// The time since it began.
    fn elapsed(&self) -> Duration;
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
    LauncherExited(ExitStatus),
    /// No more records or output can come.
    OutputEnded,
}
