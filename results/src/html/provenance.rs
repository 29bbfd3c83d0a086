//! Where each file's contents come from.

use std::collections::BTreeSet;

use maud::{Markup, html};
use mpimark_probe::Report;

use super::Files;
use super::markup::folded;
use super::plot::swatch;
use crate::groups::grouped;
use crate::links::LinkResults;
use crate::write::counted;
use crate::{Basis, CheckResults, Library, Measured, Row, Run, Setup};

/// A longer value, such as the hosts of a large job, is folded away.
const LONGEST_OPEN: usize = 240;

pub fn section(Files { features, checks, links, runs, .. }: &Files) -> Markup {
    html! {
        div.cards {
            @for (index, file) in runs.iter().enumerate() {
                (card(swatch(index), &file.label, &of_run(file.contents)))
            }
            @for file in links { (card(html! {}, &file.label, &of_links(file.contents))) }
            @for file in checks { (card(html! {}, &file.label, &of_checks(file.contents))) }
            @for file in features { (card(html! {}, &file.label, &of_features(file.contents))) }
        }
    }
}

type Facts = Vec<(&'static str, String)>;

/// Facts that the file does not give are empty, and left out.
fn card(swatch: Markup, label: &str, facts: &Facts) -> Markup {
    html! {
        article {
            h4 { (swatch) (label) }
            dl {
                @for (name, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
                    dt { (name) }
                    @let shown = html! { (value) };
                    dd { @if value.len() > LONGEST_OPEN { (folded("Show", shown)) } @else { (shown) } }
                }
            }
        }
        "\n"
    }
}

fn count(count: usize) -> String {
    if count == 0 { String::new() } else { count.to_string() }
}

fn with_claim(name: &str, standard: &str) -> String {
    if standard.is_empty() { name.into() } else { format!("{name}, claims MPI {standard}") }
}

fn of_features(Report { library, symbols, .. }: &Report) -> Facts {
    let name = format!("{} {}", library.vendor, library.version);
    vec![
        ("Holds", format!("{} probed symbols", symbols.len())),
        ("Library", with_claim(&name, &library.claimed_standard)),
    ]
}

/// The claim comes from the header, and so says nothing of a library that was loaded in its place.
fn of_library(library: &Library) -> Facts {
    let built = with_claim(&library.built_against(), &library.claimed_standard);
    let loaded = [Some(&library.loaded), library.loaded_file.as_ref()].into_iter().flatten().cloned();
    let loaded = ("Loaded", Vec::from_iter(loaded).join("\n"));
    match library.replaced() {
        Some(_) => vec![("Library", library.name()), ("Built against", built), loaded],
        None => vec![("Library", built), loaded],
    }
}

fn of_checks(CheckResults { library, ranks, checks, hosts, job_id, .. }: &CheckResults) -> Facts {
    let job = vec![
        ("Job", job_id.clone().unwrap_or_default()),
        ("Hosts", hosts.join(", ")),
        ("Ranks", count(*ranks)),
    ];
    [vec![("Holds", format!("{} checks", checks.len()))], of_library(library), job].concat()
}

fn of_job(run: &Run) -> Facts {
    let binding =
        run.binding.iter().enumerate().map(|(rank, at)| format!("{rank}: {} cpus {}", at.host, at.cpus));
    vec![
        ("Date", run.date.clone()),
        ("Job", run.job_id.clone().unwrap_or_default()),
        ("Hosts", run.hosts.join(", ")),
        ("Ranks", count(run.ranks) + if run.heterogeneous { ", heterogeneous" } else { "" }),
        ("Binding", Vec::from_iter(binding).join("\n")),
        ("Tuning", Vec::from_iter(variables(&run.setup())).join("\n")),
        ("Odd hosts", Vec::from_iter(run.differences.iter().map(ToString::to_string)).join("\n")),
    ]
}

fn of_links(LinkResults { run, matrix, tolerance, .. }: &LinkResults) -> Facts {
    let facts = vec![
        ("Method", run.method.clone()),
        ("Tolerance", format!("{}%", (tolerance * 1e4).round() / 100.0)),
        ("Command", run.command.clone()),
        ("mpimark", run.mpimark.clone()),
    ];
    let holds = vec![("Holds", counted(matrix.links().count(), "link"))];
    [holds, of_library(&run.library), of_job(run), facts].concat()
}

fn of_run(Measured { results, origin }: &Measured) -> Facts {
    let (run, rows) = (&results.run, &results.results);
    let kind = origin.tool().map_or("medians".into(), |tool| format!("{tool}'s means"));
    let launches = rows.iter().map(|row| row.launches.len()).max().unwrap_or(0);
    let own = run.setup();
    let others =
        grouped(rows.iter().map(|row| &row.key.setup), |&setup| setup).into_iter().map(|uses| &**uses[0]);
    let others = others.filter(|&setup| *setup != own).map(describe);
    let facts = vec![
        (
            if own == Setup::default() { "Set-ups" } else { "Other set-ups" },
            Vec::from_iter(others).join("\n"),
        ),
        ("Method", run.method.clone()),
        ("Launches", count(launches)),
        ("Intervals", bases(rows)),
        ("Command", run.command.clone()),
        ("mpimark", run.mpimark.clone()),
    ];
    [vec![("Holds", format!("{} rows of {kind}", rows.len()))], of_library(&run.library), of_job(run), facts]
        .concat()
}

fn variables(setup: &Setup) -> impl Iterator<Item = String> {
    setup.environment.iter().map(|(name, value)| format!("{name}={value}"))
}

fn describe(setup: &Setup) -> String {
    let ranks = (setup.ranks > 0).then(|| format!("{} ranks", setup.ranks));
    let hosts = Vec::from_iter(setup.hosts.keys().cloned()).join(", ");
    let hosts = (!hosts.is_empty()).then(|| format!("on {hosts}"));
    Vec::from_iter(ranks.into_iter().chain(hosts).chain(variables(setup))).join(" ")
}

fn bases(rows: &[Row]) -> String {
    let basis = |row: &Row| match row.ci95_basis? {
        Basis::Launches => Some("over launches"),
        Basis::Blocks => Some("over blocks of iterations, which say nothing of the next launch"),
    };
    let bases: Vec<&str> = rows.iter().filter_map(basis).collect::<BTreeSet<_>>().into_iter().collect();
    bases.join("; ")
}
