//! The report: one page that needs no network and no script.

mod axis;
mod checks;
mod features;
mod markup;
mod performance;
mod plot;
mod provenance;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use markup::{Markup, html};

use crate::Stored;

/// What a file holds, and the name that the page calls it by.
struct Labelled<'a, T> {
    label: String,
    contents: &'a T,
}

pub fn render(files: &[(PathBuf, Stored)]) -> String {
    let (mut reports, mut checks, mut runs) = (Vec::new(), Vec::new(), Vec::new());
    for (label, (_, stored)) in labels(files).into_iter().zip(files) {
        match stored {
            Stored::Features(contents) => reports.push(Labelled { label, contents }),
            Stored::Checks(contents) => checks.push(Labelled { label, contents }),
            Stored::Measured(measured) => runs.push(Labelled { label, contents: &**measured }),
        }
    }
    let sections = [
        ("features", "Features", (!reports.is_empty()).then(|| features::section(&reports))),
        ("checks", "Checks", (!checks.is_empty()).then(|| checks::section(&checks))),
        ("performance", "Performance", (!runs.is_empty()).then(|| performance::section(&runs))),
        ("files", "Files", Some(provenance::section(&runs, &checks, &reports))),
    ];
    let (links, body): (Vec<Markup>, Vec<Markup>) = (sections.into_iter())
        .filter_map(|(id, heading, section)| {
            let section = html!("<section id={}><h2>{}</h2>\n{}</section>\n", id, heading, section?);
            Some((html!("<a href=#{}>{}</a>", id, heading), section))
        })
        .unzip();
    html!(
        "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>mpimark report</title>\n<style>\n{}</style></head><body>\n\
         <header><h1>mpimark report</h1><nav>{}</nav></header>\n<main>\n{}</main>\n\
         <footer>Written by mpimark {}</footer></body></html>\n",
        Markup::trusted(include_str!("style.css")),
        Markup::from_iter(links),
        Markup::from_iter(body),
        env!("CARGO_PKG_VERSION")
    )
    .into_string()
}

/// Each file's name, or its whole path if another file has that name.
fn labels(files: &[(PathBuf, Stored)]) -> Vec<String> {
    let mut uses = HashMap::new();
    files.iter().for_each(|(path, _)| *uses.entry(path.file_name()).or_insert(0) += 1);
    let label = |(path, _): &(PathBuf, Stored)| {
        let name = path.file_name().filter(|_| uses[&path.file_name()] == 1);
        name.map_or(path.as_path(), Path::new).display().to_string()
    };
    files.iter().map(label).collect()
}

/// The heading of a column that stands for one file.
fn column(label: &str, vendor: &str, version: &str) -> Markup {
    html!("{} {}<small>{}</small>", vendor, version, label)
}
