//! Operands whose reduction is exact and free of overflow, in any order and for any number of them.
//!
//! A type has room for only so many terms: at each position a run of them carries weight and the others
//! are the operation's identity. The run starts elsewhere at each position, so every term counts somewhere.
//!
//! The first few of the run are drawn freely. The rest, the crowd, are made so that any stretch of them reduces
//! in one step: each is the difference of two neighbours in a random sequence, or all are alike where the
//! operation ignores repeats. So the result of a million terms costs no more than that of ten.

use std::ops::Range;

use super::value::{Value, magnitude_bits};
use crate::mpi::{Class, Element, Op};
use crate::random::mix;

/// The terms of one reduction: ranks in a collective, or successive accumulates at a target.
#[derive(Clone, Copy)]
pub struct Terms {
    pub element: &'static Element,
    pub op: Op,
    pub count: u64,
    pub key: u64,
}

/// The terms at each position that are drawn freely.
const FREE: u64 = 4;

impl Terms {
    pub fn operand(&self, term: u64, position: usize) -> Value {
        let lot = mix(self.key, position as u64);
        match (term + lot % self.count) % self.count {
            place @ ..FREE => self.draw(mix(lot, term), place),
            place => self.crowd(lot, place..place + 1),
        }
    }

    /// The reduction of the first `terms` terms, of which there is at least one.
    pub fn result(&self, terms: u64, position: usize) -> Value {
        let (lot, count) = (mix(self.key, position as u64), self.count);
        // The places of those terms in the run: from `start` on, and round its end.
        let start = lot % count;
        let stretches = match terms == count {
            true => [0..count, 0..0],
            false => [start..count.min(start + terms), 0..(start + terms).saturating_sub(count)],
        };
        let parts = stretches.into_iter().flat_map(|Range { start: first, end }| {
            let free = (first..end.min(FREE))
                .map(move |place| self.draw(mix(lot, (place + count - start) % count), place));
            free.chain((first.max(FREE) < end).then(|| self.crowd(lot, first.max(FREE)..end)))
        });
        parts.reduce(|so_far, part| so_far.apply(self.op, part)).unwrap_or(Value::Integer(0))
    }

    /// The reduction of the terms at these places of the run, which all lie in the crowd.
    fn crowd(&self, lot: u64, places: Range<u64>) -> Value {
        let weightless = |index| self.draw(mix(!lot, index), u64::MAX);
        match self.op {
            Op::Sum => self.crowd_sum(lot, places),
            Op::Prod | Op::Lxor | Op::Bxor => weightless(places.start).apply(self.op, weightless(places.end)),
            _ if places.end - places.start == 1 => weightless(0),
            _ => weightless(0).apply(self.op, weightless(0)),
        }
    }

    /// Each term that carries weight is an odd drift plus an even difference, and so is never zero.
    fn crowd_sum(&self, lot: u64, places: Range<u64>) -> Value {
        let room = self.largest() / 2;
        let [start, end] = [places.start, places.end].map(|place| place.min(room));
        let quarter = (self.largest() / room.min(self.count) - 1) / 4;
        let part = |key: u64| {
            let level = |index| 2 * i128::from(mix(key, index) % (quarter + 1));
            let drift = match self.element.class {
                Class::Signed | Class::Real | Class::Complex => {
                    (1 + level(0)) * if key & 1 == 0 { 1 } else { -1 }
                }
                _ => 1 + 2 * i128::from(quarter),
            };
            drift * i128::from(end - start) + level(end) - level(start)
        };
        let real = |key| part(key) as i64 as f64 * 0.25;
        match self.element.class {
            Class::Real => Value::Float { re: real(!lot), im: 0.0 },
            Class::Complex => Value::Float { re: real(!lot), im: real(mix(!lot, 1)) },
            _ => Value::Integer(part(!lot)),
        }
    }

    /// The bits of a magnitude. Two spare ones keep a float small enough for a fraction added to it to show.
    fn bits(&self) -> u32 {
        magnitude_bits(self.element).saturating_sub(if self.is_float() { 2 } else { 0 })
    }

