//! The verdicts of the checks, failures first.

use std::collections::BTreeMap;

use super::markup::{Markup, folded, html, table};
use super::{Labelled, column};
use crate::{CheckResult, CheckResults, Verdict};

type File<'a> = Labelled<'a, CheckResults>;
/// By name, an entry for each file.
type Matrix<'a, T> = BTreeMap<&'a str, Vec<Option<&'a T>>>;

pub fn section(files: &[File]) -> Markup {
    let checks = matrix(files, |results| &results.checks, |check| &check.name);
    let (failing, others): (Matrix<_>, Matrix<_>) =
        checks.into_iter().partition(|(_, row)| row.iter().flatten().any(|check| check.verdict.is_failure()));
    let observations = matrix(files, |results| &results.observations, |observation| &observation.name);

    let totals: Markup = files.iter().map(|file| html!("<td>{}</td>", totals(file.contents))).collect();
    let first = html!("<tr><th scope=row>All checks</th>{}</tr>\n{}", totals, rows(&failing, verdict));
    let fold = |summary: String, rows: Markup| {
        folded(summary, if rows.is_empty() { rows } else { table("matrix", headings(files), rows) })
    };
    html!(
        "<p>Whether what links also works. {}</p>\n{}{}{}",
        if failing.is_empty() {
            "No check failed."
        } else {
            "Open a failure to see its cause and how to repeat it."
        },
        table("matrix", headings(files), first),
        fold(format!("Checks with no failure ({})", others.len()), rows(&others, verdict)),
        fold(
            format!("Observations, where the standard leaves a choice ({})", observations.len()),
            rows(&observations, |observation| html!("{}", observation.detail))
        )
    )
}

fn matrix<'a, T>(
    files: &[File<'a>],
    list: fn(&CheckResults) -> &Vec<T>,
    name: fn(&T) -> &String,
) -> Matrix<'a, T> {
    let mut matrix = Matrix::new();
    for (column, file) in files.iter().enumerate() {
        for entry in list(file.contents) {
            matrix.entry(name(entry)).or_insert_with(|| vec![None; files.len()])[column] = Some(entry);
        }
    }
    matrix
}

fn headings(files: &[File]) -> impl Iterator<Item = Markup> {
    let heading =
        |file: &File| column(&file.label, &file.contents.library.vendor, &file.contents.library.version);
    [html!("Check")].into_iter().chain(files.iter().map(heading))
}

fn rows<T>(matrix: &Matrix<T>, show: fn(&T) -> Markup) -> Markup {
    let cell = |entry: &Option<&T>| html!("<td>{}</td>", entry.map_or(html!("not run"), show));
    let row = |(name, entries): (&&str, &Vec<_>)| {
        let name: Markup = name.split_inclusive('/').map(|part| html!("{}<wbr>", part)).collect();
        html!("<tr><th scope=row>{}</th>{}</tr>\n", name, entries.iter().map(cell).collect::<Markup>())
    };
    matrix.iter().map(row).collect()
}

fn badge(verdict: Verdict, text: &str) -> Markup {
    let class = match verdict {
        Verdict::Works => "good",
        Verdict::Absent => "none",
        _ => "bad",
    };
    html!("<span class={}>{}</span> ", class, text)
}

fn totals(results: &CheckResults) -> Markup {
    let mut counts = BTreeMap::new();
    for CheckResult { verdict, .. } in &results.checks {
        *counts.entry((!verdict.is_failure(), *verdict)).or_insert(0) += 1;
    }
    counts
        .into_iter()
        .map(|((_, verdict), count)| badge(verdict, &format!("{count} {}", verdict.name())))
        .collect()
}

fn verdict(check: &CheckResult) -> Markup {
    let badge = badge(
        check.verdict,
        &format!("{}{}", check.verdict.name(), if check.expected { ", expected" } else { "" }),
    );
    let detail = (!check.detail.is_empty()).then(|| html!("<small>{}</small>", check.detail));
    let command = check.command.as_ref().map(|command| html!("<code>{}</code>", command));
    let more: Markup = detail.into_iter().chain(command).collect();
    if more.is_empty() { badge } else { folded(badge, more) }
}
