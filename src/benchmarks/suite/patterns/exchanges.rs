//! Every rank sends and receives at once: on a ring, head-on, or in random pairs.

use crate::benchmarks::benchmark::{Benchmark, Counts, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::{Link, Ranks};
use crate::benchmarks::settings::Setting;
use crate::benchmarks::suite::messages::Slot;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Direction, Message, Route, Transfers};
use crate::random::{mix, shuffled};
use crate::validate::{Findings, Regions, Round};

const TAG: i32 = 300;
/// One draw of pairs may be a lucky one, so the iterations go through this many.
const DRAWS: u64 = 8;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, ranks, pattern| Benchmark {
        ranks,
        repetition: Counts::by_size((1000, 100), (100, 10)),
        ..Benchmark::new(name, timing_rule, pattern).taking([Setting::Derived])
    };
    vec![
        describe(
            "sendrecv",
            "one MPI_Sendrecv to the right and from the left on a ring",
            Ranks::All,
            Pattern::Shift,
        ),
        describe(
            "exchange",
            "a message to and from both neighbours on a ring",
            Ranks::All,
            Pattern::BothNeighbors,
        ),
        describe("pingping", "a message sent while the partner's comes in", Ranks::Two, Pattern::HeadOn),
        describe(
            "pingping_any_source",
            "the same as pingping, received from any source",
            Ranks::Two,
            Pattern::HeadOnFromAnyone,
        ),
        describe("random_pairs", "one MPI_Sendrecv with a random partner", Ranks::All, Pattern::RandomPairs)
            .taking([Setting::Seed]),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pattern {
    Shift,
    BothNeighbors,
    HeadOn,
    HeadOnFromAnyone,
    RandomPairs,
}

/// Where one of a rank's messages goes, and where its counterpart comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Hop {
    to: usize,
    from: usize,
}

impl Pattern {
    fn uses_sendrecv(self) -> bool {
        matches!(self, Self::Shift | Self::RandomPairs)
    }

    /// For each arrangement that the iterations go through, this rank's hops.
    fn arrangements(self, rank: usize, ranks: usize, seed: u64) -> Vec<Vec<Hop>> {
        let (left, right) = ((rank + ranks - 1) % ranks, (rank + 1) % ranks);
        match self {
            Self::RandomPairs => {
                (0..DRAWS).map(|draw| vec![random_hop(rank, ranks, mix(seed, draw))]).collect()
            }
            Self::BothNeighbors => vec![vec![Hop { to: right, from: left }, Hop { to: left, from: right }]],
            _ => vec![vec![Hop { to: right, from: left }]],
        }
    }
}

/// Of an odd number of ranks, three form a ring, so that none rests.
fn random_hop(rank: usize, ranks: usize, key: u64) -> Hop {
    let order = shuffled(ranks, key);
    let place = order.iter().position(|&other| other == rank).unwrap_or(0);
    let (ring, pairs) = order.split_at(if ranks % 2 == 1 { 3.min(ranks) } else { 0 });
    match place.checked_sub(ring.len()) {
        Some(place) => Hop { to: pairs[place ^ 1], from: pairs[place ^ 1] },
        None => Hop { to: ring[(place + 1) % ring.len()], from: ring[(place + 2) % ring.len()] },
    }
}

struct Arrangement<'a> {
    hops: Vec<Hop>,
    sends: Vec<Route<'a>>,
    receives: Vec<Route<'a>>,
    /// The sends as nonblocking ones, unless `MPI_Sendrecv` carries them.
    posted: Option<Transfers<'a>>,
}

struct Exchanging<'a> {
    trial: Trial<'a>,
    arrangements: Vec<Arrangement<'a>>,
    current: usize,
    regions: Regions<'a>,
}

