//! The report: one page that needs no network and no script.

mod axis;
mod checks;
mod contradictions;
mod differences;
mod features;
mod figure;
mod heat_map;
mod links;
mod markup;
mod performance;
mod plot;
mod provenance;
mod scaling;
mod standings;
mod summary;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use mpimark_probe::Report;

use crate::experiment::Experiment;
use crate::links::LinkResults;
use crate::write::{INCOMPLETE, first_few, printable};
use crate::{CheckResults, Measured, Stored};

/// What a file holds, and the name that the page calls it by.
struct Labelled<'a, T> {
    label: String,
    contents: &'a T,
}

/// The files of each kind.
#[derive(Default)]
struct Files<'a> {
    features: Vec<Labelled<'a, Report>>,
    checks: Vec<Labelled<'a, CheckResults>>,
    links: Vec<Labelled<'a, LinkResults>>,
    runs: Vec<Labelled<'a, Measured>>,
    /// The names of those, of any kind, whose run did not end.
    incomplete: Vec<String>,
    /// One of those holds checks. Its finished sides cannot say so themselves.
    lacks_checks: bool,
}

impl<'a> Files<'a> {
    fn sorted(stored: &'a [(PathBuf, Stored)]) -> Self {
        let mut files = Self::default();
        for (mut label, (_, stored)) in names(stored).into_iter().zip(stored) {
            if !stored.is_complete() {
                files.incomplete.push(label.clone());
                files.lacks_checks |= matches!(stored, Stored::Checks(_) | Stored::CheckSides(_));
                label += " (incomplete)";
            }
            match stored {
                Stored::Features(contents) => files.features.push(Labelled { label, contents }),
                Stored::Checks(contents) => files.checks.push(Labelled { label, contents }),
                Stored::CheckSides(contents) => {
                    files.checks.extend(contents.sides.iter().map(|contents| Labelled {
                        label: format!("{label}: {}", contents.side.as_deref().unwrap_or_default()),
                        contents,
                    }))
                }
                Stored::Links(contents) => files.links.push(Labelled { label, contents }),
                Stored::Measured(contents) => files.runs.push(Labelled { label, contents }),
            }
        }
        files
    }

    /// Each broken limit in words, with the name of its file.
    fn breaches(&self) -> impl Iterator<Item = (&str, String)> {
        let of_links = self.links.iter().map(|file| (&*file.label, &file.contents.breaches));
        let of_runs = self.runs.iter().map(|file| (&*file.label, &file.contents.results.breaches));
        of_links
            .chain(of_runs)
            .flat_map(|(label, all)| all.iter().map(move |breach| (label, breach.to_string())))
    }
}

/// `findings` are the first lines of the summary.
pub fn render(stored: &[(PathBuf, Stored)], findings: &[String]) -> String {
    let files = Files::sorted(stored);
    let Files { features, checks, links, runs, .. } = &files;
    let breaches =
        html! { @for (label, breach) in files.breaches() { li { (breach) " " small { (label) } } "\n" } };
    let experiments = Vec::from_iter(runs.iter().map(|file| Experiment::of(&file.contents.results.results)));
    let labelled = |(file, experiment): (&Labelled<_>, _)| {
        Option::as_ref(experiment).map(|contents| Labelled { label: file.label.clone(), contents })
    };
    let experiments = Vec::from_iter(runs.iter().zip(&experiments).filter_map(labelled));
    let contradictions = contradictions::lines(runs);
    let sections = [
        Some(("summary", "Summary", summary::section(&files, findings, &experiments, &contradictions))),
        (!links.is_empty()).then(|| ("links", "Links", links::section(links))),
        (!breaches.0.is_empty()).then(|| ("limits", "Broken limits", html! { ul.gaps { (breaches) } })),
        (!features.is_empty()).then(|| ("features", "Features", features::section(features))),
        (!checks.is_empty()).then(|| ("checks", "Checks", checks::section(checks, files.lacks_checks))),
        (!experiments.is_empty()).then(|| ("experiments", "Experiments", standings::section(&experiments))),
        (!contradictions.is_empty())
            .then(|| ("contradictions", "Contradictions", contradictions::section(&contradictions))),
        (!runs.is_empty()).then(|| ("performance", "Performance", performance::section(runs))),
        Some(("files", "Files", provenance::section(&files))),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { "mpimark report" }
                style { "\n" (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { "mpimark report" }
                    nav {
                        @for (id, heading, _) in sections.iter().flatten() { a href={ "#" (id) } { (heading) } }
                    }
                }
                main {
                    (alerts(&files.incomplete))
                    @for (id, heading, contents) in sections.iter().flatten() {
                        "\n" section id=(id) { h2 { (heading) } "\n" (contents) }
                    }
                }
                footer { "Written by mpimark " (env!("CARGO_PKG_VERSION")) }
            }
        }
        "\n"
    };
    printable(&page.0)
}

/// Many incomplete files share one alert, which leaves room for the summary.
fn alerts(incomplete: &[String]) -> Markup {
    html! {
        @if incomplete.len() > 2 {
            p.alert role="alert" { "Each of " b { (first_few(incomplete, 6)) } " is " (INCOMPLETE) "." }
        } @else {
            @for name in incomplete { p.alert role="alert" { b { (name) } " is " (INCOMPLETE) "." } }
        }
    }
}

/// Each file's name, or its whole path if another file has that name.
fn names(files: &[(PathBuf, Stored)]) -> Vec<String> {
    let mut uses = HashMap::new();
    files.iter().for_each(|(path, _)| *uses.entry(path.file_name()).or_insert(0) += 1);
    let name = |(path, _): &(PathBuf, Stored)| {
        let name = path.file_name().filter(|_| uses[&path.file_name()] == 1);
        name.map_or(path.as_path(), Path::new).display().to_string()
    };
    files.iter().map(name).collect()
}
