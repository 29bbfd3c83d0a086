//! The table of types and operations that ends a validated sweep.

use crate::benchmarks::{Case, CaseVerdict, Plan};

/// Nothing unless several pairs were asked for.
pub fn table(plan: &Plan, verdicts: &[CaseVerdict]) -> Option<String> {
    let cases = &plan.cases;
    if verdicts.is_empty() || cases.types.len() * cases.ops.len() == 1 {
        return None;
    }
    let outcome = |case: Case| match verdicts.iter().find(|verdict| verdict.case == case) {
        Some(verdict) if verdict.passed() => "passed",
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
    let passed = verdicts.iter().filter(|verdict| verdict.passed()).count();
    let (failed, not_applicable) =
        (verdicts.len() - passed, cases.types.len() * cases.ops.len() - cases.allowed.len());
    Some(text + &format!("# {passed} passed, {failed} failed, {not_applicable} not applicable\n"))
}
