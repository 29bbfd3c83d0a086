//! Latency and bandwidth from one rank to another, with validated data.
//!
//! Interference only ever slows a transfer, and the question is what the link can do. So the best sample counts.
//! The sender decides how many samples there are, and announces each.

use mpimark_results::links::Link;
use serde::{Deserialize, Serialize};

use crate::benchmarks::Link as Pair;
use crate::benchmarks::suite::{PingPong, Slot};
use crate::device::Place;
use crate::error::{Result, warn};
use crate::measure::Workload;
use crate::mpi::{Comm, Direction, Element, Op, Payload, Route, Transfers};
use crate::validate::{Findings, Mismatch, Regions, Round};

const TAG: i32 = 2;
const ROUND_TRIPS: usize = 16;
/// Messages are sent in windows that last about this many seconds, so that the acknowledgement hardly counts.
const WINDOW_SECONDS: f64 = 2e-3;
const MOST_MESSAGES: usize = 16;
const MOST_WINDOW_BYTES: usize = 64 << 20;

/// Bandwidth samples are taken until either limit is reached.
#[derive(Clone, Copy)]
pub struct Effort {
    pub samples: u64,
    pub seconds: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reading {
    pub link: Link,
    /// The reply of a round trip came back wrong, which is the fault of the opposite link.
    pub has_wrong_reply: bool,
}

/// Both ranks of `pair` call it, and the sender gets the result.
pub fn measure(
    comm: &Comm,
    pair: Pair,
    size: usize,
    place: Place,
    effort: Effort,
) -> Result<Option<Reading>> {
    let mut findings = Findings { rank: comm.rank(), ..Findings::default() };
    let latency = latency(comm, pair, place, &mut findings)?;
    let payload = Payload::new(Element::CHAR, size, false)?.placed(place);
    let mut burst = Burst::new(comm, &payload, pair, 1)?;
    if comm.rank() == pair.receiver {
        for sample in 0.. {
            match comm.receive_number(pair.sender)? as usize {
                0 => break,
                window => burst.resized(window)?.receive(sample, &mut findings)?,
            }
        }
        return comm.send_number(pair.sender, report(&findings).into()).map(|()| None);
    }

    let has_wrong_reply = report(&findings);
    findings.mismatches.clear();
    let (mut best, mut spent, mut window) = (f64::INFINITY, 0.0, 1);
    for sample in 0..effort.samples {
        comm.send_number(pair.receiver, window as f64)?;
        let seconds = burst.resized(window)?.send(sample, &mut findings)?;
        (best, spent) = (best.min(seconds / window as f64), spent + seconds);
        if spent > effort.seconds {
            break;
        }
        // Chosen once, since some networks are slow on the first use of a buffer.
        if sample == 0 {
            let most = (MOST_WINDOW_BYTES / size).clamp(1, MOST_MESSAGES);
            window = ((WINDOW_SECONDS / best).ceil() as usize).clamp(1, most);
        }
    }
    comm.send_number(pair.receiver, 0.0)?;
    let wrong_data = (comm.receive_number(pair.receiver)? != 0.0) | report(&findings);
    let link = Link { bandwidth: size as f64 / best.max(1e-9) / 1e6, latency, wrong_data, retested: false };
    Ok(Some(Reading { link, has_wrong_reply }))
}

/// Warns of the first mismatch, and says whether there was one.
fn report(findings: &Findings) -> bool {
    let first = findings.mismatches.first().inspect(|Mismatch { rank, place, offset, expected, actual, .. }| {
        warn(format_args!("wrong data on rank {rank}, offset {offset} of the {place}: expected {expected}, actual {actual}"));
    });
    first.is_some()
}

/// Half the shortest round trip, in microseconds. It also sets up the connection.
fn latency(comm: &Comm, pair: Pair, place: Place, findings: &mut Findings) -> Result<f64> {
    let payload = Payload::new(Element::CHAR, 8, false)?.placed(place);
    let mut ping_pong = PingPong::new(comm, &payload, pair)?;
    let mut shortest = f64::INFINITY;
    // Checking between the round trips would be timed, so the last of each half stands for the others.
    for half in 0..2 {
        ping_pong.fill(Round::fresh(half))?;
        for _ in 0..ROUND_TRIPS / 2 {
            let start = comm.now();
            ping_pong.run()?;
            shortest = shortest.min(comm.now() - start);
        }
        ping_pong.verify(findings)?;
    }
    Ok(shortest / 2.0 * 1e6)
}

/// One end of a window of messages, each in a buffer of its own.
struct Burst<'a> {
    comm: &'a Comm<'a>,
    payload: &'a Payload<'a>,
    pair: Pair,
    window: usize,
    transfers: Transfers<'a>,
    regions: Regions<'a>,
}

impl<'a> Burst<'a> {
    fn new(comm: &'a Comm, payload: &'a Payload, pair: Pair, window: usize) -> Result<Self> {
        let direction = if comm.rank() == pair.sender { Direction::Send } else { Direction::Receive };
        let mut regions = Regions::new(payload, Op::Sum, comm.size());
        let route = |index| {
            let message =
                Slot { link: pair, index, data: index }.message(direction, payload, &mut regions)?;
            Route::new(comm, message, pair.leaving(comm.rank()).receiver, TAG)
        };
        let transfers = Transfers::window(direction, (0..window).map(route).collect::<Result<_>>()?, false)?;
        Ok(Self { comm, payload, pair, window, transfers, regions })
    }

    fn resized(&mut self, window: usize) -> Result<&mut Self> {
        if window != self.window {
            *self = Self::new(self.comm, self.payload, self.pair, window)?;
        }
        Ok(self)
    }

    /// Gives the seconds from the receiver's being ready until it has acknowledged all messages.
    fn send(&mut self, sample: u64, findings: &mut Findings) -> Result<f64> {
        self.regions.fill(Round::fresh(sample))?;
        self.comm.receive_number(self.pair.receiver)?;
        let start = self.comm.now();
        self.transfers.start()?.wait()?;
        self.comm.receive_number(self.pair.receiver)?;
        let seconds = self.comm.now() - start;
        self.regions.verify(findings).map(|()| seconds)
    }

    fn receive(&mut self, sample: u64, findings: &mut Findings) -> Result<()> {
        self.regions.fill(Round::fresh(sample))?;
        let in_flight = self.transfers.start()?;
        self.comm.send_number(self.pair.sender, 0.0)?;
        in_flight.wait()?;
        self.comm.send_number(self.pair.sender, 0.0)?;
        self.regions.verify(findings)
    }
}
