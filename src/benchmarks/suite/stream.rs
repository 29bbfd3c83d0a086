//! Bandwidth: a window of messages at a time, on one link or on many.

use mpimark_results::Unit;

use super::messages::Slot;
use crate::benchmarks::benchmark::{Benchmark, Counts, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::{Link, Ranks};
use crate::benchmarks::settings::Setting;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Comm, Direction, Element, Message, Payload, Route, Transfers};
use crate::validate::{Findings, Regions, Round};

const DATA_TAG: i32 = 100;
const ACKNOWLEDGEMENT_TAG: i32 = 101;

/// Poisoning and checking separate buffers takes several times as long as sending to them. So a window of `n`
/// times these bytes gets them in every `n`th iteration, and a validated run lasts no longer than OMB's.
const SEPARATE_BYTES: usize = 32 << 20;
const MOST_SPACING: usize = 8;

pub fn benchmarks() -> Vec<Benchmark> {
    let one_way = Stream { both_ways: false, persistent: false, barriers_before: 0, ends_in_barrier: false };
    let both_ways = Stream { both_ways: true, ..one_way };
    let fan = |name, ranks| Benchmark {
        folder: "congestion",
        ranks,
        ..one_way.describe(name).taking([Setting::Hub])
    };
    vec![
        one_way.describe("bw"),
        Stream { persistent: true, ..one_way }.describe("bw_persistent"),
        both_ways.describe("bibw"),
        Stream { persistent: true, ..both_ways }.describe("bibw_persistent"),
        Benchmark {
            ranks: Ranks::Pairs,
            repetition: Counts::by_size((100, 10), (100, 10)),
            ..Stream { barriers_before: 2, ..one_way }.describe("mbw_mr").taking([Setting::Pairs])
        },
        fan("bw_fan_in", Ranks::FanIn),
        fan("bw_fan_out", Ranks::FanOut),
    ]
}

#[derive(Clone, Copy)]
pub struct Stream {
    pub both_ways: bool,
    pub persistent: bool,
    pub barriers_before: usize,
    /// An iteration lasts until every link is done.
    pub ends_in_barrier: bool,
}

impl Stream {
    pub fn describe(self, name: &str) -> Benchmark {
        let timing_rule = match self.both_ways {
            true => "a window of messages each way",
            false => "a window of messages and its acknowledgement",
        };
        Benchmark {
            folder: if self.persistent { "pt2pt/persistent" } else { "pt2pt" },
            unit: Unit::MegabytesPerSecond,
            repetition: Counts::BANDWIDTH,
            settings: vec![Setting::Window, Setting::Buffers, Setting::Derived, Setting::IgnoredTestCalls],
            ..Benchmark::new(name, timing_rule, self)
        }
    }
}

/// Which messages of a window have buffers of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Buffering {
    /// None, as in OMB.
    Shared,
    /// One buffer for each link, so that validation knows whose data it holds.
    PerLink,
    Separate,
    /// Each received message has its own. Long sent ones take turns in a few, since filling a whole window of
    /// them would take longer than sending it.
    SeparateReceives,
}

impl Buffering {
    /// That of the timed rounds and, if it differs, that of the first untimed round of each iteration.
    ///
    /// Separate buffers overflow the caches and can halve a bandwidth, but in a shared one a good message
    /// overwrites a bad one. So validation looks at each message in an untimed round, where there is one.
    fn choose(context: &Context) -> (Self, Option<Self>) {
        match context.conditions.validation {
            _ if context.settings.separate_buffers => (Self::Separate, None),
            None => (Self::Shared, None),
            Some(0) => (Self::Separate, None),
            Some(_) => (Self::PerLink, Some(Self::SeparateReceives)),
        }
    }

    /// After how many messages of a link the data repeats.
    fn period(self, trial: &Trial) -> usize {
        const SEND_BYTES: usize = 4 << 20;
        match self {
            Self::Shared | Self::PerLink => 1,
            Self::Separate => trial.window,
            Self::SeparateReceives => (SEND_BYTES / trial.payload.room(1).max(1)).max(3).min(trial.window),
        }
    }
}

/// A window of messages on each of this rank's links, in one direction or both.
struct Burst<'a> {
    sends: Option<Transfers<'a>>,
    receives: Option<Transfers<'a>>,
    buffers: Vec<Buffer>,
    regions: Regions<'a>,
}

struct Streaming<'a> {
    /// The timed burst, and then the one for first untimed rounds if there is one.
    bursts: Vec<Burst<'a>>,
    current: usize,
    /// The second burst is used in the first of every so many iterations.
    spacing: u64,
    iteration: u64,
    acknowledgements: Vec<Route<'a>>,
    is_sender: bool,
    closing_barrier: Option<&'a Comm<'a>>,
}

impl Traffic for Stream {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let Context { comm, link_count, .. } = trial.context;
        let is_sender = trial.context.own_links().any(|link| link.sender == comm.rank());
        let (timed, untimed) = Buffering::choose(&trial.context);
        let bursts = [timed].into_iter().chain(untimed).map(|it| Burst::new(trial, *self, it, is_sender));

