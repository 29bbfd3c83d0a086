//! What partitions gain when threads finish their parts of a message at different times.

use mpimark_results::Unit;

use crate::benchmarks::benchmark::{Benchmark, Counts, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Link;
use crate::benchmarks::settings::Setting;
use crate::benchmarks::suite::computation::compute;
use crate::benchmarks::suite::crew::with_crew;
use crate::benchmarks::suite::messages::Slot;
use crate::benchmarks::suite::watched::Watched;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Dataless, Protocol, Workload};
use crate::mpi::{Direction, Element, Message, Partitions, Payload, Route, Threads, Transfers};

const TAG: i32 = 320;
const LINK: Link = Link { sender: 0, receiver: 1 };

pub fn benchmarks() -> Vec<Benchmark> {
    let timing_rule =
        "threads that finish partitions over the time of a bare send, their transfer and its acknowledgement";
    vec![Benchmark {
        unit: Unit::MegabytesPerSecond,
        threads: Threads::Multiple,
        repetition: Counts::BANDWIDTH,
        passes: 3,
        ..Benchmark::new("partitioned_bw", timing_rule, EarlyBird)
            .taking([Setting::Partitions, Setting::Crew])
    }]
}

struct EarlyBird;

impl Traffic for EarlyBird {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (Context { job, comm, settings, .. }, payload) = (trial.context, trial.payload);
        let (is_sender, peer, count) = (comm.rank() == LINK.sender, 1 - comm.rank(), trial.partitions());
        let direction = if is_sender { Direction::Send } else { Direction::Receive };
        let one_byte = Payload::new(Element::CHAR, 1, false)?;
        let route = Route::new(comm, Message::new(payload)?, peer, TAG)?;
        let acknowledgement = Route::new(comm, Message::new(&one_byte)?, peer, TAG + 1)?;

        let pass = |transfer: &mut dyn FnMut() -> Result<()>| {
            let mut regions = trial.regions();
            Slot::only(LINK).watch(direction, payload, route.message(), &mut regions)?;
            let calls = || {
                transfer()?;
                if is_sender { acknowledgement.receive() } else { acknowledgement.send() }
            };
            let metric = Metric::Bandwidth { messages: 1, bytes_each: payload.transmitted_bytes() };
            comm.barrier()?;
            trial.measure(
                &mut Watched { regions, calls },
                Protocol { timer: is_sender, has_partitions: true, ..Protocol::default() },
                metric,
            )
        };
        let whole = || if is_sender { route.send() } else { route.receive() };
        let bare = pass(&mut || whole())?;

        let (seconds, shared, partitions) =
            (bare.seconds(), job.runtime.share(comm)?, &Partitions::default());
        let threads = if is_sender { settings.crew } else { 1 };
        let share = |thread: usize| {
            Ok(Dataless(move || {
                let (comm, start) = (shared.get(), shared.get().now());
                (thread..count).step_by(threads).filter(|_| is_sender).try_for_each(|partition| {
                    compute(comm, start, seconds * (partition + 1) as f64 / count as f64);
                    partitions.ready(comm, partition)
                })
            }))
        };
        Ok(with_crew(threads, share, |crew| {
            let joined = pass(&mut || crew.run().and_then(|()| whole()))?;
            let mut transfers = Transfers::partitioned(direction, route.clone(), count)?;
            let mut early = pass(&mut || {
                let mut in_flight = transfers.start()?;
                in_flight.lend(partitions, || crew.run())?;
                in_flight.wait()
            })?;
            early.set_beside("plain_send", joined);
            early.set_beside("bare_send", bare);
            transfers.free().map(|()| early)
        }))
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec!["MPI_Send", "MPI_Recv"]
    }
}
