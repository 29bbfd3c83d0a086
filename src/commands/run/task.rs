//! One benchmark as a task, and the ranks' side of it.

use std::fmt::{self, Display};

use mpimark_results::Row;
use serde::{Deserialize, Serialize};

use crate::benchmarks::{self, Benchmark, Plan, Repetition, RowListener, Settings};
use crate::cli::Options;
use crate::commands::worker;
use crate::error::{Error, JobResult, Result};
use crate::launch::Record;
use crate::mpi::Startup;

/// Travels as the benchmark's name. The settings reach the ranks as the flags that the user typed.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct BenchmarkTask(pub &'static Benchmark);

impl Display for BenchmarkTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.name.fmt(f)
    }
}

impl From<BenchmarkTask> for String {
    fn from(task: BenchmarkTask) -> Self {
        task.to_string()
    }
}

impl TryFrom<String> for BenchmarkTask {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        benchmarks::find(&name).map(Self).ok_or(name)
    }
}

impl BenchmarkTask {
    pub fn plan(self, settings: &Settings) -> Result<Plan> {
        if self.0.repetition == Repetition::Never {
            return Err(Error::usage("it measures nothing"));
        }
        let mut settings = settings.clone();
        if let Some(log) = settings.validation.as_mut().and_then(|validation| validation.log.as_mut()) {
            log.push(&self.0.name);
        }
        Plan::new(self.0, settings)
    }
}

/// Fails on a mistake in what the user typed, as opposed to a benchmark that does not fit the job.
pub fn check_requests<'a>(plans: impl IntoIterator<Item = &'a Plan>, ranks: Option<usize>) -> Result<()> {
    plans.into_iter().try_for_each(|plan| plan.check_request(ranks))
}

/// Thread support slows every call, so it is asked for only if all the plans need it.
pub fn common_startup<'a>(plans: impl IntoIterator<Item = &'a Plan>) -> Startup {
    plans.into_iter().map(Plan::startup).min().unwrap_or_default()
}

pub fn perform(tasks: &[BenchmarkTask], Options { settings, destination, .. }: &Options) -> JobResult<()> {
    let plans: Vec<Plan> = tasks.iter().map(|task| task.plan(settings)).collect::<Result<_>>()?;
    worker::perform_all(
        common_startup(&plans),
        settings.describe(),
        |job| plans.iter().try_for_each(|plan| plan.check_request_in(job)),
        &plans,
        |job, plan| {
            let mut listener = RowListener(|row: &Row| worker::report(&Record::Row(row.clone().into())));
            benchmarks::run_on_part(job, plan, &mut listener)?;
            if destination.keeps_json()
                && job.is_leader()
                && plans.last().is_some_and(|last| std::ptr::eq(last, plan))
            {
                worker::report(&Record::Note(serde_json::json!(job.controls())))?;
            }
            Ok(String::new())
        },
    )
}
