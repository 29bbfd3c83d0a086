//! Latency: one message there and one back.

use super::messages::Slot;
use crate::benchmarks::benchmark::{Benchmark, Sweep, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::{Link, Ranks};
use crate::benchmarks::settings::Setting;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, JobResult, Result};
use crate::measure::{Protocol, Workload};
use crate::mpi::process::Sleepers;
use crate::mpi::{Buffer, Comm, Direction, Op, Payload, Route, Transfers};
use crate::validate::{Findings, Regions, Round};

pub const TIMING_RULE: &str = "half a round trip";
pub const TAG: i32 = 1;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, exchange, barriers_before| {
        let special = if exchange == Exchange::Partitioned { Setting::Partitions } else { Setting::Derived };
        Benchmark::new(name, TIMING_RULE, RoundTrip { exchange, barriers_before })
            .taking([Setting::Buffers, special])
    };
    vec![
        describe("latency", Exchange::Blocking, 0),
        Benchmark { folder: "pt2pt/persistent", ..describe("latency_persistent", Exchange::Persistent, 0) },
        describe("partitioned_latency", Exchange::Partitioned, 0),
        Benchmark {
            timing_rule: "one exchange in both directions at once",
            ..describe("isendrecv", Exchange::Simultaneous, 0)
        },
        Benchmark { ranks: Ranks::Pairs, ..describe("multi_lat", Exchange::Blocking, 1) },
        Benchmark::new(
            "latency_mp",
            TIMING_RULE,
            BesideChildren(RoundTrip { exchange: Exchange::Blocking, barriers_before: 1 }),
        )
        .taking([Setting::Buffers, Setting::Derived, Setting::Children]),
    ]
}

pub fn from_any_source(name: &str) -> Benchmark {
    let traffic = RoundTrip { exchange: Exchange::AnySource, barriers_before: 0 };
    Benchmark::new(name, "half a round trip, received from any source", traffic)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exchange {
    Blocking,
    /// The same, with receives that name no source.
    AnySource,
    Persistent,
    Partitioned,
    /// Both directions in one `MPI_Isendrecv`.
    Simultaneous,
}

struct RoundTrip {
    exchange: Exchange,
    barriers_before: usize,
}

impl Traffic for RoundTrip {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let comm = trial.context.comm;
        let link = trial.context.own_links().next().ok_or_else(|| Error::bug("this rank has no partner"))?;
        let mut workload = PingPong::new(comm, trial.payload, link)?;
        workload.use_calls(self.exchange, trial.partitions())?;

        let protocol = Protocol {
            timer: workload.sends_first,
            barriers_before: self.barriers_before,
            has_partitions: self.exchange == Exchange::Partitioned,
            ..Protocol::default()
        };
        let metric =
            Metric::Latency { operations: if self.exchange == Exchange::Simultaneous { 1 } else { 2 } };
        comm.barrier()?;
        let measurement = trial.measure(&mut workload, protocol, metric)?;
        if let Calls::Persistent { send, receive, .. } = workload.calls {
            send.free()?;
            receive.free()?;
        }
        Ok(measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        match self.exchange {
            Exchange::Blocking | Exchange::AnySource => vec!["MPI_Send", "MPI_Recv"],
            Exchange::Persistent => vec!["MPI_Send_init", "MPI_Recv_init"],
            Exchange::Simultaneous => vec!["MPI_Isendrecv"],
            Exchange::Partitioned => Vec::new(),
        }
    }
}

/// The same while forked children of each rank sleep.
struct BesideChildren(RoundTrip);

impl Traffic for BesideChildren {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        self.0.measure(trial)
    }

    fn around(&self, context: &Context, sweep: &mut Sweep) -> JobResult<()> {
        let _children = context.comm.agree(Sleepers::fork(context.choices.helpers[context.comm.rank()]))?;
        self.0.around(context, sweep)
    }

    fn carriers(&self) -> Vec<&'static str> {
        self.0.carriers()
    }
}

enum Calls<'a> {
    Blocking,
    Simultaneous,
    /// A plain persistent send has no partitions to mark ready.
    Persistent {
        send: Transfers<'a>,
        receive: Transfers<'a>,
        partitions: usize,
    },
}

pub struct PingPong<'a> {
    calls: Calls<'a>,
    pub outgoing: Route<'a>,
    pub incoming: Route<'a>,
    sends_first: bool,
    regions: Regions<'a>,
}

impl<'a> PingPong<'a> {
    /// With blocking calls. The link's sender sends first.
    pub fn new(comm: &'a Comm<'a>, payload: &'a Payload<'a>, link: Link) -> Result<Self> {
        let out = link.leaving(comm.rank());
        let mut regions = Regions::new(payload, Op::Sum, comm.size());
        let mut route = |direction, link| {
            Route::new(comm, Slot::only(link).message(direction, payload, &mut regions)?, out.receiver, TAG)
        };
        let (outgoing, incoming) = (route(Direction::Send, out)?, route(Direction::Receive, out.reversed())?);
        Ok(Self { calls: Calls::Blocking, outgoing, incoming, sends_first: out == link, regions })
    }

    fn use_calls(&mut self, exchange: Exchange, partitions: usize) -> Result<()> {
        let (outgoing, incoming) = (self.outgoing.clone(), self.incoming.clone());
        self.calls = match exchange {
            Exchange::Blocking => Calls::Blocking,
            Exchange::AnySource => {
                self.incoming = incoming.with_any_source();
                Calls::Blocking
            }
            Exchange::Simultaneous => Calls::Simultaneous,
            Exchange::Persistent => Calls::Persistent {
                send: Transfers::persistent(Direction::Send, outgoing)?,
                receive: Transfers::persistent(Direction::Receive, incoming)?,
                partitions: 0,
            },
            Exchange::Partitioned => Calls::Persistent {
                send: Transfers::partitioned(Direction::Send, outgoing, partitions)?,
                receive: Transfers::partitioned(Direction::Receive, incoming, partitions)?,
                partitions,
            },
        };
        Ok(())
    }
}

#[inline]
fn in_turn(
    sends_first: bool,
    mut send: impl FnMut() -> Result<()>,
    mut receive: impl FnMut() -> Result<()>,
) -> Result<()> {
    if sends_first {
        send()?;
        receive()
    } else {
        receive()?;
        send()
    }
}

impl Workload for PingPong<'_> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        match &mut self.calls {
            Calls::Blocking => in_turn(self.sends_first, || self.outgoing.send(), || self.incoming.receive()),
            Calls::Simultaneous => self.outgoing.exchange(&self.incoming),
            Calls::Persistent { send, receive, partitions } => in_turn(
                self.sends_first,
                || {
                    let mut in_flight = send.start()?;
                    (0..*partitions).try_for_each(|partition| in_flight.ready(partition))?;
                    in_flight.wait()
                },
                || receive.start()?.wait(),
            ),
        }
    }

    /// Choosing the calls anew for each round trip would add a few percent to a small message's latency.
    fn repeat(&mut self, iterations: u64) -> Result<()> {
        let (outgoing, incoming) = (&self.outgoing, &self.incoming);
        match (&self.calls, self.sends_first) {
            (Calls::Blocking, true) => {
                (0..iterations).try_for_each(|_| outgoing.send().and_then(|()| incoming.receive()))
            }
            (Calls::Blocking, false) => {
                (0..iterations).try_for_each(|_| incoming.receive().and_then(|()| outgoing.send()))
            }
            _ => (0..iterations).try_for_each(|_| self.run()),
        }
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        [&self.outgoing, &self.incoming].map(|route| route.message().buffer().clone()).into()
    }
}
