//! Generates the calls by name with which generated cases run.

use std::collections::BTreeSet;

/// A match arm for each procedure that gives an error code, from bindgen's text. `bound` has the name in C and
/// the name in that text.
pub fn definition(items: &str, bound: &BTreeSet<(&str, &str)>) -> String {
    let arm = |&(name, item): &(&str, &str)| {
        let (parameters, result) = signature(items, item)?.rsplit_once("->")?;
        let is_plain = result.trim().ends_with("c_int") && !parameters.contains("...");
        let arity = parameters.matches(" : ").count();
        let words = Vec::from_iter((0..arity).map(|index| format!("w{index}")));
        let arguments = Vec::from_iter(words.iter().map(|word| format!("from_word({word})"))).join(", ");
        let words = words.join(", ");
        is_plain.then(|| format!("{name:?} => |words| match *words {{ [{words}] => Some(unsafe {{ ffi::{name}({arguments}) }}), _ => None }},\n"))
    };
    // The tool interface has types of its own, and no generated case calls it.
    let arms: String = bound.iter().filter(|(name, _)| !name.starts_with("MPI_T_")).filter_map(arm).collect();
    format!("match name {{\n{arms}_ => return None,\n}}")
}

/// What follows a procedure's opening parenthesis in bindgen's text.
pub fn signature<'a>(items: &'a str, item: &str) -> Option<&'a str> {
    Some(items.split_once(&format!("fn {item} ("))?.1.split_once("; }")?.0)
}
