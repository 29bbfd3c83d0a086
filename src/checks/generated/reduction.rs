//! The pool of operations, with operands whose result is exact in any order that the operation allows.

use super::basic::{BASICS, Basic, Group};
use super::case::Case;
use super::data::{Values, layout};
use super::datatype::{self, Datatype};
use super::program::{Arg, CType};
use crate::mpi::Op;
use crate::random::key;
use crate::validate::{Terms, Value};

/// Operands repeat after this many units. A prime, so that no library cuts data at its multiples.
const PERIOD: usize = 7;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Predefined(Op),
    /// `MPI_MINLOC` or `MPI_MAXLOC`, by the operation on the value.
    Location(Op),
    /// A function of `operations.c`.
    Add,
    Compose,
}

fn named() -> Vec<(&'static str, Operation)> {
    let others = [
        ("MPI_MINLOC", Operation::Location(Op::Min)),
        ("MPI_MAXLOC", Operation::Location(Op::Max)),
        ("commutative, of the user's", Operation::Add),
        ("non-commutative, of the user's", Operation::Compose),
    ];
    Op::ALL.iter().map(|&op| (op.name(), Operation::Predefined(op))).chain(others).collect()
}

pub struct Reduction {
    pub handle: Arg,
    pub basic: &'static Basic,
    operation: Operation,
}

impl Reduction {
    /// For a collective, with the datatype to pass. Only the user's operations take derived ones.
    pub fn draw(case: &mut Case) -> (Self, Datatype) {
        let mut reduction =
            Self::among(case, |it| !matches!(it, Operation::Predefined(Op::Replace | Op::NoOp)));
        let (function, commutes) = match reduction.operation {
            Operation::Add => ("add", true),
            Operation::Compose => ("compose", false),
            _ => {
                let datatype = Datatype::predefined(reduction.basic);
                return (reduction, datatype);
            }
        };
        let (datatype, op) = (datatype::draw(case, "type", &vec![reduction.basic]), CType::Op.var("op"));
        case.on_all(c!(set_operand_layout(layout(&datatype, false))));
        case.on_all(c!(MPI_Op_create(function, commutes, op.address())));
        case.once_started(c!(MPI_Op_free(op.address())));
        reduction.handle = op.into();
        (reduction, datatype)
    }

    /// For a one-sided call, which takes `MPI_NO_OP` only if it fetches.
    pub fn draw_atomic(case: &mut Case, fetches: bool) -> Self {
        Self::among(case, |operation| match operation {
            Operation::Predefined(Op::NoOp) => fetches,
            Operation::Add | Operation::Compose => false,
            _ => true,
        })
    }

    fn among(case: &mut Case, is_allowed: impl Fn(Operation) -> bool) -> Self {
        let options = Vec::from_iter(named().into_iter().filter(|option| is_allowed(option.1)));
        let &(name, operation) = case.draw.pick("operation", 85, &options, |option| option.0);
        let basic = match operation {
            Operation::Predefined(op) => datatype::draw_basic(case, |basic| basic.allows(op)),
            Operation::Location(_) => datatype::draw_basic(case, |basic| basic.group == Group::Pair),
            Operation::Add | Operation::Compose => &BASICS[0],
        };
        Self { handle: name.into(), basic, operation }
    }

    /// Whether the result is the same in any order of the terms.
    pub fn commutes(&self) -> bool {
        !matches!(self.operation, Operation::Predefined(Op::Replace | Op::NoOp) | Operation::Compose)
    }

    /// The operands of `count` terms, which differ for each `key`.
    pub fn terms(&self, count: usize, key: usize) -> Operands<'_> {
        Operands { reduction: self, count: count as u64, key: key as u64 }
    }
}

pub struct Operands<'a> {
    reduction: &'a Reduction,
    count: u64,
    key: u64,
}

impl Operands<'_> {
    pub fn of(&self, term: usize) -> Values {
        Values::Cycle((0..PERIOD).flat_map(|position| self.unit(term..term + 1, position)).collect())
    }

    /// The reduction of the first `terms` terms.
    pub fn result(&self, terms: usize) -> Values {
        let cycle = (0..PERIOD).flat_map(|position| self.unit(0..terms, position)).collect();
        match self.reduction.operation {
            Operation::Predefined(op) if op.is_logical() => Values::Truths(cycle),
            _ => Values::Cycle(cycle),
        }
    }

    /// The numbers of one unit of the reduction of these terms.
    fn unit(&self, terms: std::ops::Range<usize>, position: usize) -> Vec<i64> {
        let Reduction { basic, operation, .. } = *self.reduction;
        let dice = |term: usize| key(&[self.key, term as u64, position as u64]);
        let (scalars, last) = (basic.scalars(), terms.end - 1);
        let sixteenths = if scalars[0].1.is_real() { 16 } else { 1 };
        // Few values, so that there are ties, which the lowest index wins.
        let pair = |term| ((dice(term) % 3) as i64 - 1, (dice(term) >> 8) as i64 % 100);
        let from_pair = |(value, index): (i64, i64)| vec![value * sixteenths, index];
        let word = |term| dice(term) as u32 | 1 << 16;
        let from_word = |word: Option<u32>| vec![i64::from(word.unwrap_or(0) as i32)];
        match operation {
            Operation::Add => from_word(terms.map(word).reduce(u32::wrapping_add)),
            Operation::Compose => from_word(terms.map(word).reduce(compose)),
            Operation::Location(Op::Min) => from_pair(terms.map(pair).min().unwrap_or_default()),
            Operation::Location(_) => {
                from_pair(terms.map(pair).min_by_key(|&(value, index)| (-value, index)).unwrap_or_default())
            }
            Operation::Predefined(op) if basic.group == Group::Pair => {
                from_pair(pair(if op == Op::Replace { last } else { terms.start }))
            }
            Operation::Predefined(op) => {
                let model = Terms { element: basic.element, op, count: self.count, key: self.key };
                let operands = terms.map(|term| model.operand(term as u64, position));
                match operands.reduce(|so_far, operand| so_far.apply(op, operand)) {
                    Some(Value::Integer(number)) => vec![number as i64],
                    Some(Value::Float { re, im }) => {
                        [re, im].map(|it| (16.0 * it) as i64)[..scalars.len()].into()
                    }
                    None => Vec::new(),
                }
            }
        }
    }
}

/// As `composition` in `operations.c`.
fn compose(left: u32, right: u32) -> u32 {
    ((left >> 16) * (right >> 16)) << 16 | left.wrapping_mul(right >> 16).wrapping_add(right) & 0xffff
}