impl Traffic for Pattern {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let Context { comm, settings, .. } = trial.context;
        let all_hops = self.arrangements(comm.rank(), comm.size(), settings.seed);
        let messages = |_| Ok([Message::new(trial.payload)?, Message::new(trial.payload)?]);
        let messages: Vec<[Message; 2]> = all_hops[0].iter().map(messages).collect::<Result<_>>()?;
        let arrange = |hops: Vec<Hop>| {
            let (mut sends, mut receives) = (Vec::new(), Vec::new());
            for ((hop, [out, into]), tag) in hops.iter().zip(&messages).zip(TAG..) {
                let (send, receive) = (
                    Route::new(comm, out.clone(), hop.to, tag)?,
                    Route::new(comm, into.clone(), hop.from, tag)?,
                );
                // Libraries connect two ranks at their first message, and the warm-up may not reach every draw.
                send.greet(&receive)?;
                sends.push(send);
                receives.push(if *self == Self::HeadOnFromAnyone {
                    receive.with_any_source()
                } else {
                    receive
                });
            }
            let posted =
                (!self.uses_sendrecv()).then(|| Transfers::window(Direction::Send, sends.clone(), false));
            Ok(Arrangement { hops, sends, receives, posted: posted.transpose()? })
        };
        let arrangements = all_hops.into_iter().map(arrange).collect::<Result<_>>()?;
        let mut workload = Exchanging { trial: *trial, arrangements, current: 0, regions: trial.regions() };
        comm.barrier()?;
        trial.measure(&mut workload, Protocol::BACK_TO_BACK, Metric::Latency { operations: 1 })
    }

    fn carriers(&self) -> Vec<&'static str> {
        if self.uses_sendrecv() { vec!["MPI_Sendrecv"] } else { vec!["MPI_Isend", "MPI_Recv"] }
    }

    fn payloads_held(&self, _: &Context, _window: usize) -> usize {
        if *self == Self::BothNeighbors { 4 } else { 2 }
    }
}

impl Workload for Exchanging<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.current = (iteration % self.arrangements.len() as u64) as usize;
        Ok(())
    }

    #[inline]
    fn run(&mut self) -> Result<()> {
        let Arrangement { sends, receives, posted, .. } = &mut self.arrangements[self.current];
        let Some(posted) = posted else { return sends[0].send_and_receive(&receives[0]) };
        let in_flight = posted.start()?;
        receives.iter().try_for_each(Route::receive)?;
        in_flight.wait()
    }

    fn repeat(&mut self, iterations: u64) -> Result<()> {
        (0..iterations).try_for_each(|_| {
            self.current = if self.current + 1 == self.arrangements.len() { 0 } else { self.current + 1 };
            self.run()
        })
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        if round.is_first {
            let (Arrangement { hops, sends, receives, .. }, rank) =
                (&self.arrangements[self.current], self.trial.context.comm.rank());
            self.regions = self.trial.regions();
            for (index, hop) in hops.iter().enumerate() {
                let ends = [
                    (Direction::Send, Link { sender: rank, receiver: hop.to }, &sends[index]),
                    (Direction::Receive, Link { sender: hop.from, receiver: rank }, &receives[index]),
                ];
                for (direction, link, route) in ends {
                    Slot { link, index, data: index }.watch(
                        direction,
                        self.trial.payload,
                        route.message(),
                        &mut self.regions,
                    )?;
                }
            }
        }
        self.regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        let Arrangement { sends, receives, .. } = &self.arrangements[0];
        sends.iter().chain(receives).map(|route| route.message().buffer().clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::for_all;

    #[test]
    fn every_rank_has_another_for_a_partner_who_expects_it() {
        for_all(200, (2..40usize, proptest::num::u64::ANY), |(ranks, key)| {
            let hops = Vec::from_iter((0..ranks).map(|rank| random_hop(rank, ranks, key)));
            assert!((0..ranks).all(|rank| hops[rank].to != rank && hops[hops[rank].to].from == rank));
            assert_eq!(hops.iter().filter(|hop| hop.to != hop.from).count(), ranks % 2 * 3);
        });
        assert_ne!(
            Pattern::RandomPairs.arrangements(0, 100, 1),
            Pattern::RandomPairs.arrangements(0, 100, 2)
        );
    }
}
