//! What each part of a collective's buffers holds before the call, and must hold after it.

use crate::error::Result;
use crate::mpi::Neighbors;
use crate::mpi::collective::{Collective, Flow};
use crate::validate::{Area, Regions, Side, Source};

/// One rank's place in a call.
struct Position<'a> {
    rank: usize,
    ranks: usize,
    root: usize,
    neighbors: &'a Neighbors,
    /// The first element of a reduction's result that it receives.
    first: usize,
}

/// The source of each payload in the send buffer, and of each in the receive buffer.
fn contents(
    flow: Flow,
    &Position { rank, ranks, root, neighbors, first }: &Position,
) -> (Vec<Source>, Vec<Source>) {
    let between = |from, to| Source::Message { from, to: Some(to), index: 0 };
    let to_all = |from| Source::Message { from, to: None, index: 0 };
    let if_root = |sources: &dyn Fn() -> Vec<Source>| if rank == root { sources() } else { Vec::new() };
    let operand = vec![Source::Operand { rank }];
    let reduction = |ranks| Vec::from_iter((ranks > 0).then_some(Source::Reduction { ranks, first }));

    // Made only when called, since most ranks in most operations have a single payload each way.
    let peers =
        |neighbors: &[usize]| if flow.among_neighbors() { neighbors.to_vec() } else { (0..ranks).collect() };
    let from_each = || peers(&neighbors.sources).into_iter().map(|from| between(from, rank)).collect();
    let to_each = || peers(&neighbors.destinations).into_iter().map(|to| between(rank, to)).collect();

    match flow {
        Flow::Nothing => (Vec::new(), Vec::new()),
        Flow::Broadcast if rank == root => (vec![to_all(root)], Vec::new()),
        Flow::Broadcast => (Vec::new(), vec![to_all(root)]),
        Flow::Gather => (vec![between(rank, root)], if_root(&from_each)),
        Flow::Scatter => (if_root(&to_each), vec![between(root, rank)]),
        Flow::Allgather | Flow::NeighborAllgather => {
            (vec![to_all(rank)], peers(&neighbors.sources).into_iter().map(to_all).collect())
        }
        Flow::Alltoall | Flow::NeighborAlltoall => (to_each(), from_each()),
        Flow::Reduce => (operand, if_root(&|| reduction(ranks))),
        Flow::Allreduce | Flow::ReduceScatter | Flow::ReduceScatterBlock => (operand, reduction(ranks)),
        Flow::Scan => (operand, reduction(rank + 1)),
        Flow::Exscan => (operand, reduction(rank)),
    }
}

pub fn regions<'a>(collective: &Collective<'a>) -> Result<Regions<'a>> {
    let (comm, payload, flow) = (collective.comm(), collective.payload(), collective.flow());
    let (rank, ranks, [send, receive]) = (comm.rank(), comm.size(), collective.buffers());
    let share = flow.share(payload.elements(), rank, ranks);
    let position =
        Position { rank, ranks, root: collective.root(), neighbors: comm.neighbors(), first: share.start };
    let (sent, mut received) = contents(flow, &position);

    let in_send = |slot| Area::of("send buffer", Side::Send(rank), payload, send, slot);
    let in_receive = |slot| Area::of("receive buffer", Side::Receive(rank), payload, receive, slot);
    let mut regions = Regions::new(payload, collective.op(), ranks);
    for (slot, source) in sent.into_iter().enumerate() {
        match (flow, collective.is_in_place()) {
            (Flow::Broadcast, _) => {
                regions.keep(Area::of("buffer", Side::Send(rank), payload, receive, slot)?, source)
            }
            (Flow::Scatter, _) | (_, false) => regions.keep(in_send(slot)?, source),
            (Flow::Gather | Flow::Allgather, true) => regions.consume(in_receive(rank)?, source),
            (_, true) => regions.consume(in_receive(slot)?, source),
        }
    }
    if flow == Flow::Scatter && collective.is_in_place() {
        received.clear();
    }
    for (slot, source) in received.into_iter().enumerate() {
        let area = match flow.splits_result() {
            true => Area::plain("receive buffer", receive.part(0, share.len() * payload.element().size)?),
            false => in_receive(slot)?,
        };
        regions.receive(area, source);
    }
    regions.guard("send buffer", send);
    regions.guard("receive buffer", receive);
    Ok(regions)
}
