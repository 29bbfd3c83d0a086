//! A window of messages at a time, on one link or on many.

use super::{Company, Link, watch};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::plan::Plan;
use crate::benchmarks::trial::{Outcome, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Direction, Element, Message, Payload, Route, Transfers};
use crate::validate::{Findings, Regions};

const DATA_TAG: i32 = 100;
const ACKNOWLEDGEMENT_TAG: i32 = 101;

#[derive(Clone, Copy)]
pub struct Stream {
    pub company: Company,
    pub both_ways: bool,
    pub persistent: bool,
}

impl Stream {
    /// By default a whole window shares one buffer, as in OMB. Validation has to see each message.
    fn separates_buffers(plan: &Plan) -> bool {
        plan.settings.separate_buffers || plan.validates()
    }

    /// The buffers of a rank that is on this many links.
    pub fn buffers(self, plan: &Plan, window: usize, links: usize) -> usize {
        (1 + usize::from(self.both_ways)) * if Self::separates_buffers(plan) { window * links } else { 1 }
    }
}

struct Streaming<'a> {
    sends: Option<Transfers<'a>>,
    receives: Option<Transfers<'a>>,
    acknowledgements: Vec<Route<'a>>,
    is_sender: bool,
    buffers: Vec<Buffer>,
    regions: Regions<'a>,
}

pub fn stream(trial: &Trial, stream: Stream) -> Result<Outcome> {
    let (comm, rank) = (trial.comm, trial.comm.rank());
    let links: Vec<Link> = trial.setup.links.iter().copied().filter(|link| link.has(rank)).collect();
    let is_sender = links.iter().any(|link| link.sender == rank);
    let outgoing: Vec<Link> = links.iter().map(|link| link.leaving(rank)).collect();
    let incoming: Vec<Link> = outgoing.iter().map(|link| link.reversed()).collect();

    let one_byte = Payload::new(Element::CHAR, 1, false)?;
    let acknowledgement = Message::new(&one_byte)?;
    let acknowledge =
        |link: &Link| Route::new(comm, acknowledgement.clone(), link.receiver, ACKNOWLEDGEMENT_TAG);
    let mut workload = Streaming {
        sends: None,
        receives: None,
        acknowledgements: outgoing
            .iter()
            .filter(|_| !stream.both_ways)
            .map(acknowledge)
            .collect::<Result<_>>()?,
        is_sender,
        buffers: Vec::new(),
        regions: trial.regions(),
    };
    if is_sender || stream.both_ways {
        workload.sends = workload.transfers(trial, Direction::Send, &outgoing, stream.persistent)?;
    }
    if !is_sender || stream.both_ways {
        workload.receives = workload.transfers(trial, Direction::Receive, &incoming, stream.persistent)?;
    }

    let barriers_before = if stream.company == Company::Pairs { 2 } else { 0 };
    let messages = trial.window * trial.setup.links.len() * (1 + usize::from(stream.both_ways));
    let metric = Metric::Bandwidth { messages, bytes_each: trial.payload.transmitted_bytes() };
    comm.barrier()?;
    let outcome = trial.measure(
        &mut workload,
        Protocol { timer: is_sender, barriers_before, ..Protocol::default() },
        metric,
    )?;
    [workload.sends, workload.receives].into_iter().flatten().try_for_each(Transfers::free)?;
    Ok(outcome)
}

impl<'a> Streaming<'a> {
    /// A window of messages on each link, or nothing for a rank that sits out.
    fn transfers(
        &mut self,
        trial: &Trial<'a>,
        direction: Direction,
        links: &[Link],
        persistent: bool,
    ) -> Result<Option<Transfers<'a>>> {
        let mut routes: Vec<Route> = Vec::new();
        for (&link, index) in links.iter().flat_map(|link| (0..trial.window).map(move |index| (link, index)))
        {
            let message = match routes.first() {
                Some(first) if !Stream::separates_buffers(trial.plan) => first.message().clone(),
                _ => {
                    let message = Message::new(trial.payload)?;
                    watch(&mut self.regions, trial.payload, &message, direction, link, index)?;
                    self.buffers.push(message.buffer().clone());
                    message
                }
            };
            let peer = if direction == Direction::Send { link.receiver } else { link.sender };
            routes.push(Route::new(trial.comm, message, peer, DATA_TAG)?);
        }
        (!routes.is_empty()).then(|| Transfers::new(direction, routes, persistent)).transpose()
    }
}

impl Workload for Streaming<'_> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        for transfers in [&mut self.receives, &mut self.sends].into_iter().flatten() {
            transfers.start_all()?;
        }
        let in_order = match self.is_sender {
            true => [&mut self.sends, &mut self.receives],
            false => [&mut self.receives, &mut self.sends],
        };
        for transfers in in_order.into_iter().flatten() {
            transfers.wait_all()?;
        }
        self.acknowledgements
            .iter()
            .try_for_each(|route| if self.is_sender { route.receive() } else { route.send() })
    }

    fn fill(&mut self, round: u64) -> Result<()> {
        self.regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.buffers.clone()
    }
}
