//! Who sends how much to whom in a collective. Plain data, with no MPI in it.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Nothing,
    Broadcast,
    Gather,
    Scatter,
    Allgather,
    Alltoall,
    NeighborAllgather,
    NeighborAlltoall,
    Reduce,
    Allreduce,
    Scan,
    Exscan,
    ReduceScatter,
    ReduceScatterBlock,
}

/// How many peers a rank has on each side, and whether it can be the root.
#[derive(Clone, Copy)]
pub struct Peers {
    pub sources: usize,
    pub destinations: usize,
    pub root: bool,
}

impl Flow {
    pub fn has_root(self) -> bool {
        matches!(self, Self::Broadcast | Self::Gather | Self::Scatter | Self::Reduce)
    }

    pub fn reduces(self) -> bool {
        self.splits_result() || matches!(self, Self::Reduce | Self::Allreduce | Self::Scan | Self::Exscan)
    }

    pub fn splits_result(self) -> bool {
        matches!(self, Self::ReduceScatter | Self::ReduceScatterBlock)
    }

    pub fn among_neighbors(self) -> bool {
        matches!(self, Self::NeighborAllgather | Self::NeighborAlltoall)
    }

    pub fn works_in_place(self) -> bool {
        !self.among_neighbors() && !matches!(self, Self::Nothing | Self::Broadcast)
    }

    /// Whether a message size counts the bytes for each peer, and not the whole buffer.
    pub fn per_peer(self) -> bool {
        !self.reduces() && !matches!(self, Self::Nothing | Self::Broadcast)
    }

    /// The payloads in a rank's send buffer and in its receive buffer.
    pub fn payloads(self, Peers { sources, destinations, root }: Peers) -> (usize, usize) {
        let at_root = |payloads| if root { payloads } else { 0 };
        match self {
            Self::Nothing => (0, 0),
            Self::Broadcast => (0, 1),
            Self::Gather => (1, at_root(sources)),
            Self::Scatter => (at_root(destinations), 1),
            Self::Allgather | Self::NeighborAllgather => (1, sources),
            Self::Alltoall | Self::NeighborAlltoall => (destinations, sources),
            Self::Reduce => (1, at_root(1)),
            Self::Allreduce | Self::Scan | Self::Exscan | Self::ReduceScatter | Self::ReduceScatterBlock => {
                (1, 1)
            }
        }
    }

    /// The elements of a reduction's result that `rank` receives.
    pub fn share(self, elements: usize, rank: usize, ranks: usize) -> Range<usize> {
        let (each, spare) = match self {
            Self::ReduceScatter => (elements / ranks, elements % ranks),
            Self::ReduceScatterBlock => (elements / ranks, 0),
            _ => return 0..elements,
        };
        let start = |rank: usize| rank * each + rank.min(spare);
        start(rank)..start(rank + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::for_all;

    #[test]
    fn shares_tile_the_input_and_the_first_ranks_take_the_rest() {
        for_all(1000, (0..50usize, 1..10usize), |(elements, ranks)| {
            let shares = |flow: Flow| (0..ranks).map(move |rank| flow.share(elements, rank, ranks));
            assert!(shares(Flow::ReduceScatter).flatten().eq(0..elements));
            assert!(shares(Flow::ReduceScatter).map(|share| share.len()).rev().is_sorted());
            assert!(shares(Flow::ReduceScatterBlock).flatten().eq(0..elements / ranks * ranks));
        });
    }
}
