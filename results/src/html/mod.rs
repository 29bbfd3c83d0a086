//! The report: one page that needs no network and no script.

mod axis;
mod checks;
mod features;
mod figure;
mod markup;
mod performance;
mod plot;
mod provenance;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use maud::{DOCTYPE, PreEscaped, html};

use crate::Stored;
use crate::write::{INCOMPLETE, printable};

/// What a file holds, and the name that the page calls it by.
struct Labelled<'a, T> {
    label: String,
    contents: &'a T,
}

pub fn render(files: &[(PathBuf, Stored)]) -> String {
    let (mut reports, mut checks, mut runs, mut incomplete) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (mut label, (_, stored)) in names(files).into_iter().zip(files) {
        if !stored.is_complete() {
            incomplete.push(label.clone());
            label += " (incomplete)";
        }
        match stored {
            Stored::Features(contents) => reports.push(Labelled { label, contents }),
            Stored::Checks(contents) => checks.push(Labelled { label, contents }),
            Stored::Links(_) => {}
            Stored::Measured(measured) => runs.push(Labelled { label, contents: &**measured }),
        }
    }
    let sections = [
        (!reports.is_empty()).then(|| ("features", "Features", features::section(&reports))),
        (!checks.is_empty()).then(|| ("checks", "Checks", checks::section(&checks))),
        (!runs.is_empty()).then(|| ("performance", "Performance", performance::section(&runs))),
        Some(("files", "Files", provenance::section(&runs, &checks, &reports))),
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
                    @for name in &incomplete { p.alert role="alert" { b { (name) } " is " (INCOMPLETE) "." } }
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
