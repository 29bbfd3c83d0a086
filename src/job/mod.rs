//! The life of a rank: start MPI, meet the others, do the work, and end without leaving anybody waiting.

mod provenance;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use provenance::{planned_run, warn_of_another_library};

use crate::error::{Error, JobError, JobResult, Kind, Result, log, survive};
use crate::measure::clock_cost;
use crate::mpi::{self, Comm, Runtime, Startup};
use crate::surroundings;
use crate::{built, device};
use mpimark_results::Rank;

pub struct Job<'a> {
    pub runtime: &'a Runtime,
    world: &'a Comm<'a>,
    pub ranks: Vec<Rank>,
    /// By rank: equal for ranks that represent data alike.
    pub fingerprints: Vec<u64>,
    /// Seconds for one reading of the clock, on the rank where it takes longest.
    pub clock_cost: f64,
    tuning: BTreeMap<String, String>,
}

/// Runs `work` on every rank. An error that comes back is shared, and one rank has printed it.
pub fn with_mpi(startup: Startup, work: impl FnOnce(&Job) -> JobResult<()>) -> JobResult<()> {
    // Unwinding would leave the other ranks, or this rank's other threads, waiting for ever.
    std::panic::set_hook(Box::new(|panic| abandon(&Error::bug(format!("a rank {panic}")))));
    warn_of_another_library();
    // Before MPI adds variables of its own.
    let tuning = provenance::tuning_variables();
    if startup.gpu {
        // A failure is told later, when the ranks can agree on it.
        let _ = device::gpu();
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
    match surroundings::announced_job() {
        Some((_, size, variable)) if size > 1 && world.size() == 1 => world.agree(Err(Error::launcher(format!(
            "the launcher started {size} processes ({variable}), but MPI sees each of them alone: it belongs \
             to another MPI. This build is for {}; start it with {}",
            built::library_name(),
            if built::LAUNCHER.is_empty() { "that library's mpiexec" } else { built::LAUNCHER }
        )))),
        _ => Ok(()),
    }
}

impl<'a> Job<'a> {
    fn assemble(runtime: &'a Runtime, tuning: BTreeMap<String, String>) -> Result<Self> {
        let own = Rank {
            host: runtime.host_name()?,
            cpus: surroundings::own_status("Cpus_allowed_list").unwrap_or("unknown".into()),
        };
        let (ranks, fingerprints) =
            runtime.world().all_gather(&(own, runtime.world().fingerprint()?))?.into_iter().unzip();
        Ok(Self {
            runtime,
            world: runtime.world(),
            ranks,
            fingerprints,
            clock_cost: runtime.world().max(clock_cost(runtime.world()))?,
            tuning,
        })
    }

    pub fn world(&self) -> &'a Comm<'a> {
        self.world
    }

    /// Does `work` on the first and the last rank, as a job of two, while the others sleep. Collective.
    pub fn in_pair<T: Default>(&self, work: impl FnOnce(&Job) -> JobResult<T>) -> JobResult<T> {
        let members = [0, self.world.size() - 1];
        if members == [0, 1] {
            return work(self);
        }
        let is_member = members.contains(&self.world.rank());
        let comm = self.world.split(is_member.into())?;
        let pair = Job {
            world: &comm,
            ranks: members.map(|rank| self.ranks[rank].clone()).into(),
            fingerprints: members.map(|rank| self.fingerprints[rank]).into(),
            tuning: self.tuning.clone(),
            ..*self
        };
        let outcome = if is_member { survive(work(&pair))? } else { Ok(T::default()) };
        self.world.meet_asleep()?;
        comm.free()?;
        self.world.agree(outcome)
    }

    /// Whether this is the rank that writes results and warnings.
    pub fn is_leader(&self) -> bool {
        self.world().rank() == 0
    }

    pub fn own_host(&self) -> &String {
        &self.ranks[self.world().rank()].host
    }

    /// Fails on all ranks unless each has a GPU and, short of `assume_aware`, an MPI that says it can use it.
    pub fn require_gpu(&self, assume_aware: bool) -> JobResult<()> {
        let gpu = device::gpu().map_err(|error| error.about(self.own_host()));
        self.world.agree(gpu)?;
        let answer = if assume_aware { Some(true) } else { mpi::is_cuda_aware(self.world)? };
        let (library, hint) = (built::library_name(), "pass --assume-gpu-aware if it is all the same");
        self.world.agree(match answer {
            Some(true) => Ok(()),
            Some(false) => Err(Error::lacking(format!(
                "{library} says that it is not CUDA-aware; turn its GPU support on, or {hint}"
            ))),
            None => Err(Error::lacking(format!("{library} cannot say that it is CUDA-aware; {hint}"))),
        })
    }

    pub fn is_heterogeneous(&self) -> bool {
        self.fingerprints.iter().any(|&fingerprint| fingerprint != self.fingerprints[0])
    }
}
