//! Where each rank's bytes lie in a file.

use std::ops::Range;

use crate::benchmarks::settings::Files;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Among the ranks that share the file.
    pub rank: usize,
    pub ranks: usize,
    /// The bytes of a block, if the ranks' blocks alternate.
    pub block: Option<usize>,
}

impl Layout {
    pub fn new(files: &Files, rank: usize, ranks: usize) -> Self {
        let (rank, ranks) = if files.one_per_rank { (0, 1) } else { (rank, ranks) };
        Self { rank, ranks, block: files.interleaved }
    }

    /// The part of the file's length that is due to each rank, if each has `bytes`.
    pub fn share(self, bytes: usize) -> usize {
        bytes.next_multiple_of(self.block.unwrap_or(1))
    }

    /// Where this rank's bytes begin in its own view of the file.
    pub fn offset(self, bytes: usize) -> usize {
        if self.block.is_some() { 0 } else { self.rank * bytes }
    }

    /// Each stretch of this rank's bytes, with its place in the file.
    pub fn pieces(self, bytes: usize) -> impl Iterator<Item = (u64, Range<usize>)> + Clone {
        let block = self.block.unwrap_or(bytes).max(1);
        (0..bytes).step_by(block).map(move |start| {
            ((start * self.ranks + self.rank * block) as u64, start..bytes.min(start + block))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::for_all;

    #[test]
    fn the_ranks_bytes_lie_apart_and_within_their_shares() {
        for_all(300, (1..6usize, 0..100usize, proptest::option::of(1..40usize)), |(ranks, bytes, block)| {
            let layout = |rank| Layout { rank, ranks, block };
            let places = |(at, piece): (u64, Range<usize>)| at..at + piece.len() as u64;
            let mut all =
                Vec::from_iter((0..ranks).flat_map(|rank| layout(rank).pieces(bytes)).flat_map(places));
            all.sort_unstable();
            all.dedup();
            assert_eq!(all.len(), ranks * bytes);
            assert!(all.iter().all(|&place| place < (ranks * layout(0).share(bytes)) as u64));
        });
    }
}
