//! The collectives that move data without combining it. Each is a set of transfers from a block of one member to
//! a block of another.

use super::forms::{Call, draw_root, root_argument};
use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::{self, Communicator};
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount, granule};
use crate::checks::generated::datatype::{self, Datatype};
use crate::checks::generated::program::{Arg, CType};
use crate::mpi::collective::{Flow, Spacing};
use crate::random::key;

pub const FLOWS: [Flow; 5] = [Flow::Broadcast, Flow::Gather, Flow::Scatter, Flow::Allgather, Flow::Alltoall];
pub const NEIGHBOR_FLOWS: [Flow; 2] = [Flow::NeighborAllgather, Flow::NeighborAlltoall];

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, chapter 6. A collective acts as if each block were sent with the sender's count and \
                   datatype, and received with the receiver's. Nothing else is written.";
    let comm = communicator::draw(case)?;
    let call = Call::draw(case, &FLOWS);
    exchange(case, comm, call)
}

pub fn build_among_neighbors(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, section 8.6. Block i goes to the i-th destination and comes from the i-th source. On a \
                   grid, what goes down an axis arrives from above, even if both neighbours are one process.";
    let comm = communicator::draw_topology(case)?;
    let call = Call::draw(case, &NEIGHBOR_FLOWS);
    exchange(case, comm, call)
}

/// One member's blocks for one direction.
struct Side {
    memory: Memory,
    blocks: Vec<Block>,
}

struct Plan {
    comm: Communicator,
    call: Call,
    flow: Flow,
    root: usize,
    is_in_place: bool,
    /// For sending, for receiving, and one that some members or peers use instead.
    types: [Datatype; 3],
    mixes_types: bool,
    units: i64,
    /// What the amounts of a `v` or `w` form differ by, and whether some are zero.
    step: i64,
    has_zeros: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Send,
    Receive,
}
use Direction::{Receive, Send};

fn exchange(case: &mut Case, comm: Communicator, call: Call) -> Option<()> {
    let plan = Plan::draw(case, comm, call);
    let members = plan.comm.members();
    let (mut sides, mut arguments) = (Vec::new(), Vec::new());
    for &member in &members {
        let [send, receive] = [plan.side(case, member, Send)?, plan.side(case, member, Receive)?];
        let root = plan.flow.has_root().then(|| root_argument(&plan.comm, plan.root, member));
        let [from, into] =
            [(Send, &send), (Receive, &receive)].map(|(way, side)| plan.arguments(case, member, way, side));
        arguments.push(match plan.flow {
            Flow::Broadcast => args![if member == plan.root { from } else { into }, root],
            _ => args![from, into, root],
        });
        sides.push((member, send, receive));
    }

    let values = |member, block, start| Values::noise(member, 20 * start + block);
    let prepare = |case: &mut Case, start| {
        for (member, send, receive) in &sides {
            let (own, is_in_place) = (plan.comm.rank(*member), plan.is_in_place(*member, Send));
            let side = if is_in_place { receive } else { send };
            for (index, block) in side.blocks.iter().enumerate() {
                match is_in_place && plan.flow != Flow::Alltoall {
                    true if index == own => side.memory.fill(case, block, &values(*member, 0, start)),
                    true => {}
                    false => side.memory.fill(case, block, &values(*member, index, start)),
                }
            }
        }
    };
    let verify = |case: &mut Case, start| {
        for (member, _, Side { memory, blocks }) in sides.iter().filter(|side| !side.2.blocks.is_empty()) {
            for (block, source) in blocks.iter().zip(plan.sources(*member)) {
                source
                    .into_iter()
                    .for_each(|(from, index)| memory.expect(case, block, &values(from, index, start)));
            }
            memory.expect_untouched(case);
        }
    };
    plan.call.run(case, &plan.comm, &arguments, prepare, verify);
    Some(())
}

