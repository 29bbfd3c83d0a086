//! A rank that a supervisor has started.

use std::sync::OnceLock;

use mpimark_results::Run;
use serde::de::DeserializeOwned;

use crate::error::{self, JobResult, Result, survive};
use crate::job::{self, Job};
use crate::launch::{Assignment, Record, Reporter};
use crate::measure;
use crate::mpi::Startup;

/// A static, because warnings and aborts come from anywhere.
static REPORTER: OnceLock<Reporter> = OnceLock::new();

pub fn report(record: &Record) -> Result<()> {
    REPORTER.get().map_or(Ok(()), |reporter| reporter.send(record))
}

/// Gives `work` the tasks of this assignment. From here on, warnings and errors go to the supervisor, and an
/// error that `work` returns ends the supervisor's whole command.
pub fn serve<T: DeserializeOwned>(
    assignment: &str,
    work: impl FnOnce(&[T]) -> JobResult<()>,
) -> JobResult<()> {
    let Assignment { launch, tasks } = Assignment::decode(assignment)?;
    let reporter = Reporter::connect(launch)?;
    let reporter = REPORTER.get_or_init(|| reporter);
    error::on_warning(|text| REPORTER.get().into_iter().for_each(|reporter| reporter.warn(text)));
    job::on_abort(|error| REPORTER.get().into_iter().for_each(|it| it.fail(&Record::Fatal(error.clone()))));
    // A launch without tasks asks only whether the ranks can meet.
    let meet = || perform_all::<T>(Startup::PLAIN, String::new(), |_| Ok(()), &[], |_, _| Ok(String::new()));
    let outcome = if tasks.is_empty() { meet() } else { work(&tasks) };
    outcome.inspect_err(|failure| reporter.fail(&Record::Refused(failure.error().clone())))
}

/// Starts MPI and, if every rank can `admit` the job, performs each task in turn and reports on it.
pub fn perform_all<T>(
    startup: Startup,
    method: String,
    admit: impl FnOnce(&Job) -> Result<()>,
    tasks: &[T],
    perform: impl Fn(&Job, &T) -> JobResult<String>,
) -> JobResult<()> {
    let mut is_first_or_last = false;
    job::with_mpi(startup, |job| {
        let world = job.world();
        let report_once = |record| if job.is_leader() { report(&record) } else { Ok(()) };
        is_first_or_last = [0, world.size() - 1].contains(&world.rank());
        if job.is_leader() {
            measure::on_progress(|| REPORTER.get().map_or(Ok(()), Reporter::progress));
        }
        world.agree(admit(job))?;
        report_once(Record::Started(Run { command: String::new(), ..job.describe(method)? }.into()))?;
        // The barriers keep all ranks in the task that rank 0 has last reported, so that a casualty on any
        // of them is blamed on the right one.
        for task in tasks {
            world.meet()?;
            let outcome = survive(perform(job, task))?;
            world.meet()?;
            report_once(Record::Done(outcome))?;
        }
        Ok(world.meet()?)
    })?;
    if is_first_or_last {
        report(&Record::Finished)?;
    }
    Ok(())
}
