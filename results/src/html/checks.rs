//! The verdicts of the checks, failures first.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Labelled;
use super::markup::{column, folded, table};
use crate::faults::{Group, by_cause};
use crate::{CheckResult, CheckResults, Verdict};

type File<'a> = Labelled<'a, CheckResults>;
/// By name, an entry for each file.
type Matrix<'a, T> = BTreeMap<&'a str, Vec<Option<&'a T>>>;

pub fn section(files: &[File], lacks_checks: bool) -> Markup {
    let checks = matrix(files, |results| &results.checks, |check| &check.name);
    let (failing, others): (Matrix<_>, Matrix<_>) =
        checks.into_iter().partition(|(_, row)| row.iter().flatten().any(|check| check.verdict.is_failure()));
    let observations = matrix(files, |results| &results.observations, |observation| &observation.name);

    let groups = Vec::from_iter(files.iter().map(|file| by_cause(file.contents)));
    let mut causes: BTreeMap<&str, Vec<Vec<&Group>>> = BTreeMap::new();
    for (column, group) in groups.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |it| (at, it))) {
        causes.entry(&group.fault.cause).or_insert_with(|| vec![Vec::new(); files.len()])[column].push(group);
    }

    let first = html! {
        tr { th scope="row" { "All checks" } @for file in files { td { (totals(file.contents)) } } }
        "\n"
        @for (cause, row) in causes {
            tr {
                (heading(cause))
                @for groups in row {
                    td { @for group in &groups { (fault(group)) } @if groups.is_empty() { "not seen" } }
                }
            }
            "\n"
        }
    };
    let fold = |summary: String, rows: Markup| {
        folded(summary, if rows.0.is_empty() { rows } else { table("matrix", headings(files), rows) })
    };
    let remark = match () {
        () if !failing.is_empty() => {
            "Failures are grouped by their likely cause. Open one to see what it affects."
        }
        () if !lacks_checks => "No check failed.",
        () => "Not every check was run, so failures may be missing.",
    };
    let observed = rows(&observations, |observation| html! { (observation.detail) });
    html! {
        p { "Whether what links also works. " (remark) }
        (table("matrix", headings(files), first))
        (fold(format!("Checks that failed ({})", failing.len()), rows(&failing, verdict)))
        (fold(format!("Checks with no failure ({})", others.len()), rows(&others, verdict)))
        (fold(format!("Observations, where the standard leaves a choice ({})", observations.len()), observed))
    }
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
    let heading = |file: &File| column(&file.label, &file.contents.library.name());
    [html! { "Check" }].into_iter().chain(files.iter().map(heading))
}

fn heading(name: &str) -> Markup {
    html! { th scope="row" { @for part in name.split_inclusive('/') { (part) wbr; } } }
}

fn fault(group: &Group) -> Markup {
    let Group { fault, checks } = group;
    let expected = if group.is_expected() { ", expected" } else { "" };
    let more = html! {
        small { (fault.detail) }
        @for note in &fault.notes { small { (note) } }
        small { "It affects " (Vec::from_iter(checks.iter().map(|check| &*check.name)).join(", ")) "." }
        @for text in checks[0].command.iter().chain(&fault.reproducer) { code { (text) } }
    };
    folded(badge(fault.verdict, &format!("{} in {}{expected}", fault.verdict.name(), checks.len())), more)
}

fn rows<T>(matrix: &Matrix<T>, show: fn(&T) -> Markup) -> Markup {
    html! {
        @for (name, entries) in matrix {
            tr {
                (heading(name))
                @for entry in entries {
                    td { @if let Some(entry) = entry { (show(entry)) } @else { "not run" } }
                }
            }
            "\n"
        }
    }
}

fn badge(verdict: Verdict, text: &str) -> Markup {
    let class = match verdict {
        Verdict::Works => "good",
        Verdict::Absent => "none",
        _ => "bad",
    };
    html! { span class=(class) { (text) } " " }
}

fn totals(results: &CheckResults) -> Markup {
    let mut counts = BTreeMap::new();
    for CheckResult { verdict, .. } in &results.checks {
        *counts.entry((!verdict.is_failure(), *verdict)).or_insert(0) += 1;
    }
    html! { @for ((_, verdict), count) in counts { (badge(verdict, &format!("{count} {}", verdict.name()))) } }
}

fn verdict(check: &CheckResult) -> Markup {
    let badge = badge(
        check.verdict,
        &format!("{}{}", check.verdict.name(), if check.expected { ", expected" } else { "" }),
    );
    let more = html! {
        @if !check.detail.is_empty() { small { (check.detail) } }
        @if let Some(command) = &check.command { code { (command) } }
    };
    if more.0.is_empty() { badge } else { folded(badge, more) }
}