impl Plan {
    fn draw(case: &mut Case, comm: Communicator, call: Call) -> Self {
        let flow = call.operation.flow;
        let root = if flow.has_root() { draw_root(case, &comm) } else { 0 };
        let can_be_in_place = !comm.is_inter() && !flow.among_neighbors() && flow != Flow::Broadcast;
        let is_in_place = can_be_in_place && case.draw.flag("MPI_IN_PLACE", 35);
        let unit = datatype::draw_unit(case);
        let [send, receive] = ["send type", "receive type"].map(|label| datatype::draw(case, label, &unit));
        let mixes_types = case.draw.flag("types differ by rank", 40);
        let other = if mixes_types { datatype::draw(case, "other type", &unit) } else { send.clone() };
        let units = draw_amount(case, &[&send, &receive, &other], &THRESHOLDS[..13]);
        let is_irregular =
            !matches!(call.operation.spacing, Spacing::Implicit) && case.draw.flag("irregular counts", 60);
        let step = if is_irregular { granule(&[&send, &receive, &other]) } else { 0 };
        let has_zeros = is_irregular && case.draw.flag("some counts zero", 50);
        Self {
            comm,
            call,
            flow,
            root,
            is_in_place,
            types: [send, receive, other],
            mixes_types,
            units,
            step,
            has_zeros,
        }
    }

    fn has_many_blocks(&self, direction: Direction) -> bool {
        match self.flow {
            Flow::Broadcast => false,
            Flow::Scatter => direction == Send,
            Flow::Alltoall | Flow::NeighborAlltoall => true,
            _ => direction == Receive,
        }
    }

    fn has_type_for_each_peer(&self) -> bool {
        matches!(self.call.operation.spacing, Spacing::Bytes | Spacing::Addresses)
    }

    /// Whether `MPI_IN_PLACE` stands for that buffer.
    fn is_in_place(&self, member: usize, direction: Direction) -> bool {
        let replaced = if self.flow == Flow::Scatter { Receive } else { Send };
        self.is_in_place && direction == replaced && (!self.flow.has_root() || member == self.root)
    }

    /// Whether the call looks at the arguments for that direction.
    fn is_significant(&self, member: usize, direction: Direction) -> bool {
        let is_peer_of_root = self.comm.peers(self.root).contains(&member);
        let is_used = match (self.flow, direction) {
            (Flow::Broadcast | Flow::Scatter, Send) | (Flow::Gather, Receive) => member == self.root,
            (Flow::Broadcast, Receive) => is_peer_of_root && member != self.root,
            (Flow::Scatter | Flow::Gather, _) => is_peer_of_root,
            _ => true,
        };
        is_used && !self.is_in_place(member, direction)
    }

    /// The member that each send block is for. That of a lone block stands for all.
    fn destinations(&self, member: usize) -> Vec<Option<usize>> {
        let peers = self.comm.peers(member);
        match &self.comm.neighbors {
            _ if !self.has_many_blocks(Send) => vec![Some(self.root)],
            Some(all) if self.flow.among_neighbors() => {
                all[self.comm.rank(member)].destinations.iter().map(|rank| rank.map(|it| peers[it])).collect()
            }
            _ => peers.iter().copied().map(Some).collect(),
        }
    }

    /// The member that each receive block comes from, and which of its send blocks that is.
    fn sources(&self, member: usize) -> Vec<Option<(usize, usize)>> {
        let (rank, peers) = (self.comm.rank(member), self.comm.peers(member));
        let from = |peer, block| Some((peer, if self.has_many_blocks(Send) { block } else { 0 }));
        match &self.comm.neighbors {
            _ if !self.has_many_blocks(Receive) => vec![from(self.root, rank)],
            Some(all) if self.flow.among_neighbors() => all[rank]
                .sources
                .iter()
                .map(|it| it.and_then(|(peer, block)| from(peers[peer], block)))
                .collect(),
            _ => peers.iter().map(|&peer| from(peer, rank)).collect(),
        }
    }

    fn units(&self, from: usize, to: usize) -> i64 {
        let ends = match self.has_many_blocks(Send) {
            true if self.is_in_place => [from.min(to), from.max(to)],
            true => [from, to],
            false => [from, 0],
        };
        match key(&ends.map(|end| end as u64)) % 3 {
            0 if self.has_zeros => 0,
            steps => self.units + steps as i64 * self.step,
        }
    }

