//! The pairs of datatype and operation that a run covers: those asked for that the standard allows.

use super::family::Family;
use super::one_sided::Call;
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::mpi::{Class, Element, Op};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    pub element: &'static Element,
    pub op: Option<Op>,
}

pub struct Cases {
    pub types: Vec<&'static Element>,
    /// A single `None` for a call that takes no operation.
    pub ops: Vec<Option<Op>>,
    pub allowed: Vec<Case>,
    /// Why pairs that were asked for by name are left out.
    pub refusals: Vec<String>,
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>, default: T) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    if kept.is_empty() { vec![default] } else { kept }
}

impl Cases {
    pub fn new(family: Family, settings: &Settings) -> Result<Self> {
        let call = family.one_sided().map(|one_sided| one_sided.call);
        // MPI_CHAR is text, on which the standard defines no arithmetic.
        let computes = family.takes_op() || call == Some(Call::CompareAndSwap);
        let numeric =
            |element| if computes && element == Element::CHAR { Element::SIGNED_CHAR } else { element };

        let asked = settings.types.items.iter().filter(|_| family.moves_data());
        let types = distinct(asked.map(|&element| numeric(element)), numeric(family.default_type()));
        let ops = match family.takes_op() {
            true => distinct(settings.ops.items.iter().copied().map(Some), Some(Op::Sum)),
            false => vec![None],
        };

        let (mut allowed, mut objections) = (Vec::new(), Vec::new());
        for case in types.iter().flat_map(|&element| ops.iter().map(move |&op| Case { element, op })) {
            match case.objection(call) {
                None => allowed.push(case),
                Some(objection) if !objections.contains(&objection) => objections.push(objection),
                Some(_) => {}
            }
        }
        if allowed.is_empty() {
            return Err(Error::usage(objections.join("; ")));
        }
        let by_name = settings.types.by_name && settings.ops.by_name;
        Ok(Self { types, ops, allowed, refusals: if by_name { objections } else { Vec::new() } })
    }
}

impl Case {
    /// The whole elements in a message of `size` bytes.
    pub fn elements(self, size: usize) -> usize {
        size / self.element.size
    }

    /// Why the standard forbids this pair in a one-sided call, or without one in a reduction.
    fn objection(self, call: Option<Call>) -> Option<String> {
        let Element { name, class, .. } = *self.element;
        match (self.op, call) {
            (Some(op @ (Op::Replace | Op::NoOp)), None) => {
                Some(format!("{} is for one-sided calls, not for reductions", op.name()))
            }
            (Some(Op::NoOp), Some(Call::Accumulate)) => {
                Some("MPI_NO_OP is only for calls that fetch: try get_acc_latency or fop_latency".into())
            }
            (Some(op), _) if !op.allows(self.element) => {
                Some(format!("the MPI standard does not define {} on {name}", op.name()))
            }
            (_, Some(Call::CompareAndSwap)) if matches!(class, Class::Real | Class::Complex) => {
                Some(format!("MPI_Compare_and_swap takes integer and logical types only, not {name}"))
            }
            _ => None,
        }
    }
}
