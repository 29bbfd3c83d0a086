//! Operands whose reduction is exact and free of overflow, in any order and for any number of them.
//!
//! A type has room for only so many terms: at each position a run of them carries weight and the others
//! are the operation's identity. The run starts elsewhere at each position, so every term counts somewhere.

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

impl Terms {
    pub fn operand(&self, term: u64, position: usize) -> Value {
        let Self { element, op, count, key } = *self;
        let lot = mix(key, position as u64);
        let dice = mix(lot, term);
        // How many terms carry weight here, if this is one of them.
        let among = |room: u64| ((term + lot % count) % count < room).then_some(room.min(count));
        // Two spare bits keep the results small enough for a fraction added to them to show.
        let bits = magnitude_bits(element).saturating_sub(if self.is_float() { 2 } else { 0 });
        let arbitrary = Value::arbitrary(element, dice);
        let truth = |holds: bool| match arbitrary {
            _ if !holds => Value::Integer(0),
            Value::Integer(0) => Value::Integer(1),
            nonzero => nonzero,
        };

        match op {
            Op::Sum => {
                let largest = u64::MAX >> (64 - bits);
                match among(largest / 2) {
                    Some(sharers) => self.number(dice, 0.25, |dice| 1 + dice % (largest / sharers)),
                    None => self.number(dice, 1.0, |_| 0),
                }
            }
            Op::Prod => match among(4) {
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

    /// The reduction of the first `terms` terms, of which there is at least one.
    pub fn result(&self, terms: u64, position: usize) -> Value {
        let rest = (1..terms).map(|term| self.operand(term, position));
        rest.fold(self.operand(0, position), |so_far, operand| so_far.apply(self.op, operand))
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
