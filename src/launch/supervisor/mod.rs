//! Works through a batch of tasks in as few launches as their casualties allow, and decides whose fault each
//! bad ending is.

mod blame;
mod monitor;
mod probe;
mod search;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt::Display;
use std::time::Duration;

use monitor::{Ending, Milestones, Monitor, STARTUP_PATIENCE, Start};
use serde::Serialize;

use super::launcher::Launcher;
use super::placement::{Environment, Placement};
use super::protocol::Assignment;
use super::tracker::{Casualty, Tracker};
use crate::error::Result;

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
    known_warnings: HashSet<String>,
    /// Variables that may break the library. Tasks get them, and the launches that look for lost hosts do not.
    pub on_trial: Environment,
    /// That of the last launch. The fields below hold for it alone.
    placement: Placement,
    /// From the last launch in which MPI started.
    known_start: Option<Start>,
    /// A launch was cut short for a search, which found every host well.
    is_slow_to_start: bool,
    /// What a search has found since the last launch.
    unreachable: Vec<String>,
}

impl<L: Launcher> Supervisor<L> {
    pub fn new(launcher: L, patience: Duration) -> Self {
        Self {
            launcher,
            patience,
            known_warnings: HashSet::new(),
            on_trial: Environment::new(),
            placement: Placement::default(),
            known_start: None,
            is_slow_to_start: false,
            unreachable: Vec::new(),
        }
    }

    /// Every task is done or lost when this returns `Ok`.
    pub fn perform<T: Serialize + Display>(
        &mut self,
        batch: Batch<T>,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<()> {
        self.adopt(batch.placement);
        let (mut remaining, mut known_rows, mut is_second_try) = (batch.tasks, 0, false);
        while !remaining.is_empty() {
            let short_patience = self.patience_before_search();
            let (reached, ending) = self.launch(remaining, known_rows, short_patience, tracker)?;
            if reached.tasks_done > 0 {
                (remaining, known_rows, is_second_try) = (&remaining[reached.tasks_done..], 0, false);
            }
            known_rows = known_rows.max(reached.rows);
            let Some((suspect, later)) = remaining.split_first() else {
                return self.conclude(&batch, &reached, ending, tracker);
            };

            let is_cut_short = short_patience.is_some()
                && reached.ranks.is_none()
                && matches!(ending, Ending::Casualty(Casualty::Hang(_)));
            match ending {
                _ if is_cut_short && self.unreachable_hosts(batch.placement)?.is_empty() => {
                    self.is_slow_to_start = true
                }
                // It may be the victim of the task that found wrong data, and gets a fresh library.
                Ending::Casualty(_) if reached.is_tainted => {}
                Ending::Casualty(casualty)
                    if !is_cut_short && self.is_fault_of_task(&batch, &reached, &casualty) =>
                {
                    self.lose(suspect, casualty, &reached, tracker)?;
                    (remaining, known_rows, is_second_try) = (later, 0, false);
                }
                ending if !is_second_try && self.prepare_second_try(&reached, &ending) => {
                    is_second_try = true
                }
                ending => {
                    self.unreachable_hosts(batch.placement)?;
                    let (what, how) = (self.launchers_fault(suspect, &reached), ending.describe(&reached));
                    return Err(self.give_up(suspect, &what, &how, &reached, tracker));
                }
            }
        }
        Ok(())
    }

    /// The hosts that are to blame for the error that [`Self::perform`] has just returned, if any are.
    pub fn unreachable(&self) -> &[String] {
        &self.unreachable
    }

    /// That one placement works says nothing of another.
    fn adopt(&mut self, placement: &Placement) {
        self.placement.environment.clone_from(&placement.environment);
        if self.placement != *placement {
            (self.placement, self.known_start, self.is_slow_to_start) = (placement.clone(), None, false);
        }
    }

    fn launch<T: Serialize>(
        &mut self,
        tasks: &[T],
        known_rows: usize,
        short_patience: Option<Duration>,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<(Milestones, Ending)> {
        self.unreachable.clear();
        let mut placement = self.placement.clone();
        placement.environment.extend(self.on_trial.clone());
        let (placement, patience, known_warnings) = (&placement, self.patience, &mut self.known_warnings);
        let startup_patience = short_patience.unwrap_or(patience.max(STARTUP_PATIENCE));
        let mut launch =
            self.launcher.launch(placement, &Assignment::new(tasks.iter().collect()).encode()?)?;
        let mut monitor =
            Monitor { tasks, tracker, placement, patience, startup_patience, known_rows, known_warnings };
        let (mut reached, ending) = monitor.follow(&mut *launch)?;
        self.known_start = reached.start.take().or(self.known_start.take());
        Ok((reached, ending))
    }

    fn are_all_alive(&self, reached: &Milestones) -> bool {
        let known_ranks = self.known_start.as_ref().map(|start| start.host_of_rank.len());
        reached.alive >= self.placement.ranks.or(known_ranks).unwrap_or(1)
    }

    /// Before MPI runs, a task can be at fault only for its own way of starting MPI, and only if the launcher
    /// has done its part and is known to work with this MPI.
    fn is_fault_of_task<T>(&self, batch: &Batch<T>, reached: &Milestones, casualty: &Casualty) -> bool {
        let has_launched = matches!(casualty, Casualty::Error(_)) || self.are_all_alive(reached);
        reached.ranks.is_some() || (batch.tests_start && has_launched && self.known_start.is_some())
    }

    /// Says whether another launch is worth trying.
    fn prepare_second_try(&mut self, reached: &Milestones, ending: &Ending) -> bool {
        match ending {
            Ending::Casualty(Casualty::Hang(_)) => false,
            _ if self.known_start.is_some() => true,
            // Only now, since the permission also changes how ranks are placed and bound.
            _ => reached.alive == 0 && self.launcher.permit_oversubscription(),
        }
    }

    /// Completes a sentence about the launcher.
    fn launchers_fault(&self, next: impl Display, reached: &Milestones) -> String {
        match reached.alive {
            _ if reached.ranks.is_some() => format!("failed twice in {next}"),
            0 if reached.has_launcher_failed => "started no ranks".into(),
            0 => "started no ranks, or did not pass on their stdout (leave out any flag that sends it to \
                  files, such as srun's --output or mpiexec's -outfile-pattern)"
                .into(),
            alive if !self.are_all_alive(reached) => format!("started only {alive} of the ranks"),
            _ => {
                let advice = self.launcher.advice().map(|advice| format!(" ({advice})"));
                format!("started ranks on which MPI did not start{}", advice.unwrap_or_default())
            }
        }
    }

    /// Deals with how the launch of the batch's last task ended.
    fn conclude<T: Display>(
        &mut self,
        batch: &Batch<T>,
        reached: &Milestones,
        ending: Ending,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<()> {
        let (Some(last), launcher) = (batch.tasks.last(), self.launcher.name()) else { return Ok(()) };
        let event = match ending {
            Ending::Finished(None) => return Ok(()),
            Ending::Casualty(_) if reached.is_tainted => return Ok(()),
            Ending::Casualty(casualty) if batch.tests_end => {
                return self.lose(last, casualty, reached, tracker);
            }
            Ending::Casualty(casualty) => format!("the job {}", casualty.predicate()),
            Ending::Finished(Some(status)) => format!("{launcher} ended with {status}"),
            Ending::LauncherFailure(how) => format!("{launcher} {how}"),
        };
        tracker.warning(&format!("after its last task, {last}, {event}"));
        Ok(())
    }
}
