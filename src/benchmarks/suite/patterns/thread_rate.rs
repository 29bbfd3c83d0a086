//! The rate of messages when several threads of a rank stream at once.

use mpimark_results::Unit;

use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Link;
use crate::benchmarks::settings::Setting;
use crate::benchmarks::suite::crew::with_crew;
use crate::benchmarks::suite::messages::Slot;
use crate::benchmarks::suite::watched::Watched;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Comm, Direction, Element, Message, Op, Payload, Route, SharedComm, Threads, Transfers};
use crate::validate::Regions;

const FIRST_TAG: i32 = 400;
const LINK: Link = Link { sender: 0, receiver: 1 };

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, has_own_comms| Benchmark {
        unit: Unit::MegabytesPerSecond,
        threads: Threads::Multiple,
        messages: Messages::UpTo(4096),
        repetition: Counts::BANDWIDTH,
        defaults: Defaults { extra_rounds: 0, ..Defaults::USUAL },
        ..Benchmark::new(name, timing_rule, ThreadRate { has_own_comms })
            .taking([Setting::Window, Setting::Crew])
    };
    vec![
        describe("rate_mt", "a window of messages from each thread, all on one communicator", false),
        describe(
            "rate_mt_comms",
            "a window of messages from each thread, on a communicator of its own",
            true,
        ),
    ]
}

struct ThreadRate {
    has_own_comms: bool,
}

impl Traffic for ThreadRate {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (Context { job, comm, settings, .. }, payload, window) =
            (trial.context, trial.payload, trial.window);
        let copies = (0..settings.crew).filter(|_| self.has_own_comms).map(|_| comm.duplicate());
        let copies: Vec<Comm> = copies.collect::<Result<_>>()?;
        let comms = (0..settings.crew).map(|thread| job.runtime.share(copies.get(thread).unwrap_or(comm)));
        let (comms, one_byte): (Vec<SharedComm>, _) =
            (comms.collect::<Result<_>>()?, Payload::new(Element::CHAR, 1, false)?);

        let protocol = Protocol { timer: comm.rank() == LINK.sender, ..Protocol::default() };
        let metric =
            Metric::Bandwidth { messages: window * settings.crew, bytes_each: payload.transmitted_bytes() };
        comm.barrier()?;
        let share = |thread: usize| stream(comms[thread].get(), [payload, &one_byte], thread, window);
        let measurement = with_crew(settings.crew, share, |crew| trial.measure(crew, protocol, metric));
        copies.into_iter().try_for_each(Comm::free).map(|()| measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec!["MPI_Isend", "MPI_Irecv"]
    }

    fn payloads_held(&self, context: &Context, window: usize) -> usize {
        context.settings.crew * window
    }
}

/// One thread's window, each message in a buffer of its own, and its acknowledgement.
fn stream<'a>(
    comm: &'a Comm,
    [payload, one_byte]: [&'a Payload; 2],
    thread: usize,
    window: usize,
) -> Result<impl Workload + 'a> {
    let is_sender = comm.rank() == LINK.sender;
    let direction = if is_sender { Direction::Send } else { Direction::Receive };
    let (mut regions, peer, tag) =
        (Regions::new(payload, Op::Sum, 2), 1 - comm.rank(), FIRST_TAG + thread as i32);
    let route = |index| {
        Route::new(
            comm,
            Slot { link: LINK, index, data: index }.message(direction, payload, &mut regions)?,
            peer,
            tag,
        )
    };
    let routes = (thread * window..).take(window).map(route).collect::<Result<_>>()?;
    let mut transfers = Transfers::window(direction, routes, false)?;
    let acknowledgement = Route::new(comm, Message::new(one_byte)?, peer, tag)?;
    let calls = move || {
        transfers.start()?.wait()?;
        if is_sender { acknowledgement.receive() } else { acknowledgement.send() }
    };
    Ok(Watched { regions, calls })
}
