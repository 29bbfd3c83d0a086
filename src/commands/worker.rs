//! A rank that a supervisor has started.

use crate::error::{Error, JobResult, survive};
use crate::job::{self, Job};
use crate::launch::channel::{Message, kernel_host_name, send};
use crate::mpi::Startup;
use mpimark_results::Run;

/// Lets the supervisor know why the job is about to be aborted.
fn report_fatal(error: &Error) {
    // The abort goes ahead either way, and then reads as a crash.
    let _ = send(&Message::Fatal(error.clone()));
}

/// Performs each task in turn and reports on it.
pub fn serve<T>(
    startup: Startup,
    method: String,
    tasks: &[(&str, T)],
    mut perform: impl FnMut(&Job, &T) -> JobResult<String>,
) -> JobResult<()> {
    job::on_abort(report_fatal);
    let served = job::with_mpi(startup, |job| {
        let from_first = |message| if job.is_leader() { send(&message) } else { Ok(()) };
        send(&Message::Alive { pid: std::process::id(), host: kernel_host_name() })?;
        from_first(Message::Started(Run { command: String::new(), ..job.describe(method)? }.into()))?;
        for &(name, ref task) in tasks {
            job.world().meet()?;
            send(&Message::Begin(name.into()))?;
            from_first(Message::Done(name.into(), survive(perform(job, task))?))?;
        }
        Ok(())
    });
    served.inspect_err(|failure| report_fatal(failure.error()))?;
    Ok(send(&Message::Finished)?)
}
