//! The two tables of `osu_mbw_mr -V`: a line for each size and a column for each window.

use crate::benchmarks::Plan;
use mpimark_results::Row;

pub fn heading(plan: &Plan) -> String {
    plan.windows().iter().fold(format!("{:<7}", "#"), |line, window| format!("{line}  {window:>10}")) + "\n"
}

fn line(rows: &[Row], value: fn(&Row) -> Option<f64>) -> String {
    let size = rows.first().and_then(|row| row.key.size).unwrap_or(0);
    rows.iter().filter_map(value).fold(format!("{size:<7}"), |line, value| format!("{line}  {value:>10.2}"))
        + "\n"
}

/// The line of the last size, once all its windows are measured.
pub fn bandwidth_line(plan: &Plan, section: &[Row]) -> String {
    let windows = plan.windows().len();
    let complete = section.chunks(windows).next_back().filter(|rows| rows.len() == windows);
    complete.map(|rows| line(rows, |row| row.mean)).unwrap_or_default()
}

pub fn rate_table(plan: &Plan, section: &[Row]) -> String {
    let lines =
        section.chunks_exact(plan.windows().len()).map(|rows| line(rows, |row| row.messages_per_second));
    format!("\n# Message Rate Profile\n{}{}", heading(plan), lines.collect::<String>())
}
