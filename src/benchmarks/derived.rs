//! The shape of the derived datatype that `-D` asks for.

use std::ffi::c_int;
use std::path::Path;

use super::pair_file::{self, Pair};
use super::settings::{Derived, limits};
use crate::error::Result;
use crate::mpi::Shape;

pub fn shape(derived: &Derived) -> Result<Shape> {
    match *derived {
        Derived::Contiguous => Ok(Shape::Contiguous),
        Derived::Vector { stride, block } => Ok(Shape::Vector { stride, block }),
        Derived::Indexed(ref path) => indexed(path),
    }
}

fn indexed(path: &Path) -> Result<Shape> {
    let mut pairs = pair_file::read(path, ["DISPLACEMENT", "BLOCKLENGTH"])?;
    pairs.retain(|pair| pair.values[1] > 0);
    if let Some(extra) = pairs.get(limits::INDEX_BLOCKS) {
        return Err(pair_file::error_at(
            path,
            extra.line,
            format!("more than {} blocks", limits::INDEX_BLOCKS),
        ));
    }
    let mut in_order: Vec<&Pair> = pairs.iter().collect();
    in_order.sort_by_key(|pair| pair.values);
    let mut end = 0;
    for &Pair { line, values: [start, length] } in in_order {
        if start < end {
            return Err(pair_file::error_at(
                path,
                line,
                "this block overlaps another, which no receive allows",
            ));
        }
        end = start.saturating_add(length);
        if end > c_int::MAX as usize {
            return Err(pair_file::error_at(
                path,
                line,
                format!("this block ends past element {}", c_int::MAX),
            ));
        }
    }
    Ok(Shape::Indexed(
        pairs.iter().map(|&Pair { values: [start, length], .. }| start..start + length).collect(),
    ))
}
