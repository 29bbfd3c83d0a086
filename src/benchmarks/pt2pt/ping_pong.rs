//! One message there and one back.

use super::{Company, Link, watch};
use crate::benchmarks::family::Family;
use crate::benchmarks::metric::Metric;
use crate::benchmarks::trial::{Outcome, Trial};
use crate::error::{Error, Result};
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Comm, Direction, Message, Op, Payload, Route, Transfers};
use crate::validate::{Findings, Regions};

pub const TAG: i32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exchange {
    Blocking,
    Persistent,
    Partitioned,
    /// Both directions in one `MPI_Isendrecv`.
    Simultaneous,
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
    serves: bool,
    regions: Regions<'a>,
}

pub fn ping_pong(trial: &Trial, exchange: Exchange) -> Result<Outcome> {
    let Trial { comm, payload, plan, .. } = *trial;
    let link = trial.setup.links.iter().find(|link| link.has(comm.rank()));
    let link = *link.ok_or_else(|| Error::usage("this rank has no partner"))?;
    let mut workload = PingPong::new(comm, payload, link)?;
    workload.use_calls(exchange, plan.partitions(payload.elements()))?;

    let in_step = matches!(plan.family(), Family::Forked | Family::PingPong(_, Company::Pairs));
    let protocol =
        Protocol { timer: workload.serves, barriers_before: in_step.into(), ..Protocol::default() };
    let metric = Metric::Latency { operations: if exchange == Exchange::Simultaneous { 1 } else { 2 } };
    comm.barrier()?;
    let outcome = trial.measure(&mut workload, protocol, metric)?;
    if let Calls::Persistent { send, receive, .. } = workload.calls {
        send.free()?;
        receive.free()?;
    }
    Ok(outcome)
}

impl<'a> PingPong<'a> {
    /// With blocking calls. The link's sender serves.
    pub fn new(comm: &'a Comm, payload: &'a Payload, link: Link) -> Result<Self> {
        let out = link.leaving(comm.rank());
        let mut regions = Regions::new(payload, Op::Sum, comm.size());
        let mut route = |direction, link| {
            let message = Message::new(payload)?;
            watch(&mut regions, payload, &message, direction, link, 0)?;
            Route::new(comm, message, out.receiver, TAG)
        };
        let (outgoing, incoming) = (route(Direction::Send, out)?, route(Direction::Receive, out.reversed())?);
        Ok(Self { calls: Calls::Blocking, outgoing, incoming, serves: out == link, regions })
    }

    fn use_calls(&mut self, exchange: Exchange, partitions: usize) -> Result<()> {
        let (outgoing, incoming) = (self.outgoing.clone(), self.incoming.clone());
        self.calls = match exchange {
            Exchange::Blocking => Calls::Blocking,
            Exchange::Simultaneous => Calls::Simultaneous,
            Exchange::Persistent => Calls::Persistent {
                send: Transfers::new(Direction::Send, vec![outgoing], true)?,
                receive: Transfers::new(Direction::Receive, vec![incoming], true)?,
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
    serves: bool,
    mut send: impl FnMut() -> Result<()>,
    mut receive: impl FnMut() -> Result<()>,
) -> Result<()> {
    if serves {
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
            Calls::Blocking => in_turn(self.serves, || self.outgoing.send(), || self.incoming.receive()),
            Calls::Simultaneous => self.outgoing.exchange(&self.incoming),
            Calls::Persistent { send, receive, partitions } => in_turn(
                self.serves,
                || {
                    send.start()?;
                    (0..*partitions).try_for_each(|partition| send.ready(partition))?;
                    send.wait()
                },
                || receive.start().and_then(|()| receive.wait()),
            ),
        }
    }

    /// Choosing the calls anew for each round trip would add a few percent to a small message's latency.
    fn repeat(&mut self, iterations: u64) -> Result<()> {
        let (outgoing, incoming) = (&self.outgoing, &self.incoming);
        match (&self.calls, self.serves) {
            (Calls::Blocking, true) => {
                (0..iterations).try_for_each(|_| outgoing.send().and_then(|()| incoming.receive()))
            }
            (Calls::Blocking, false) => {
                (0..iterations).try_for_each(|_| incoming.receive().and_then(|()| outgoing.send()))
            }
            _ => (0..iterations).try_for_each(|_| self.run()),
        }
    }

    fn fill(&mut self, round: u64) -> Result<()> {
        self.regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        [&self.outgoing, &self.incoming].map(|route| route.message().buffer().clone()).into()
    }
}
