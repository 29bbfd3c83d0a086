//! One check or one search as a task, and the ranks' side of it.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::checks::generated::{self, Search};
use crate::checks::{Check, Context, Launch, on_excuse};
use crate::commands::worker;
use crate::error::{Error, JobResult, Result};
use crate::job::{self, Job};
use crate::launch::Record;
use crate::mpi::Startup;
use crate::mpi::process::ShortTurns;

#[derive(Serialize, Deserialize)]
pub enum CheckTask {
    Check(String),
    Search { search: Box<Search>, is_session: bool, time_left: Option<Duration> },
}

impl Display for CheckTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Check(name) => name.fmt(f),
            Self::Search { .. } => "the generated checks".fmt(f),
        }
    }
}

fn note(note: impl Serialize) -> Result<()> {
    worker::report(&Record::Note(serde_json::to_value(note).map_err(Error::bug)?))
}

fn find<'a>(name: &str, all: &'a [Check]) -> Result<&'a Check> {
    let unknown =
        || Error::usage(format!("a rank knows no check {name}; is mpimark the same on every host?"));
    all.iter().find(|check| check.name == name).ok_or_else(unknown)
}

pub fn perform(tasks: &[CheckTask], all: &[Check], context: &Context) -> JobResult<()> {
    let turns = ShortTurns::take();
    let startup = match tasks.first().ok_or_else(|| Error::usage("a worker needs a check"))? {
        CheckTask::Check(name) => {
            let first = find(name, all)?;
            if first.launch == Launch::SecondSession {
                job::with_mpi(first.startup(), |_| Ok(()))?;
            }
            first.startup()
        }
        CheckTask::Search { is_session, .. } => Startup { session: *is_session, ..Startup::PLAIN },
    };
    // A rank that cannot report fails at its next record.
    on_excuse(|excuse| drop(note(excuse)));
    let admit = |job: &Job| match job.world().size() {
        ..2 => Err(Error::usage("the checks need at least 2 ranks")),
        _ => Ok(()),
    };
    worker::perform_all(startup, String::new(), admit, tasks, |job, task| match task {
        CheckTask::Check(name) => find(name, all)?.perform(job, context),
        CheckTask::Search { search, time_left, .. } => {
            let (place, ranks) = job.place_on_host()?;
            turns.share_cores(place, ranks);
            let deadline = time_left.map(|left| Instant::now() + left);
            generated::perform(job, context, search, deadline, |news| note(news))
        }
    })
}

/// The part of a process that a check has spawned.
pub fn perform_as_child(name: &str, all: &[Check], context: &Context) -> JobResult<()> {
    job::with_mpi(Startup::PLAIN, |job| find(name, all)?.perform_on_any_ranks(job, context).map(drop))
}
