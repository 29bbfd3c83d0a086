//! An experiment as text: a table for each series, then who wins where.

use std::collections::BTreeSet;

use super::{bytes, counted, figure, plain};
use crate::experiment::{Contest, Experiment, Outcome, THRESHOLD};
use crate::groups::grouped;
use crate::{Row, Status};

/// A side's heading, since labels can be long.
fn column(side: usize) -> String {
    format!("side {}", side + 1)
}

pub fn text(experiment: &Experiment) -> String {
    let Experiment { sides, contests } = experiment;
    let legend = sides.iter().enumerate().map(|(side, label)| {
        let library =
            contests.iter().find_map(|contest| contest.rows[side]).map(|row| &row.key.setup.library);
        format!("# {}  {label}{}", column(side), library.map(|name| format!(" ({name})")).unwrap_or_default())
    });
    let mut lines = Vec::from_iter(legend);
    let rows = contests.iter().flat_map(|contest| contest.rows.iter().flatten());
    let counts = BTreeSet::from_iter(rows.map(|row| row.launches.len()).filter(|&count| count > 0));
    let most = counted(counts.last().copied().unwrap_or(0), "turn");
    let turns = if counts.len() > 1 { format!("up to {most}") } else { most };
    let percent = THRESHOLD * 100.0;
    lines.push(format!("# medians of {turns}; a winner is shown to be over {percent}% faster"));

    let aligned = |cells: Vec<String>| String::from_iter(cells.iter().map(|cell| format!(" {cell:>10}")));
    for series in series(experiment) {
        let headings = ["size".into()].into_iter().chain((0..sides.len()).map(column));
        lines.push(String::new());
        lines.push(format!("# {} ({})", title(series[0]), series[0].key.unit.name()));
        lines.push(format!("#{}", &aligned(headings.collect())[1..]));
        for contest in series {
            let size = contest.key.size.unwrap_or(0).to_string();
            let cells = [size].into_iter().chain(contest.rows.iter().map(|&row| value(row)));
            lines.push(format!("{}  {}", aligned(cells.collect()), remark(&contest.outcome)));
        }
    }
    lines.push(String::new());
    lines.extend(summary(experiment).iter().map(|line| format!("# {line}")));
    lines.iter().map(|line| plain(line.trim_end()) + "\n").collect()
}

pub(crate) fn series<'e, 'a>(experiment: &'e Experiment<'a>) -> Vec<Vec<&'e Contest<'a>>> {
    let mut series = grouped(&experiment.contests, |it| (it.key.without_size(), it.ranks, it.nodes));
    series.iter_mut().for_each(|contests| contests.sort_by_key(|contest| contest.key.size));
    series
}

pub(crate) fn title(Contest { key, ranks, nodes, .. }: &Contest) -> String {
    match (ranks, nodes) {
        (0, _) => key.series(),
        (_, ..2) => format!("{}, {}", key.series(), counted(*ranks, "rank")),
        _ => format!("{}, {ranks} ranks on {nodes} nodes", key.series()),
    }
}

fn value(row: Option<&Row>) -> String {
    match row.map(|row| (row.status, row.typical())) {
        Some((_, Some(value))) => figure(value),
        Some((Status::Failed, _)) => "failed".into(),
        _ => "-".into(),
    }
}

/// The outcome without its figures.
fn verdict(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Won { winner, .. } => format!("{winner} wins"),
        Outcome::Lost { losers } => format!("no winner; slower than the first side: {}", losers.join(", ")),
        Outcome::NothingShown => "no difference shown".into(),
        Outcome::Untested => "a side has no value, or too few common turns to tell".into(),
    }
}

pub(crate) fn remark(outcome: &Outcome) -> String {
    let Outcome::Won { over, factor, interval: [low, high], .. } = outcome else { return verdict(outcome) };
    format!("{}: {factor:.2} times as fast as {over} ({low:.2} to {high:.2})", verdict(outcome))
}

/// `4K`, or `4K to 1M`.
pub fn size_range(first: u64, last: u64) -> String {
    if first == last { bytes(first) } else { format!("{} to {}", bytes(first), bytes(last)) }
}

/// A line for each stretch of sizes with one winner, the largest gain first, and a count of the other rows.
pub(crate) fn summary(experiment: &Experiment) -> Vec<String> {
    let factor = |contest: &&Contest| match contest.outcome {
        Outcome::Won { factor, .. } => Some(factor),
        _ => None,
    };
    let mut wins = Vec::new();
    for series in series(experiment) {
        for stretch in series.chunk_by(|a, b| verdict(&a.outcome) == verdict(&b.outcome)) {
            let factors = crate::stats::sorted(&Vec::from_iter(stretch.iter().filter_map(factor)));
            let Some((least, most)) = factors.first().zip(factors.last()) else { continue };
            let gain = if stretch.len() == 1 { String::new() } else { format!("{least:.2} to ") };
            let [first, last] = [stretch[0], stretch[stretch.len() - 1]].map(|it| it.key.size.unwrap_or(0));
            let (verdict, title, sizes) =
                (verdict(&stretch[0].outcome), title(stretch[0]), size_range(first, last));
            wins.push((*most, format!("{verdict} {title} at {sizes} bytes: {gain}{most:.2} times as fast")));
        }
    }
    wins.sort_by(|a, b| b.0.total_cmp(&a.0));
    let others = experiment.contests.iter().filter(|contest| factor(contest).is_none());
    let count = |alike: Vec<&Contest>| {
        format!("{} of {} rows: {}", alike.len(), experiment.contests.len(), verdict(&alike[0].outcome))
    };
    let others = grouped(others, |contest| verdict(&contest.outcome)).into_iter().map(count);
    wins.into_iter().map(|(_, line)| line).chain(others).collect()
}
