//! One check as a task, and the ranks' side of it.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::checks::{Check, Launch};
use crate::commands::worker;
use crate::error::{Error, JobResult, Result};
use crate::job::{self, Job};
use crate::launch::Record;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct CheckTask {
    pub name: String,
}

impl Display for CheckTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(f)
    }
}

pub fn perform(tasks: &[CheckTask], all: &[Check]) -> JobResult<()> {
    let find = |task: &CheckTask| {
        let unknown =
            || Error::usage(format!("a rank knows no check {task}; is mpimark the same on every host?"));
        all.iter().find(|check| check.name == task.name).ok_or_else(unknown)
    };
    let checks: Vec<&Check> = tasks.iter().map(find).collect::<Result<_>>()?;
    let first = checks.first().ok_or_else(|| Error::usage("a worker needs a check"))?;
    if first.launch == Launch::SecondSession {
        job::with_mpi(first.startup(), |_| Ok(()))?;
    }
    let admit = |job: &Job| match job.world().size() {
        ..2 => Err(Error::usage("the checks need at least 2 ranks")),
        _ => Ok(()),
    };
    worker::perform_all(first.startup(), String::new(), admit, &checks, |job, check| {
        check.perform(job, || worker::report(&Record::Progress))
    })
}