    fn largest(&self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// A term for this place in the run.
    fn draw(&self, dice: u64, place: u64) -> Value {
        let (Self { element, op, count, .. }, bits) = (*self, self.bits());
        // How many terms carry weight here, if this is one of them.
        let among = |room: u64| (place < room).then_some(room.min(count));
        let arbitrary = Value::arbitrary(element, dice);
        let truth = |holds: bool| match arbitrary {
            _ if !holds => Value::Integer(0),
            Value::Integer(0) => Value::Integer(1),
            nonzero => nonzero,
        };

        match op {
            Op::Sum => {
                let largest = self.largest();
                match among(largest / 2) {
                    Some(sharers) => self.number(dice, 0.25, |dice| 1 + dice % (largest / sharers)),
                    None => self.number(dice, 1.0, |_| 0),
                }
            }
            Op::Prod => match among(FREE) {
                // A complex factor's modulus is up to half a bit larger than its parts.
                Some(sharers) => {
                    let bits = (bits - 1) / sharers as u32 - u32::from(element.class == Class::Complex);
                    self.number(dice, 0.5, |dice| 2 + dice % ((1 << bits) - 1))
                }
                None if self.is_float() => {
                    Value::Float { re: if dice & 1 == 0 { 1.0 } else { -1.0 }, im: 0.0 }
                }
                None => self.number(dice, 1.0, |_| 1),
            },
            Op::Land => truth(among(2).is_none() || dice & 3 != 0),
            Op::Lor => truth(among(2).is_some() && dice & 3 == 0),
            Op::Lxor => truth(dice & 1 == 0),
            Op::Band if among(2).is_none() => {
                Value::Integer(if element.class == Class::Signed { -1 } else { (1 << bits) - 1 })
            }
            Op::Bor if among(2).is_none() => Value::Integer(0),
            _ => arbitrary,
        }
    }

    fn is_float(&self) -> bool {
        matches!(self.element.class, Class::Real | Class::Complex)
    }

    /// A number of the given magnitude, with either sign where the type has one. Floats count in `unit`s.
    fn number(&self, dice: u64, unit: f64, magnitude: impl Fn(u64) -> u64) -> Value {
        let signed = |dice: u64| i128::from(magnitude(dice)) * if mix(dice, 0) & 1 == 0 { 1 } else { -1 };
        let real = |dice: u64| signed(dice) as i64 as f64 * unit;
        match self.element.class {
            Class::Signed => Value::Integer(signed(dice)),
            Class::Real => Value::Float { re: real(dice), im: 0.0 },
            Class::Complex => Value::Float { re: real(dice), im: real(mix(dice, 1)) },
            _ => Value::Integer(magnitude(dice).into()),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::any;

    use super::*;
    use crate::random::{for_all, key};

    pub fn fits(element: &Element, value: Value) -> bool {
        let mut bytes = vec![0; element.size];
        value.store(element, &mut bytes);
        Value::load(element, &bytes) == value
    }

    pub fn allowed_pairs() -> impl Iterator<Item = (&'static Element, Op)> {
        let pairs = Element::ALL.iter().flat_map(|&element| Op::ALL.iter().map(move |&op| (element, op)));
        pairs.filter(|(element, op)| op.allows(element))
    }

    #[test]
    fn every_order_of_reduction_stays_in_the_type_and_gives_one_result() {
        for (element, op) in allowed_pairs().filter(|(_, op)| ![Op::Replace, Op::NoOp].contains(op)) {
            for (count, cases) in [(2, 3), (3, 1), (4, 1), (5, 1), (64, 1), (300, 1)] {
                for_all(cases, any::<[u64; 2]>(), |[seed, order]| {
                    let terms = Terms { element, op, count, key: key(&[seed, op as u64, count]) };
                    let mut values: Vec<Value> = (0..count).map(|term| terms.operand(term, 7)).collect();
                    while values.len() > 1 {
                        let a = values.swap_remove(mix(order, values.len() as u64) as usize % values.len());
                        let b = values.swap_remove(mix(order, values.len() as u64) as usize % values.len());
                        values.push(a.apply(op, b));
                        assert!(
                            [a, b, a.apply(op, b)].iter().all(|&value| fits(element, value)),
                            "{element:?} {op:?}"
                        );
                    }
                    assert_eq!(values[0], terms.result(count, 7), "{element:?} {op:?} of {count}");
                });
            }
        }
    }

    #[test]
    fn every_prefix_reduces_to_its_result() {
        for (element, op) in allowed_pairs().filter(|(_, op)| ![Op::Replace, Op::NoOp].contains(op)) {
            for_all(6, (1..150u64, any::<u64>()), |(count, key)| {
                let terms = Terms { element, op, count, key };
                let mut so_far = terms.operand(0, 3);
                for term in 1..=count {
                    assert_eq!(so_far, terms.result(term, 3), "{element:?} {op:?}: {term} of {count}");
                    so_far = so_far.apply(op, terms.operand(term % count, 3));
                }
            });
        }
    }

    /// Term by term, this would never end.
    #[test]
    fn the_result_of_a_trillion_terms_comes_at_once_and_holds_the_last() {
        let count = 1 << 40;
        for (element, op) in allowed_pairs().filter(|(_, op)| ![Op::Replace, Op::NoOp].contains(op)) {
            let terms = Terms { element, op, count, key: 1 };
            let whole = terms.result(count, 0);
            assert_eq!(terms.result(count - 1, 0).apply(op, terms.operand(count - 1, 0)), whole);
            assert!(fits(element, whole), "{element:?} {op:?}");
        }
    }

    #[test]
    fn each_of_many_ranks_counts_in_a_sum_of_one_int() {
        let terms = Terms { element: Element::INT, op: Op::Sum, count: 10_000, key: 2 };
        assert!((0..terms.count).all(|term| terms.operand(term, 0) != Value::Integer(0)));
    }

    #[test]
    fn leaving_out_any_term_changes_the_result_somewhere() {
        for (element, op) in allowed_pairs().filter(|(_, op)| ![Op::Replace, Op::NoOp].contains(op)) {
            let terms = Terms { element, op, count: 5, key: 5 };
            for absent in 0..5 {
                let without = |position| {
                    let rest =
                        (0..5).filter(|&term| term != absent).map(|term| terms.operand(term, position));
                    rest.reduce(|a, b| a.apply(op, b))
                };
                let shows = (0..100).any(|position| without(position) != Some(terms.result(5, position)));
                assert!(shows, "{element:?} {op:?} without term {absent}");
            }
        }
    }
}
