//! Where a message's elements lie in its buffer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The layout of a derived datatype, counted in elements.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::random::for_all;

    #[test]
    fn stretches_cover_the_transmitted_elements_however_the_bounds_are_cut() {
        let shapes = prop_oneof![
            Just(Shape::Contiguous),
            (1..10usize, 0..9usize)
                .prop_map(|(stride, block)| Shape::Vector { stride, block: 1 + block % stride }),
            (21..30usize, 1..10usize, 10..20usize).prop_map(|(a, b, c)| Shape::Indexed(vec![20..a, b..c])),
        ];
        for_all(2000, (shapes, 0..100usize, any::<Index>()), |(shape, elements, cut)| {
            let bounds = shape.bounds(elements);
            let cut = bounds.start + cut.index(bounds.len() + 1);
            let stretches = [shape.stretches(bounds.start..cut), shape.stretches(cut..bounds.end)].concat();
            let covered: usize = stretches.iter().map(Range::len).sum();
            assert_eq!(covered, shape.transmitted(elements), "{shape:?} of {elements}");
            assert_eq!(stretches.iter().map(|stretch| stretch.end).max().unwrap_or(0), bounds.end);
        });
    }
}
