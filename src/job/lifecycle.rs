//! The life of a rank: start MPI, meet the others, do the work, and end without leaving anybody waiting.

use std::sync::OnceLock;

use super::provenance::{self, warn_of_another_library};
use super::running::Job;
use crate::error::{Error, JobError, JobResult, Kind, log};
use crate::mpi::{self, Comm, Runtime, Startup};
use crate::{built, device, surroundings};

/// Runs `work` on every rank. An error that comes back is shared, and one rank has printed it.
pub fn with_mpi(startup: Startup, work: impl FnOnce(&Job) -> JobResult<()>) -> JobResult<()> {
    // Unwinding would leave the other ranks, or this rank's other threads, waiting for ever.
    std::panic::set_hook(Box::new(|panic| abandon(&Error::bug(format!("a rank {panic}")))));
    warn_of_another_library();
    // Before MPI adds variables of its own.
    let tuning = provenance::tuning_variables();
    if let Some(wanted) = startup.gpu {
        // A failure is reported later, when the ranks can agree on it.
        let _ = device::open(wanted);
    }
    let runtime = Runtime::start(startup).unwrap_or_else(|error| abandon(&error));
    let outcome = check_launcher(runtime.world()).and_then(|()| work(&Job::assemble(&runtime, tuning)?));
    match &outcome {
        Err(JobError::Local(error)) => {
            abandon(&error.clone().about(format_args!("rank {}", runtime.world().rank())))
        }
        Err(JobError::Shared(error)) if error.kind != Kind::OutputClosed && is_leader(runtime.world()) => {
            log(error)
        }
        // Under a foreign launcher this process could otherwise end the job before the first has spoken.
        Err(_) if runtime.world().size() == 1 && !surroundings::is_first() => {
            std::thread::sleep(std::time::Duration::from_secs(2));
        }
        _ => {}
    }
    runtime.finalize().unwrap_or_else(|error| abandon(&error));
    outcome
}

static ABORT_HOOK: OnceLock<fn(&Error)> = OnceLock::new();

/// Has `hook` called with the cause before this rank aborts the job.
pub fn on_abort(hook: fn(&Error)) {
    ABORT_HOOK.get_or_init(|| hook);
}

/// Prints an error that only this rank knows of, and ends the whole job.
pub fn abandon(error: &Error) -> ! {
    ABORT_HOOK.get().inspect(|hook| hook(error));
    log(error);
    mpi::abort(error.exit_status().max(1))
}

/// Under a foreign launcher every process is rank 0 of a world of its own.
fn is_leader(world: &Comm) -> bool {
    world.rank() == 0 && (world.size() > 1 || surroundings::is_first())
}

fn check_launcher(world: &Comm) -> JobResult<()> {
    let is_split = |&(_, size, _): &(usize, usize, &str)| size > 1 && world.size() == 1;
    let Some((_, size, variable)) = surroundings::announced_job().filter(is_split) else { return Ok(()) };
    let library = built::library_name();
    let own = if built::LAUNCHER.is_empty() { "that library's mpiexec" } else { built::LAUNCHER };
    let cause = if surroundings::is_slurm_task() {
        format!("{}. This build is for {library}, which {own} can also start", surroundings::SRUN_ADVICE)
    } else {
        format!("it belongs to another MPI. This build is for {library}; start it with {own}")
    };
    world.agree(Err(Error::launcher(format!(
        "the launcher started {size} processes ({variable}), but MPI sees each of them alone: {cause}"
    ))))
}
