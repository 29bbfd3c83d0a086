//! The table of types and operations that ends a validated sweep.

use crate::benchmarks::{Case, CaseValidation, Plan};

/// Nothing unless several pairs were asked for.
pub fn table(plan: &Plan, validated: &[CaseValidation]) -> Option<String> {
    let cases = &plan.cases;
    if validated.is_empty() || cases.types.len() * cases.ops.len() == 1 {
        return None;
    }
    let outcome = |case: Case| match validated.iter().find(|entry| entry.case == case) {
        Some(entry) if entry.passed() => "passed",
        Some(_) => "FAILED",
        None if cases.allowed.contains(&case) => "not run",
        None => "n/a",
    };
    let width = cases.types.iter().map(|element| element.name.len()).max().unwrap_or(0);
    let line = |first: &str, cells: Vec<&str>| {
        cells.iter().fold(format!("# {first:width$}"), |line, cell| format!("{line} {cell:>7}")) + "\n"
    };

    let headings = cases.ops.iter().map(|op| op.map_or("data", |op| op.name().trim_start_matches("MPI_")));
    let mut text = format!("\n{}", line("", headings.collect()));
    for &element in &cases.types {
        text += &line(element.name, cases.ops.iter().map(|&op| outcome(Case { element, op })).collect());
    }
    let passed = validated.iter().filter(|entry| entry.passed()).count();
    let (failed, not_applicable) =
        (validated.len() - passed, cases.types.len() * cases.ops.len() - cases.allowed.len());
    Some(text + &format!("# {passed} passed, {failed} failed, {not_applicable} not applicable\n"))
}
