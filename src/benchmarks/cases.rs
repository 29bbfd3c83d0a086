//! The pairs of datatype and operation that a run covers: those asked for that the standard allows.

use crate::error::{Error, Result};
use crate::mpi::{Element, Op};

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

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

impl Cases {
    /// `by_name` is false where the user asked for `all`. `objection` says why the call forbids a pair.
    pub fn new(
        types: impl IntoIterator<Item = &'static Element>,
        ops: impl IntoIterator<Item = Option<Op>>,
        by_name: bool,
        objection: impl Fn(Case) -> Option<String>,
    ) -> Result<Self> {
        let (types, ops) = (distinct(types), distinct(ops));
        let (mut allowed, mut objections) = (Vec::new(), Vec::new());
        for case in types.iter().flat_map(|&element| ops.iter().map(move |&op| Case { element, op })) {
            match objection(case).or_else(|| case.objection()) {
                None => allowed.push(case),
                Some(objection) if !objections.contains(&objection) => objections.push(objection),
                Some(_) => {}
            }
        }
        if allowed.is_empty() {
            return Err(Error::usage(objections.join("; ")));
        }
        Ok(Self { types, ops, allowed, refusals: if by_name { objections } else { Vec::new() } })
    }
}

impl Case {
    /// The whole elements in a message of `size` bytes.
    pub fn elements(self, size: usize) -> usize {
        size / self.element.size
    }

    /// Why the standard forbids this pair in any call.
    fn objection(self) -> Option<String> {
        let op = self.op.filter(|op| !op.allows(self.element))?;
        Some(format!("the MPI standard does not define {} on {}", op.name(), self.element.name))
    }
}
