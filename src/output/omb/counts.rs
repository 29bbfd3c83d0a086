//! The file of `-P`, as OMB lays it out.

const WIDTH: usize = 18;
const RULE: usize = 63;

/// One size's table: each event's total over the timed iterations, with a column for each rank.
pub fn counts_table(size: usize, events: &[String], by_rank: &[Vec<f64>]) -> String {
    let ranks = String::from_iter((0..by_rank.len()).map(|rank| format!("{:>1$}:{rank}", "Rank", WIDTH - 2)));
    let line = |(index, event): (usize, &String)| {
        let counts = by_rank.iter().map(|totals| format!("{:>WIDTH$.0}", totals.get(index).unwrap_or(&0.0)));
        format!("{event:WIDTH$}{}\n", String::from_iter(counts))
    };
    let (lines, rule) = (String::from_iter(events.iter().enumerate().map(line)), "=".repeat(RULE));
    format!("Size: {size}\n>>{rule}>>\n{:WIDTH$}{ranks}\n{lines}##{rule}##\n\n", "PAPI Event Name")
}