    fn datatype(&self, member: usize, direction: Direction, block: usize) -> &Datatype {
        let turn = member + if self.has_type_for_each_peer() { block } else { 0 };
        &self.types[if self.mixes_types && turn % 2 == 1 { 2 } else { direction as usize }]
    }

    fn side(&self, case: &mut Case, member: usize, direction: Direction) -> Option<Side> {
        let amounts: Vec<i64> = match direction {
            _ if !self.is_significant(member, direction) => Vec::new(),
            Send => {
                self.destinations(member).iter().map(|to| self.units(member, to.unwrap_or(member))).collect()
            }
            Receive => self
                .sources(member)
                .iter()
                .map(|from| self.units(from.map_or(member, |it| it.0), member))
                .collect(),
        };
        let block = |(index, units)| Block::new(self.datatype(member, direction, index), units);
        let mut blocks = Vec::from_iter(amounts.into_iter().enumerate().map(block));

        let is_free =
            self.has_many_blocks(direction) && !matches!(self.call.operation.spacing, Spacing::Implicit);
        let gap = i64::from(is_free && case.draw.flag("gaps between blocks", 50));
        let mut order = Vec::from_iter(&mut blocks);
        if is_free && case.draw.flag("blocks backwards", 40) {
            order.reverse();
        }
        let mut end = 0;
        for block in order {
            // Displacements in bytes must leave room for each type's own lower bound.
            block.offset = if self.has_type_for_each_peer() { end - block.datatype.lb.min(0) } else { end };
            end = if self.has_type_for_each_peer() {
                block.end()
            } else {
                end + block.count() * block.datatype.extent
            };
            end += gap * block.datatype.extent;
        }
        let memory = Memory::new(case, ["send", "receive"][direction as usize], &[member], &blocks)?;
        Some(Side { memory, blocks })
    }

    fn arguments(&self, case: &mut Case, member: usize, direction: Direction, side: &Side) -> Vec<Arg> {
        let Side { memory, blocks } = side;
        let is_ignored = !self.is_significant(member, direction);
        let is_null =
            is_ignored && self.flow != Flow::Broadcast && case.draw.flag("null where not significant", 50);
        let or_null = |arg: Arg, null: &'static str| if is_null { null.into() } else { arg };
        let buffer = if self.is_in_place(member, direction) {
            "MPI_IN_PLACE".into()
        } else {
            or_null(memory.at(0), "NULL")
        };
        let datatype = self.datatype(member, direction, 0);
        let handle = or_null(datatype.handle.clone(), "MPI_DATATYPE_NULL");

        let (counts, addresses) =
            if self.call.is_large() { (CType::Count, CType::Aint) } else { (CType::Int, CType::Int) };
        // Arrays that are not significant are still as long as the others.
        let idle = vec![Block::new(datatype, 0); if is_ignored { self.comm.peers(member).len() } else { 0 }];
        let list = |ctype: CType, item: &dyn Fn(&Block) -> Arg| {
            or_null(ctype.array(blocks.iter().chain(&idle).map(item)), "NULL")
        };
        let counts = list(counts, &|block| block.count().into());
        match self.call.operation.spacing {
            _ if !self.has_many_blocks(direction) => {
                args![buffer, blocks.first().map_or(0, Block::count), handle]
            }
            Spacing::Implicit => {
                args![buffer, if is_null { 0 } else { self.units / datatype.units() }, handle]
            }
            Spacing::Items => {
                args![buffer, counts, list(addresses, &|it| (it.offset / datatype.extent).into()), handle]
            }
            spacing => {
                let offsets = if matches!(spacing, Spacing::Addresses) { CType::Aint } else { addresses };
                let types = list(CType::Datatype, &|block| block.datatype.handle.clone());
                args![buffer, counts, list(offsets, &|block| block.offset.into()), types]
            }
        }
    }
}
