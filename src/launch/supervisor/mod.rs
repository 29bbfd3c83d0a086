//! Works through a batch of tasks in as few launches as their casualties allow, and decides whose fault each
//! bad ending is.

mod monitor;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt::Display;
use std::time::Duration;

use monitor::{Ending, Milestones, Monitor};
use serde::Serialize;

use super::launcher::{Launcher, Placement};
use super::protocol::Assignment;
use super::tracker::{Casualty, Tracker};
use crate::error::{Error, Result};

/// Tasks that can share a launch.
pub struct Batch<'a, T> {
    pub tasks: &'a [T],
    pub placement: &'a Placement,
    /// They start MPI in a way of their own, so a failure to start is the first task's.
    pub tests_start: bool,
    /// A casualty after the last task is that task's.
    pub tests_end: bool,
}

pub struct Supervisor<L> {
    launcher: L,
    /// The time without progress that counts as a hang.
    patience: Duration,
    /// The ranks of the last launch in which MPI started.
    known_ranks: Option<usize>,
    known_warnings: HashSet<String>,
}

impl<L: Launcher> Supervisor<L> {
    pub fn new(launcher: L, patience: Duration) -> Self {
        Self { launcher, patience, known_ranks: None, known_warnings: HashSet::new() }
    }

    /// Every task is done or lost when this returns `Ok`.
    pub fn perform<T: Serialize + Display>(
        &mut self,
        batch: Batch<T>,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<()> {
        let (mut remaining, mut known_rows, mut is_second_try) = (batch.tasks, 0, false);
        while !remaining.is_empty() {
            let (reached, ending) = self.launch(remaining, batch.placement, known_rows, tracker)?;
            self.known_ranks = reached.ranks.or(self.known_ranks);
            if reached.tasks_done > 0 {
                (remaining, known_rows, is_second_try) = (&remaining[reached.tasks_done..], 0, false);
            }
            known_rows = known_rows.max(reached.rows);
            let Some((suspect, later)) = remaining.split_first() else {
                return self.conclude(&batch, &reached, ending, tracker);
            };

            match ending {
                // It may be the victim of the task that found wrong data, and gets a fresh library.
                Ending::Casualty(_) if reached.is_tainted => {}
                Ending::Casualty(casualty) if self.is_fault_of_task(&batch, &reached, &casualty) => {
                    tracker.lost(suspect, casualty)?;
                    (remaining, known_rows, is_second_try) = (later, 0, false);
                }
                ending if !is_second_try && self.prepare_second_try(&reached, &ending) => {
                    is_second_try = true
                }
                ending => return Err(self.launcher_error(suspect, batch.placement, &reached, ending)),
            }
        }
        Ok(())
    }

    fn launch<T: Serialize>(
        &mut self,
        tasks: &[T],
        placement: &Placement,
        known_rows: usize,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<(Milestones, Ending)> {
        let mut launch =
            self.launcher.launch(placement, &Assignment::new(tasks.iter().collect()).encode()?)?;
        let (patience, known_warnings) = (self.patience, &mut self.known_warnings);
        Monitor { tasks, tracker, patience, known_rows, known_warnings }.follow(&mut *launch)
    }

    fn are_all_alive(&self, placement: &Placement, reached: &Milestones) -> bool {
        reached.alive >= placement.ranks.or(self.known_ranks).unwrap_or(1)
    }

    /// Before MPI runs, a task can be at fault only for its own way of starting MPI, and only if the launcher
    /// has done its part and is known to work with this MPI.
    fn is_fault_of_task<T>(&self, batch: &Batch<T>, reached: &Milestones, casualty: &Casualty) -> bool {
        let has_launched =
            matches!(casualty, Casualty::Error(_)) || self.are_all_alive(batch.placement, reached);
        reached.ranks.is_some() || (batch.tests_start && has_launched && self.known_ranks.is_some())
    }

    /// Says whether another launch is worth trying.
    fn prepare_second_try(&mut self, reached: &Milestones, ending: &Ending) -> bool {
        match ending {
            Ending::Casualty(Casualty::Hang(_)) => false,
            _ if self.known_ranks.is_some() => true,
            // Only now, since the permission also changes how ranks are placed and bound.
            _ => reached.alive == 0 && self.launcher.permit_oversubscription(),
        }
    }

    fn launcher_error(
        &self,
        next: impl Display,
        placement: &Placement,
        reached: &Milestones,
        ending: Ending,
    ) -> Error {
        let what = match reached.alive {
            _ if reached.ranks.is_some() => format!("failed twice in {next}"),
            0 => "started no ranks".into(),
            alive if !self.are_all_alive(placement, reached) => format!("started only {alive} of the ranks"),
            _ => "started ranks on which MPI did not start".into(),
        };
        let how = match ending {
            Ending::Casualty(casualty) => format!("The job {}", casualty.predicate()),
            Ending::LauncherFailure(how) => format!("It {how}"),
            Ending::Finished(_) => "It ended early".into(),
        };
        let launcher = self.launcher.name();
        Error::launcher(format!("{launcher} {what}; check it, or name another with --launcher. {how}"))
    }

    /// Deals with how the launch of the batch's last task ended.
    fn conclude<T: Display>(
        &self,
        batch: &Batch<T>,
        reached: &Milestones,
        ending: Ending,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<()> {
        let (Some(last), launcher) = (batch.tasks.last(), self.launcher.name()) else { return Ok(()) };
        let event = match ending {
            Ending::Finished(None) => return Ok(()),
            Ending::Casualty(_) if reached.is_tainted => return Ok(()),
            Ending::Casualty(casualty) if batch.tests_end => return tracker.lost(last, casualty),
            Ending::Casualty(casualty) => format!("the job {}", casualty.predicate()),
            Ending::Finished(Some(status)) => format!("{launcher} ended with {status}"),
            Ending::LauncherFailure(how) => format!("{launcher} {how}"),
        };
        tracker.warning(&format!("after its last task, {last}, {event}"));
        Ok(())
    }
}
