//! The local model of a one-sided target. Origin and target each run it and reach the same state.

use super::operand::Terms;
use super::pattern::Pattern;
use super::value::{Value, magnitude_bits};
use crate::mpi::{Class, Op};
use crate::random::{key, mix};

/// What a one-sided call does to its target. A put applies `MPI_REPLACE`, and a get `MPI_NO_OP`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Apply,
    CompareAndSwap,
}

/// The buffers of one call, and what it must fetch.
pub struct Step {
    pub operand: Pattern,
    pub compare: Option<Pattern>,
    pub fetched: Pattern,
}

pub struct Model {
    /// The first term is the target's initial contents.
    terms: Terms,
    effect: Effect,
    calls: u64,
    initial: Pattern,
    target: Pattern,
}

impl Model {
    /// A target of `elements`, for at most `terms.count - 1` calls.
    pub fn new(terms: Terms, effect: Effect, elements: usize) -> Self {
        let computes = !matches!(terms.op, Op::Replace | Op::NoOp);
        let terms = if computes && terms.count > 2 { with_effect(terms) } else { terms };
        let target = match computes {
            true => Pattern::of(terms.element, elements, terms.key, |position| terms.operand(0, position)),
            false => Pattern::noise(terms.element, elements, terms.key, terms.key),
        };
        Self { terms, effect, calls: 0, initial: target.clone(), target }
    }

    /// What the target holds after the calls so far.
    pub fn target(&self) -> &Pattern {
        &self.target
    }

    /// Chooses the operands of the next call, and performs it. Compares match in even rounds.
    pub fn step(&mut self, round: u64) -> Step {
        self.calls += 1;
        let op = self.terms.op;
        let call = key(&[self.terms.key, self.calls]);
        let operand =
            self.target.map(|position, held| self.operand(position, held, mix(call, position as u64)));
        let operand = if op == Op::Replace { operand.with_fine_bits(call) } else { operand };

        let fetched = self.target.clone();
        let misses = self.effect == Effect::CompareAndSwap && round % 2 == 1;
        let compare = (self.effect == Effect::CompareAndSwap).then(|| match misses {
            // Off by one bit, anywhere in the value: a comparison that is too narrow would match.
            true => fetched
                .map(|_, held| held.apply(Op::Bxor, Value::Integer(1 << (call % self.compared_bits())))),
            false => fetched.clone(),
        });
        match op {
            _ if misses => {}
            Op::NoOp => {}
            Op::Replace => self.target = operand.clone(),
            _ => {
                self.target =
                    fetched.map(|position, held| held.apply(op, operand.value(position))).into_result_of(op)
            }
        }
        Step { operand, compare, fetched }
    }

    /// Where the operation leaves a choice, an operand that changes the target. The last one also leaves it
    /// unlike its initial contents, or a run of calls that all did nothing could pass.
    fn operand(&self, position: usize, held: Value, dice: u64) -> Value {
        let Terms { element, op, count, .. } = self.terms;
        let draw = |attempt| match (op, held) {
            // Accumulates arrive in order, so a sum can turn back before it overflows, and none adds zero.
            (Op::Sum, Value::Integer(held)) => {
                let stride = 1 + i128::from(mix(dice, attempt) >> (65 - magnitude_bits(element)));
                Value::Integer(if held > 0 { -stride } else { stride })
            }
            _ => Value::arbitrary(element, mix(dice, attempt)),
        };
        if !matches!((op, element.class), (Op::Replace | Op::NoOp, _) | (Op::Sum, Class::Signed)) {
            return self.terms.operand(self.calls, position);
        }
        let is_last = self.calls + 1 == count && self.effect == Effect::Apply && op != Op::NoOp;
        let avoided = if is_last { self.initial.value(position) } else { held };
        let mut draws =
            (0..64).map(draw).filter(|&operand| op == Op::NoOp || held.apply(op, operand) != avoided);
        draws.clone().find(|&operand| operand != held || op == Op::Sum).or(draws.next()).unwrap_or(held)
    }

