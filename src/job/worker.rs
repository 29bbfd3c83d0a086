//! A rank that a supervisor has started.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Job, with_mpi};
use crate::error::{Error, Result};
use crate::launch::channel::{Message, kernel_host_name, send};
use crate::mpi::Startup;
use crate::results::Run;

static SUPERVISED: AtomicBool = AtomicBool::new(false);

/// Lets the supervisor, if there is one, know why the job is about to be aborted.
pub fn last_words(error: &Error) {
    if SUPERVISED.load(Ordering::Relaxed) {
        // The abort goes ahead either way, and then reads as a crash.
        let _ = send(&Message::Fatal(error.clone()));
    }
}

/// Performs each task in turn and reports on it.
pub fn serve<T>(
    startup: Startup,
    method: String,
    tasks: &[(&str, T)],
    mut perform: impl FnMut(&Job, &T) -> Result<String>,
) -> Result<()> {
    SUPERVISED.store(true, Ordering::Relaxed);
    let served = with_mpi(startup, |job| {
        let from_first = |message| if job.is_speaker() { send(&message) } else { Ok(()) };
        send(&Message::Alive { pid: std::process::id(), host: kernel_host_name() })?;
        from_first(Message::Started(Run { command: String::new(), ..job.describe(method)? }.into()))?;
        for &(name, ref task) in tasks {
            job.world().meet()?;
            send(&Message::Begin(name.into()))?;
            match perform(job, task) {
                Err(error) if !error.shared => return Err(error),
                outcome => from_first(Message::Done(name.into(), outcome))?,
            }
        }
        Ok(())
    });
    served.inspect_err(last_words)?;
    send(&Message::Finished)
}
