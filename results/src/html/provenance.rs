//! Where each file's contents come from.

use std::collections::BTreeSet;

use mpimark_probe::Report;

use super::Labelled;
use super::markup::{Markup, folded, html};
use super::plot::swatch;
use crate::{Basis, CheckResults, Row};
use crate::{Measured, Origin};

/// A longer value, such as the hosts of a large job, is folded away.
const LONGEST_OPEN: usize = 240;

pub fn section(
    runs: &[Labelled<Measured>],
    checks: &[Labelled<CheckResults>],
    reports: &[Labelled<Report>],
) -> Markup {
    let runs =
        runs.iter().enumerate().map(|(index, file)| card(swatch(index), &file.label, &of_run(file.contents)));
    let checks =
        checks.iter().map(|Labelled { label, contents: CheckResults { library, ranks, checks, .. } }| {
            let library = library_name(&library.vendor, &library.version, &library.claimed_standard);
            let facts = [
                ("Holds", format!("{} checks", checks.len())),
                ("Library", library),
                ("Ranks", count(*ranks)),
            ];
            card(html!(""), label, &facts)
        });
    let reports = reports.iter().map(|Labelled { label, contents: Report { library, symbols, .. } }| {
        let library = library_name(&library.vendor, &library.version, &library.claimed_standard);
        card(
            html!(""),
            label,
            &[("Holds", format!("{} probed symbols", symbols.len())), ("Library", library)],
        )
    });
    html!("<div class=cards>{}</div>", runs.chain(checks).chain(reports).collect::<Markup>())
}

/// Facts that the file does not give are empty, and left out.
fn card(swatch: Markup, label: &str, facts: &[(&str, String)]) -> Markup {
    let fact = |(name, value): &(&str, String)| {
        let shown = html!("{}", value);
        html!(
            "<dt>{}</dt><dd>{}</dd>",
            name,
            if value.len() > LONGEST_OPEN { folded("Show", shown) } else { shown }
        )
    };
    let facts: Markup = facts.iter().filter(|(_, value)| !value.is_empty()).map(fact).collect();
    html!("<article><h4>{}{}</h4><dl>{}</dl></article>\n", swatch, label, facts)
}

fn count(count: usize) -> String {
    if count == 0 { String::new() } else { count.to_string() }
}

fn library_name(vendor: &str, version: &str, standard: &str) -> String {
    let claim = if standard.is_empty() { String::new() } else { format!(", claims MPI {standard}") };
    format!("{vendor} {version}{claim}").trim().into()
}

fn of_run(Measured { results, origin }: &Measured) -> Vec<(&'static str, String)> {
    let (run, rows, library) = (&results.run, &results.results, &results.run.library);
    let kind = if *origin == Origin::OmbText { "OMB's means" } else { "medians" };
    let launches = rows.iter().map(|row| row.launches.len()).max().unwrap_or(0);
    let binding =
        run.binding.iter().enumerate().map(|(rank, at)| format!("{rank}: {} cpus {}", at.host, at.cpus));
    let tuning = run.environment.iter().map(|(name, value)| format!("{name}={value}"));
    vec![
        ("Holds", format!("{} rows of {kind}", rows.len())),
        ("Library", library_name(&library.vendor, &library.version, &library.claimed_standard)),
        (
            "Loaded",
            [Some(&library.loaded), library.loaded_file.as_ref()]
                .into_iter()
                .flatten()
                .cloned()
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        ("Date", run.date.clone()),
        ("Hosts", run.hosts.join(", ")),
        ("Ranks", count(run.ranks) + if run.heterogeneous { ", heterogeneous" } else { "" }),
        ("Binding", binding.collect::<Vec<_>>().join("\n")),
        ("Method", run.method.clone()),
        ("Launches", count(launches)),
        ("Intervals", bases(rows)),
        ("Tuning", tuning.collect::<Vec<_>>().join("\n")),
        ("Command", run.command.clone()),
        ("mpimark", run.mpimark.clone()),
    ]
}

fn bases(rows: &[Row]) -> String {
    let basis = |row: &Row| match row.ci95_basis? {
        Basis::Launches => Some("over launches"),
        Basis::Blocks => Some("over blocks of iterations, which say nothing of the next launch"),
    };
    let bases: Vec<&str> = rows.iter().filter_map(basis).collect::<BTreeSet<_>>().into_iter().collect();
    bases.join("; ")
}