    fn compared_bits(&self) -> u64 {
        let element = self.terms.element;
        if element.class == Class::Logical { 1 } else { 8 * element.size as u64 }
    }
}

/// Terms that leave the first element other than they found it. A run of calls on one short target has no
/// second draw, and an operation such as `MPI_LOR` could otherwise pass by doing nothing.
fn with_effect(terms: Terms) -> Terms {
    let mut draws = (0..64).map(|attempt| Terms { key: mix(terms.key, attempt), ..terms });
    let meaning = |value: Value| if terms.op.is_logical() { value.apply(Op::Lor, value) } else { value };
    draws.find(|terms| meaning(terms.result(terms.count, 0)) != meaning(terms.operand(0, 0))).unwrap_or(terms)
}

#[cfg(test)]
mod tests {
    use super::super::operand::tests::{allowed_pairs, fits};
    use super::*;
    use crate::mpi::Element;

    #[test]
    fn long_runs_of_accumulates_never_leave_the_type() {
        for (element, op) in allowed_pairs() {
            let mut model = Model::new(Terms { element, op, count: 401, key: 7 }, Effect::Apply, 2);
            for round in 0..400 {
                let step = model.step(round);
                let exact = step.fetched.value(1).apply(op, step.operand.value(1));
                assert!(fits(element, exact), "{element:?} {op:?} in round {round}");
                assert_eq!(model.target().value(1), exact);
            }
        }
    }

    #[test]
    fn no_run_of_calls_on_one_element_passes_by_doing_nothing() {
        for (element, op) in allowed_pairs().filter(|&(_, op)| op != Op::NoOp) {
            for key in 0..20 {
                let count = 3 + key * key;
                let mut model = Model::new(Terms { element, op, count, key }, Effect::Apply, 1);
                let changes = |round| model.step(round).fetched.value(0) != model.target().value(0);
                assert!((1..count).any(changes), "{element:?} {op:?} with key {key}");
            }
        }
    }

    #[test]
    fn every_signed_sum_and_every_replace_changes_the_target() {
        for (element, op) in [(Element::SIGNED_CHAR, Op::Sum), (Element::C_BOOL, Op::Replace)] {
            let mut model = Model::new(Terms { element, op, count: 6000, key: 8 }, Effect::Apply, 1);
            assert!((0..5000).all(|round| model.step(round).fetched.value(0) != model.target().value(0)));
        }
    }

    #[test]
    fn no_run_of_calls_ends_where_it_began() {
        for (element, op) in
            [(Element::SIGNED_CHAR, Op::Sum), (Element::C_BOOL, Op::Replace), (Element::CHAR, Op::Replace)]
        {
            for calls in 1..300 {
                let mut model =
                    Model::new(Terms { element, op, count: calls + 1, key: calls }, Effect::Apply, 1);
                let initial = model.target().value(0);
                (0..calls).for_each(|round| drop(model.step(round)));
                assert_ne!(model.target().value(0), initial, "{calls} calls of {op:?} on {element:?}");
            }
        }
    }

    #[test]
    fn a_swap_happens_exactly_when_the_compare_matches() {
        for element in [Element::C_BOOL, Element::SIGNED_CHAR, Element::UINT64_T] {
            let terms = Terms { element, op: Op::Replace, count: 101, key: 9 };
            let mut model = Model::new(terms, Effect::CompareAndSwap, 1);
            for round in 0..100 {
                let Step { operand, compare, fetched } = model.step(round);
                let matches = compare.unwrap().value(0) == fetched.value(0);
                assert_eq!(matches, round % 2 == 0);
                assert_ne!(operand.value(0), fetched.value(0));
                assert_eq!(model.target().value(0), if matches { operand } else { fetched }.value(0));
            }
        }
    }
}
