//! Where a message's elements lie in its buffer.

use std::ops::Range;

/// The layout of a derived datatype, counted in elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Contiguous,
    /// As many whole strides as the message holds, each with one block at its start.
    Vector {
        stride: usize,
        block: usize,
    },
    /// The same blocks at every message size. They do not overlap, and none is empty.
    Indexed(Vec<Range<usize>>),
}

impl Shape {
    /// The elements that are transmitted from a message of `elements`.
    pub fn transmitted(&self, elements: usize) -> usize {
        match self {
            Self::Contiguous => elements,
            Self::Vector { stride, block } => elements / stride * block,
            Self::Indexed(blocks) => blocks.iter().map(Range::len).sum(),
        }
    }

    /// From the first transmitted element to the last: MPI's bounds of the type.
    pub fn bounds(&self, elements: usize) -> Range<usize> {
        match self {
            Self::Contiguous => 0..elements,
            Self::Vector { stride, block } => {
                0..(elements / stride).checked_sub(1).map_or(0, |n| n * stride + block)
            }
            Self::Indexed(blocks) => {
                let starts = blocks.iter().map(|block| block.start);
                starts.min().unwrap_or(0)..blocks.iter().map(|block| block.end).max().unwrap_or(0)
            }
        }
    }

    /// The transmitted stretches within `window`, which lies inside the bounds.
    pub fn stretches(&self, window: Range<usize>) -> Vec<Range<usize>> {
        let clip = |block: Range<usize>| block.start.max(window.start)..block.end.min(window.end);
        let clipped: Vec<_> = match *self {
            Self::Contiguous => vec![window.clone()],
            Self::Vector { stride, block } => (window.start / stride..window.end.div_ceil(stride))
                .map(|index| clip(index * stride..index * stride + block))
                .collect(),
            Self::Indexed(ref blocks) => blocks.iter().cloned().map(clip).collect(),
        };
        clipped.into_iter().filter(|stretch| !stretch.is_empty()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Dice;

    #[test]
    fn stretches_cover_the_transmitted_elements_however_the_bounds_are_cut() {
        let mut dice = Dice(1);
        for _ in 0..2000 {
            let stride = 1 + dice.below(9);
            let shape = match dice.below(3) {
                0 => Shape::Contiguous,
                1 => Shape::Vector { stride, block: 1 + dice.below(stride) },
                _ => Shape::Indexed(vec![20..21 + dice.below(9), stride..10 + dice.below(10)]),
            };
            let elements = dice.below(100);
            let bounds = shape.bounds(elements);
            let cut = bounds.start + dice.below(bounds.len() + 1);
            let stretches = [shape.stretches(bounds.start..cut), shape.stretches(cut..bounds.end)].concat();
            let covered: usize = stretches.iter().map(Range::len).sum();
            assert_eq!(covered, shape.transmitted(elements), "{shape:?} of {elements}");
            assert_eq!(stretches.iter().map(|stretch| stretch.end).max().unwrap_or(0), bounds.end);
        }
    }
}
