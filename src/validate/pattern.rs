//! The contents of a message of any length, held as one short tile.
//!
//! The message is that tile over and over, each copy rotated by its own amount. So operations are modelled
//! on the tile alone, filling and comparing are plain copies, and no stretch of the message repeats in step.

use std::convert::Infallible;

use super::value::Value;
use crate::mpi::{Class, Element, Op};
use crate::random::mix;

/// Elements in a tile. A prime, so that it lines up with no page, packet or partition.
const TILE: usize = 1021;

#[derive(Clone)]
pub struct Pattern {
    element: &'static Element,
    tile: Vec<u8>,
    /// Decides the rotations. Patterns that an operation combines share it.
    arrangement: u64,
    /// The element of the message at which this pattern starts.
    first: usize,
    /// It is the result of a logical operation, for which any true value will do.
    pub(super) is_truth: bool,
}

impl Pattern {
    /// A message of `elements` whose tile has `value(position)` at each position.
    pub fn of(
        element: &'static Element,
        elements: usize,
        arrangement: u64,
        value: impl Fn(usize) -> Value,
    ) -> Self {
        let mut tile = vec![0; elements.min(TILE) * element.size];
        for (position, bytes) in tile.chunks_exact_mut(element.size).enumerate() {
            value(position).store(element, bytes);
        }
        Self { element, tile, arrangement, first: 0, is_truth: false }
    }

    /// Arbitrary values that depend on `key`.
    pub fn noise(element: &'static Element, elements: usize, arrangement: u64, key: u64) -> Self {
        if let Class::Logical | Class::Real | Class::Complex = element.class {
            return Self::of(element, elements, arrangement, |at| {
                Value::arbitrary(element, mix(key, at as u64))
            })
            .with_fine_bits(key);
        }
        // Any bytes are an integer, so eight can be made at a time.
        let len = elements.min(TILE) * element.size;
        let words: Vec<[u8; 8]> =
            (0..len.div_ceil(8) as u64).map(|word| mix(key, word).to_le_bytes()).collect();
        let mut tile = words.into_flattened();
        tile.truncate(len);
        Self { element, tile, arrangement, first: 0, is_truth: false }
    }

    /// Fills the lowest byte of each long double, which a value that came from an f64 leaves zero.
    pub(super) fn with_fine_bits(mut self, key: u64) -> Self {
        let size = self.element.part_size();
        let lowest = if cfg!(target_endian = "little") { 0 } else { size - 1 };
        for (index, part) in (0..).zip(self.tile.chunks_exact_mut(size)).filter(|_| size > size_of::<f64>()) {
            part[lowest] = mix(key, index) as u8 | 1;
        }
        self
    }

    pub fn element(&self) -> &'static Element {
        self.element
    }

    pub(super) fn into_result_of(self, op: Op) -> Self {
        Self { is_truth: op.is_logical(), ..self }
    }

    pub fn starting_at(self, first: usize) -> Self {
        Self { first, ..self }
    }

    /// Differs from `self` in every bit, so that a buffer filled with it cannot pass by accident.
    pub fn poison(&self) -> Self {
        Self { tile: self.tile.iter().map(|byte| !byte).collect(), ..*self }
    }

    pub(super) fn value(&self, position: usize) -> Value {
        Value::load(self.element, &self.tile[position * self.element.size..][..self.element.size])
    }

    /// The same message with each value replaced by `change(position, value)`.
    pub(super) fn map(&self, change: impl Fn(usize, Value) -> Value) -> Self {
        let positions = self.tile.len() / self.element.size;
        Self::of(self.element, positions, self.arrangement, |position| change(position, self.value(position)))
    }

    /// Gives `visit` the `len` bytes from element `from` on, as stretches of the tile with their offsets.
    #[inline]
    pub fn each_run<E>(
        &self,
        from: usize,
        len: usize,
        mut visit: impl FnMut(usize, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (size, start) = (self.element.size, self.first + from);
        let period = self.tile.len() / size;
        let Some(mut copy) = start.checked_div(period) else { return Ok(()) };
        let (mut offset, mut skip) = (0, start % period * size);
        while offset < len {
            let (back, front) =
                self.tile.split_at(mix(self.arrangement, copy as u64) as usize % period * size);
            for part in [front, back] {
                let skipped = skip.min(part.len());
                let run = &part[skipped..part.len().min(skipped + len - offset)];
                visit(offset, run)?;
                (offset, skip) = (offset + run.len(), skip - skipped);
            }
            copy += 1;
        }
        Ok(())
    }

    /// Writes the elements from index `from` on.
    pub fn render(&self, from: usize, out: &mut [u8]) {
        let Ok(()) = self.each_run::<Infallible>(from, out.len(), |offset, run| {
            out[offset..][..run.len()].copy_from_slice(run);
            Ok(())
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::any;
    use proptest::sample::{Index, select};

    use std::collections::HashSet;

    use super::*;
    use crate::random::for_all;

    #[test]
    fn any_part_renders_as_it_does_within_the_whole() {
        let inputs = (select(Element::ALL), 1..=4000usize, any::<([u64; 2], [Index; 2])>());
        for_all(200, inputs, |(element, elements, ([arrangement, key], [start, len]))| {
            let pattern = Pattern::noise(element, elements, arrangement, key);
            let mut whole = vec![0; elements * element.size];
            pattern.render(0, &mut whole);

            let start = start.index(elements);
            let mut part = vec![0; len.index(elements - start + 1) * element.size];
            pattern.starting_at(start / 2).render(start - start / 2, &mut part);
            assert_eq!(part, whole[start * element.size..][..part.len()]);
        });
    }

    #[test]
    fn no_two_pages_of_a_long_message_are_alike() {
        let mut message = vec![0; 4 << 20];
        Pattern::noise(Element::CHAR, message.len(), 1, 2).render(0, &mut message);
        assert_eq!(message.chunks(4096).collect::<HashSet<_>>().len(), 1024);
    }
}
