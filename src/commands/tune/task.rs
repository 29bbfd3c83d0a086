//! What the ranks of `tune` are given to do, and their side of it.

use std::fmt::{self, Display};
use std::path::Path;

use mpimark_results::Row;
use serde::{Deserialize, Serialize};

use super::vendors;
use crate::benchmarks::{self, Plan, RowListener, Settings, Sizes, Validation};
use crate::commands::worker;
use crate::error::{Error, JobError, JobResult, Kind, Result};
use crate::job::Job;
use crate::launch::Record;
use crate::mpi::Startup;
use crate::mpi::collective::Root;
use crate::mpi::tool::Tools;

#[derive(Serialize, Deserialize)]
pub enum TuneTask {
    /// The library's control variables come back as the task's remark.
    Ask,
    Measure(Heat),
}

/// One collective at some sizes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Heat {
    pub collective: String,
    pub sizes: Vec<u64>,
    /// Seconds for one row.
    pub budget: f64,
    pub validates: bool,
}

impl Display for TuneTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ask => "the question for its algorithms".fmt(f),
            Self::Measure(heat) => heat.collective.fmt(f),
        }
    }
}

pub fn plan(collective: &str, settings: Settings) -> Result<Plan> {
    Plan::new(
        benchmarks::find(collective).ok_or_else(|| Error::bug(format!("no benchmark is {collective}")))?,
        settings,
    )
}

pub fn perform(tasks: &[TuneTask], folder: &Path) -> JobResult<()> {
    let admit = |job: &Job| match job.world().size() {
        ..2 => Err(Error::usage("tuning needs at least 2 ranks")),
        // Ranks that read different rules would hang.
        _ if !folder.is_dir() => Err(Error::usage(format!(
            "{} has no {}; give -o a folder that all hosts share",
            job.own_host(),
            folder.display()
        ))),
        _ => Ok(()),
    };
    let method = "the default and the tuned settings take turns".into();
    worker::perform_all(Startup::PLAIN, method, admit, tasks, |job, task| match task {
        TuneTask::Ask => job.world().on_first(|| {
            let mut controls = Tools::start(job.world())?.controls()?;
            controls.retain(vendors::is_of_interest);
            serde_json::to_string(&controls).map_err(Error::bug)
        }),
        TuneTask::Measure(heat) => {
            heat.sizes.iter().try_for_each(|&size| heat.run(job, size as usize)).map(|()| String::new())
        }
    })
}

impl Heat {
    fn run(&self, job: &Job, size: usize) -> JobResult<()> {
        let at = |size| Settings {
            sizes: Sizes { min: Some(size), max: Some(size), factor: 2 },
            budget: self.budget,
            precision: 0.02,
            ..Settings::default()
        };
        let timed = plan(&self.collective, at(size))?;
        let element = timed.cases.types[0].size;
        let odd = ((size / element + 1) | 1) * element;
        let last = job.world().size() - 1;
        // What is timed, then a count that nothing divides with another root, and that in place.
        let variants = [(size, 0, false), (odd, last, false), (odd, 0, true)];
        for (size, root, in_place) in variants.into_iter().filter(|_| self.validates) {
            let once = Settings { iterations: Some(1), warmup: Some(0), extra_rounds: Some(0), ..at(size) };
            let settings = Settings {
                validation: Some(Validation::default()),
                root: Root::Fixed(root),
                in_place,
                ..once
            };
            let validated =
                run(job, &plan(&self.collective, settings)?, |_| worker::report(&Record::Progress));
            validated.map_err(|error| if in_place { error.about("in place") } else { error })?;
        }
        run(job, &timed, |row| worker::report(&Record::Row(row.clone().into())))
    }
}

/// A size that does not fit the memory is left out, and so keeps the default.
fn run(job: &Job, plan: &Plan, on_row: impl FnMut(&Row) -> Result<()>) -> JobResult<()> {
    match benchmarks::run(job, plan, &mut RowListener(on_row)) {
        Err(JobError::Shared(error)) if error.is_refusal() && error.kind != Kind::Lacking => Ok(()),
        outcome => outcome,
    }
}
