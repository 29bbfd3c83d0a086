//! The verdicts of several sides, as one table and as JUnit XML.

use super::checks::{tally, test_case};
use super::xml::{TestCase, suite};
use super::{INCOMPLETE, plain};
use crate::groups::grouped;
use crate::{CheckResult, CheckSides};

/// Unless `verbose`, a long list is cut down to the checks that fail on some side.
pub fn text(results: &CheckSides, verbose: bool) -> String {
    let sides = &results.sides;
    let line = |name: &str, cells: Vec<String>| {
        format!("{name:48}{}", String::from_iter(cells.iter().map(|cell| format!(" {cell:12}"))))
    };
    let mut lines = Vec::new();
    for (number, side) in (1..).zip(sides) {
        let label = side.side.as_deref().unwrap_or_default();
        let found = if side.checks.is_empty() { "not run".into() } else { tally(&side.checks) };
        lines.push(format!("side {number}  {label} ({}): {found}", side.library.name()));
    }
    lines.push(String::new());
    lines.push(line("check", (1..=sides.len()).map(|number| format!("side {number}")).collect()));

    let all =
        sides.iter().enumerate().flat_map(|(side, it)| it.checks.iter().map(move |check| (side, check)));
    let mut rows = grouped(all, |(_, check)| &check.name);
    let count = rows.len();
    if !verbose && count > super::checks::FEW {
        rows.retain(|row| row.iter().any(|(_, check)| check.verdict.is_failure()));
    }
    for row in &rows {
        let mut cells = vec!["not run".to_owned(); sides.len()];
        row.iter().for_each(|&(side, check)| cells[side] = cell(check));
        lines.push(line(&row[0].1.name, cells));
    }
    lines.extend(
        (rows.len() < count).then(|| format!("\n{} other checks fail on no side.", count - rows.len())),
    );
    let has_expected = rows.iter().flatten().any(|(_, check)| check.expected);
    lines.extend(has_expected.then(|| "A * marks a failure that --expect accepts.".into()));
    lines.extend((!results.complete).then(|| format!("This table is {INCOMPLETE}.")));
    let clean =
        |line: &String| line.split('\n').map(|part| plain(part.trim_end()) + "\n").collect::<String>();
    lines.iter().map(clean).collect()
}

fn cell(check: &CheckResult) -> String {
    format!("{}{}", check.verdict.name(), if check.expected { "*" } else { "" })
}

pub fn junit(results: &CheckSides) -> String {
    let cases = results.sides.iter().flat_map(|side| {
        let label = side.side.as_deref().unwrap_or_default();
        side.checks.iter().map(move |check| TestCase { class: label.into(), ..test_case(check) })
    });
    suite("mpimark check", cases, results.complete, "")
}
