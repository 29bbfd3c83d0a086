//! One launch under some settings, and what comes of it.

use std::sync::Arc;
use std::time::Instant;

use mpimark_results::{Row, Run};

use super::task::TuneTask;
use crate::error::{Error, Kind, Result};
use crate::launch::{Batch, Casualty, Environment, Placement, ProcessLauncher, Supervisor, Tracker};

pub struct Track {
    pub supervisor: Supervisor<ProcessLauncher>,
    /// Unsets whatever tuning may set, so that "default" means the library's own choices.
    pub neutral: Environment,
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub struct Lap {
    pub run: Run,
    pub rows: Vec<Row>,
    pub remark: String,
    /// Each task that found wrong data, crashed or hung, and how.
    pub failures: Vec<(String, String)>,
    deadline: Option<Instant>,
    has_run_out: bool,
}

fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

impl Track {
    /// `None` once the deadline has passed.
    pub fn lap(
        &mut self,
        placement: &Placement,
        environment: Environment,
        tasks: &[TuneTask],
    ) -> Result<Option<Lap>> {
        if has_passed(self.deadline) {
            return Ok(None);
        }
        let tests_start = !environment.is_empty();
        self.supervisor.on_trial = self.neutral.clone().into_iter().chain(environment).collect();
        let mut lap = Lap { deadline: self.deadline, ..Lap::default() };
        match self
            .supervisor
            .perform(Batch { tasks, placement, tests_start, tests_end: tests_start }, &mut lap)
        {
            Err(_) if lap.has_run_out => Ok(None),
            outcome => outcome.map(|()| Some(lap)),
        }
    }
}

impl Tracker<TuneTask> for Lap {
    fn started(&mut self, run: Run) -> Result<()> {
        self.run = run;
        Ok(())
    }

    fn begun(&mut self, _: &TuneTask) {}

    fn row(&mut self, mut row: Row) -> Result<()> {
        row.key.setup =
            self.rows.first().map_or_else(|| Arc::new(self.run.setup()), |first| first.key.setup.clone());
        self.rows.push(row);
        self.has_run_out = has_passed(self.deadline);
        if self.has_run_out { Err(Error::new(Kind::Interrupted, "--minutes ran out")) } else { Ok(()) }
    }

    fn done(&mut self, task: &TuneTask, outcome: Result<String>) -> Result<()> {
        outcome.map(|remark| self.remark = remark).or_else(|error| self.lost(task, Casualty::Error(error)))
    }

    fn lost(&mut self, task: &TuneTask, casualty: Casualty) -> Result<()> {
        if !casualty.may_be_the_librarys() {
            return Err(casualty.into());
        }
        self.failures.push((task.to_string(), casualty.to_string()));
        Ok(())
    }
}
