//! An exchange with both neighbours on a ring. Each iteration takes the next of several rings.

use crate::benchmarks::ranks::Link;
use crate::benchmarks::suite::messages::Slot;
use crate::benchmarks::trial::Trial;
use crate::error::Result;
use crate::measure::Workload;
use crate::mpi::{Buffer, Comm, Direction, Message, Route, Transfers};
use crate::validate::{Findings, Regions, Round};

/// Of what travels to the left and to the right. On a ring of two, both go to one rank.
const TAGS: [i32; 2] = [201, 202];

pub struct Rings<'a> {
    trial: Trial<'a>,
    world: &'a Comm<'a>,
    /// Left and right, on each ring.
    neighbors: &'a [[usize; 2]],
    /// What is sent and what is received: a window that travels left, then one that travels right. All rings
    /// use the same.
    messages: [Vec<Message<'a>>; 2],
    /// The sends and the receives on each ring.
    transfers: Vec<[Transfers<'a>; 2]>,
    current: usize,
    regions: Regions<'a>,
}

const DIRECTIONS: [Direction; 2] = [Direction::Send, Direction::Receive];

impl<'a> Rings<'a> {
    /// Collective over the ranks on the rings.
    pub fn new(trial: &Trial<'a>, neighbors: &'a [[usize; 2]]) -> Result<Self> {
        let messages = || match trial.context.conditions.validation {
            Some(_) => (0..2 * trial.window).map(|_| Message::new(trial.payload)).collect(),
            None => Message::new(trial.payload).map(|shared| vec![shared; 2 * trial.window]),
        };
        let (world, regions, messages) = (trial.context.comm, trial.regions(), [messages()?, messages()?]);
        let mut rings =
            Self { trial: *trial, world, neighbors, messages, transfers: Vec::new(), current: 0, regions };
        for ring in 0..neighbors.len() {
            let [sends, receives] = DIRECTIONS.map(|direction| rings.routes(ring, direction));
            let (sends, receives) = (sends?, receives?);
            // Libraries connect two ranks at their first message, and the warm-up may not reach every ring.
            [0, trial.window].into_iter().try_for_each(|first| sends[first].greet(&receives[first]))?;
            let window = |direction, routes| Transfers::window(direction, routes, false);
            rings.transfers.push([window(Direction::Send, sends)?, window(Direction::Receive, receives)?]);
        }
        Ok(rings)
    }

    /// Each message of one direction, with its place on its link and its tag.
    fn slots(&self, ring: usize, direction: Direction) -> impl Iterator<Item = (&Message<'a>, Slot, i32)> {
        let (rank, neighbors, window) = (self.world.rank(), self.neighbors[ring], self.trial.window);
        self.messages[direction as usize].iter().enumerate().map(move |(index, message)| {
            let way = index / window;
            let link = match direction {
                Direction::Send => Link { sender: rank, receiver: neighbors[way] },
                Direction::Receive => Link { sender: neighbors[1 - way], receiver: rank },
            };
            (message, Slot { link, index, data: index }, TAGS[way])
        })
    }

    fn routes(&self, ring: usize, direction: Direction) -> Result<Vec<Route<'a>>> {
        let route = |(message, slot, tag): (&Message<'a>, Slot, i32)| {
            Route::new(self.world, message.clone(), slot.link.leaving(self.world.rank()).receiver, tag)
        };
        self.slots(ring, direction).map(route).collect()
    }
}

impl Workload for Rings<'_> {
    fn approach(&mut self, iteration: u64) -> Result<()> {
        self.current = (iteration % self.transfers.len() as u64) as usize;
        Ok(())
    }

    #[inline]
    fn run(&mut self) -> Result<()> {
        let [sends, receives] = &mut self.transfers[self.current];
        let (receives, sends) = (receives.start()?, sends.start()?);
        sends.wait()?;
        receives.wait()
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        if round.is_first {
            let mut regions = self.trial.regions();
            for direction in DIRECTIONS {
                for (message, slot, _) in self.slots(self.current, direction) {
                    slot.watch(direction, self.trial.payload, message, &mut regions)?;
                }
            }
            self.regions = regions;
        }
        self.regions.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.messages.iter().flatten().map(|message| message.buffer().clone()).collect()
    }
}