        let one_byte = Payload::new(Element::CHAR, 1, false)?;
        let acknowledgement = Message::new(&one_byte)?;
        let acknowledge = |link: Link| {
            Route::new(comm, acknowledgement.clone(), link.leaving(comm.rank()).receiver, ACKNOWLEDGEMENT_TAG)
        };
        let acknowledged = trial.context.own_links().filter(|_| !self.both_ways);
        let mut workload = Streaming {
            bursts: bursts.collect::<Result<_>>()?,
            current: 0,
            spacing: (trial.payload.room(trial.window) / SEPARATE_BYTES).clamp(1, MOST_SPACING) as u64,
            iteration: 0,
            acknowledgements: acknowledged.map(acknowledge).collect::<Result<_>>()?,
            is_sender,
            closing_barrier: self.ends_in_barrier.then_some(comm),
        };

        let messages = trial.window * link_count * (1 + usize::from(self.both_ways));
        let metric = Metric::Bandwidth { messages, bytes_each: trial.payload.transmitted_bytes() };
        let protocol =
            Protocol { timer: is_sender, barriers_before: self.barriers_before, ..Protocol::default() };
        comm.barrier()?;
        let measurement = trial.measure(&mut workload, protocol, metric)?;
        let transfers = workload.bursts.into_iter().flat_map(|burst| [burst.sends, burst.receives]);
        transfers.flatten().try_for_each(Transfers::free)?;
        Ok(measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        if self.persistent { vec!["MPI_Send_init", "MPI_Recv_init"] } else { vec!["MPI_Isend", "MPI_Irecv"] }
    }

    fn payloads_held(&self, context: &Context, window: usize) -> usize {
        let links = context.own_links().count();
        let each_way = match Buffering::choose(context) {
            (Buffering::Shared, _) => 1,
            (_, untimed) => links * (window + usize::from(untimed.is_some())),
        };
        each_way * (1 + usize::from(self.both_ways))
    }
}

impl<'a> Burst<'a> {
    fn new(trial: &Trial<'a>, stream: Stream, buffering: Buffering, is_sender: bool) -> Result<Self> {
        let mut burst = Self { sends: None, receives: None, buffers: Vec::new(), regions: trial.regions() };
        let mut transfers = |direction, takes_part: bool| {
            let routes = if takes_part { burst.routes(trial, direction, buffering)? } else { Vec::new() };
            (!routes.is_empty()).then(|| Transfers::window(direction, routes, stream.persistent)).transpose()
        };
        let sends = transfers(Direction::Send, is_sender || stream.both_ways)?;
        let receives = transfers(Direction::Receive, !is_sender || stream.both_ways)?;
        Ok(Self { sends, receives, ..burst })
    }

    fn routes(
        &mut self,
        trial: &Trial<'a>,
        direction: Direction,
        buffering: Buffering,
    ) -> Result<Vec<Route<'a>>> {
        let (comm, period) = (trial.context.comm, buffering.period(trial));
        let has_own = buffering == Buffering::SeparateReceives && direction == Direction::Receive;
        let mut routes: Vec<Route> = Vec::new();
        for outgoing in trial.context.own_links().map(|link| link.leaving(comm.rank())) {
            let link = if direction == Direction::Send { outgoing } else { outgoing.reversed() };
            for index in 0..trial.window {
                let message = match routes.first() {
                    Some(first) if buffering == Buffering::Shared => first.message().clone(),
                    _ if index >= period && !has_own => routes[routes.len() - period].message().clone(),
                    _ => {
                        let slot = Slot { link, index, data: index % period };
                        let message = slot.message(direction, trial.payload, &mut self.regions)?;
                        self.buffers.push(message.buffer().clone());
                        message
                    }
                };
                routes.push(Route::new(comm, message, outgoing.receiver, DATA_TAG)?);
            }
        }
        Ok(routes)
    }
}

impl Workload for Streaming<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.iteration = iteration;
        Ok(())
    }

    #[inline]
    fn run(&mut self) -> Result<()> {
        let Burst { sends, receives, .. } = &mut self.bursts[self.current];
        let receives = receives.as_mut().map(Transfers::start).transpose()?;
        let sends = sends.as_mut().map(Transfers::start).transpose()?;
        for in_flight in
            if self.is_sender { [sends, receives] } else { [receives, sends] }.into_iter().flatten()
        {
            in_flight.wait()?;
        }
        self.acknowledgements
            .iter()
            .try_for_each(|route| if self.is_sender { route.receive() } else { route.send() })?;
        self.closing_barrier.map_or(Ok(()), Comm::barrier)
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        let is_due = round.is_first && self.iteration.is_multiple_of(self.spacing);
        self.current = if is_due { self.bursts.len() - 1 } else { 0 };
        self.bursts[self.current].regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.bursts[self.current].regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.bursts[0].buffers.clone()
    }
}
