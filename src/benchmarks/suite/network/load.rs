//! The traffic that congests the network: bursts of all-to-all and incast within a group of hosts.

use crate::benchmarks::ranks::Link;
use crate::benchmarks::suite::messages::Slot;
use crate::error::Result;
use crate::mpi::{Comm, Direction, Element, Op, Payload, Route, Transfers};
use crate::validate::{Findings, Regions, Round};

const TAG: i32 = 200;
const MESSAGE_BYTES: usize = 128 << 10;
/// Messages in a burst to each rank of the group, and further ones to its first.
const ALL_TO_ALL: usize = 2;
const INCAST: usize = 4;

pub fn payload() -> Result<Payload<'static>> {
    Payload::new(Element::CHAR, MESSAGE_BYTES, false)
}

pub struct Load<'a> {
    sends: Transfers<'a>,
    receives: Transfers<'a>,
    regions: Regions<'a>,
}

impl<'a> Load<'a> {
    pub fn new(world: &'a Comm<'a>, payload: &'a Payload<'a>, group: &[usize]) -> Result<Self> {
        let mut regions = Regions::new(payload, Op::Sum, world.size());
        let mut transfers = |direction| {
            let mut routes = Vec::new();
            for &peer in group.iter().filter(|&&peer| peer != world.rank()) {
                let outgoing = Link { sender: world.rank(), receiver: peer };
                let link = if direction == Direction::Send { outgoing } else { outgoing.reversed() };
                for index in 0..ALL_TO_ALL + if link.receiver == group[0] { INCAST } else { 0 } {
                    let message =
                        Slot { link, index, data: index }.message(direction, payload, &mut regions)?;
                    routes.push(Route::new(world, message, peer, TAG)?);
                }
            }
            Transfers::window(direction, routes, false)
        };
        Ok(Self { sends: transfers(Direction::Send)?, receives: transfers(Direction::Receive)?, regions })
    }

    pub fn burst(&mut self) -> Result<()> {
        let (receives, sends) = (self.receives.start()?, self.sends.start()?);
        sends.wait()?;
        receives.wait()
    }

    /// Only one burst is validated, since looking at each would thin the load out.
    pub fn validated_burst(&mut self, findings: &mut Findings) -> Result<()> {
        self.regions.fill(Round { number: 0, is_first: true, is_timed: false })?;
        self.burst()?;
        self.regions.verify(findings)
    }
}
