//! One task on all hosts that can be reached, for the commands that go on without the others.

use std::fmt::Display;
use std::time::Duration;

use serde::Serialize;

use crate::error::{Kind, Result};
use crate::launch::{Batch, LauncherCommand, Placement, ProcessLauncher, Supervisor, Tracker};

pub struct Reachable<'a> {
    /// The subcommand that the ranks run.
    pub subcommand: &'a str,
    pub launcher: LauncherCommand,
    pub placement: Placement,
    pub patience: Duration,
    /// With fewer hosts left, the task is not run.
    pub fewest_hosts: usize,
}

impl Reachable<'_> {
    /// Starts the task afresh whenever hosts are lost. The tracker learns of those from `launch_failed`.
    pub fn perform<T: Serialize + Display>(self, task: T, tracker: &mut dyn Tracker<T>) -> Result<()> {
        let Self { subcommand, launcher, mut placement, patience, fewest_hosts } = self;
        let (tasks, processes) = (&[task], ProcessLauncher::new(launcher.clone(), vec![subcommand.into()])?);
        let mut supervisor = Supervisor::new(processes, patience);
        loop {
            let batch = Batch { tasks, placement: &placement, tests_start: false, tests_end: false };
            let Err(error) = supervisor.perform(batch, tracker) else { return Ok(()) };
            let lost = supervisor.unreachable();
            if error.kind != Kind::Launcher || lost.is_empty() {
                return Err(error);
            }
            placement = launcher.without(&placement, lost).map_err(|why| why.about(&error))?;
            tracker.warning(&format!("going on without {}: {error}", lost.join(", ")));
            if placement.hosts.len() < fewest_hosts {
                return Ok(());
            }
        }
    }
}
