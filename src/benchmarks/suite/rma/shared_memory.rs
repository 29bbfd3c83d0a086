//! Plain stores into a neighbour's part of a shared-memory window.

use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Sweep, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::{Link, Ranks};
use crate::benchmarks::settings::Settings;
use crate::benchmarks::suite::messages::Slot;
use crate::benchmarks::suite::one_sided::WINDOW_GRANULE;
use crate::benchmarks::suite::watched::Watched;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::device::Place;
use crate::error::{Error, JobError, JobResult, Result, survive};
use crate::measure::Protocol;
use crate::mpi::{Comm, Direction, Message, Window, WindowKind};

pub fn benchmark() -> Benchmark {
    let timing_rule =
        "a copy into the next rank's memory on the host, and a barrier between two MPI_Win_sync";
    Benchmark {
        ranks: Ranks::All,
        repetition: Counts::by_size((1000, 100), (100, 10)),
        defaults: Defaults { extra_rounds: 0, ..Defaults::USUAL },
        ..Benchmark::new("shared_copy", timing_rule, SharedCopy)
    }
}

struct SharedCopy;

impl Traffic for SharedCopy {
    fn around(&self, Context { job, comm, .. }: &Context, sweep: &mut Sweep) -> JobResult<()> {
        let host = comm.on_host()?;
        let alone =
            Error::usage(format!("needs at least 2 ranks on each host, but {} has 1", job.own_host()));
        let has_company = comm.agree(if host.size() > 1 { Ok(()) } else { Err(alone) });
        let outcome = survive(has_company.and_then(|()| sweep(&mut |trial| measure(trial, &host))))?;
        host.free()?;
        outcome.map_err(JobError::Shared)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        settings.require_host_memory()
    }
}

fn measure(trial: &Trial, host: &Comm) -> Result<Measurement> {
    let (payload, rank, ranks) = (trial.payload, host.rank(), host.size());
    let (left, right) = ((rank + ranks - 1) % ranks, (rank + 1) % ranks);
    let len = payload.room(1).max(1).next_multiple_of(WINDOW_GRANULE);
    let mut window = Window::closed(host, WindowKind::Shared, len, Place::Host)?;
    let neighbors = window.borrow_memory_of(right)?;

    let mut regions = trial.regions();
    let source =
        Slot::only(Link { sender: rank, receiver: right }).message(Direction::Send, payload, &mut regions)?;
    let own = Message::within(payload, window.memory().clone())?;
    Slot::only(Link { sender: left, receiver: rank }).watch(
        Direction::Receive,
        payload,
        &own,
        &mut regions,
    )?;
    let measurement = window.all_locked(|epoch| {
        let calls = || {
            neighbors.store(source.buffer())?;
            epoch.sync()?;
            host.barrier()?;
            epoch.sync()
        };
        // With validation, no rank may store while its neighbour still fills or checks.
        let protocol = Protocol { barrier_after: trial.validates(), ..Protocol::BACK_TO_BACK };
        trial.measure(&mut Watched { regions, calls }, protocol, Metric::Latency { operations: 1 })
    })?;
    drop((own, neighbors));
    window.free().map(|()| measurement)
}
