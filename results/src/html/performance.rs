//! The section of timings: what failed, then a figure for each benchmark, family by family.

use maud::{Markup, html};

use super::figure::{self, Entry, anchor, value};
use super::markup::folded;
use super::plot::swatch;
use super::{Labelled, scaling};
use crate::contrast::labels;
use crate::groups::grouped;
use crate::{Key, Measured, Status};

/// The heading for each folder of OMB's tree, in the page's order. Other families follow, under their names.
const FAMILIES: [(&str, &str); 11] = [
    ("pt2pt", "Point to point"),
    ("pt2pt/persistent", "Persistent point to point"),
    ("congestion", "Congestion"),
    ("one-sided", "One-sided"),
    ("collective", "Collectives"),
    ("patterns", "Application patterns"),
    ("rma", "More one-sided"),
    ("setup", "Set-up costs"),
    ("local", "Local work"),
    ("io", "Files"),
    ("startup", "Start-up"),
];

/// More plots than this get an index, and more failures are folded away.
const FEW: usize = 6;

/// The ranks and nodes of a file's measured rows.
pub fn extent(file: &Measured) -> Option<String> {
    let measured = file.results.results.iter().filter(|row| row.status == Status::Ok);
    figure::extent(measured.map(|row| &*row.key.setup))
}

/// A link to the first plot of each benchmark.
fn index(figures: &[Vec<Entry>]) -> Markup {
    let benchmarks = grouped(figures.iter().map(|entries| &entries[0].row.key), |key| &key.benchmark);
    html! { @for keys in benchmarks { a href={ "#" (anchor(keys[0])) } { (keys[0].benchmark) } " " } }
}

pub fn section(files: &[Labelled<Measured>]) -> Markup {
    let entries = (files.iter().enumerate()).flat_map(|(file, labelled)| {
        labelled.contents.results.results.iter().map(move |row| Entry { file, row })
    });
    let (sized, whole): (Vec<Entry>, Vec<Entry>) =
        entries.clone().partition(|entry| entry.row.key.size.is_some());
    let figures = grouped(sized, |entry| (entry.row.key.topic(), entry.row.key.unit));
    let mut families = grouped(figures, |entries| entries[0].row.family.as_deref());
    let known =
        |entry: Entry| FAMILIES.iter().position(|(name, _)| entry.row.family.as_deref() == Some(name));
    families.sort_by_key(|figures| {
        (figures[0][0].row.family.is_none(), known(figures[0][0]).unwrap_or(usize::MAX))
    });
    let with = |status| move |entry: &Entry| entry.row.status == status;
    let heading = |first: Entry| {
        known(first)
            .map(|place| FAMILIES[place].1)
            .or(first.row.family.as_deref())
            .unwrap_or("Others")
            .to_owned()
    };
    let failed = Vec::from_iter(entries.filter(with(Status::Failed)));
    html! {
        p { "Lines join medians, and bands are their 95% intervals. Both axes are logarithmic." }
        ul.legend {
            @for (index, file) in files.iter().enumerate() {
                li {
                    (swatch(index)) b { (file.contents.results.run.library.name()) } " " (file.label)
                    @if let Some(extent) = extent(file.contents) { ", " (extent) }
                }
            }
        }
        @if families.iter().map(Vec::len).sum::<usize>() > FEW {
            dl.index { @for figures in &families { dt { (heading(figures[0][0])) } dd { (index(figures)) } } }
        }
        @match failed.len() {
            ..=FEW => (gaps(failed.into_iter(), files)),
            count => (folded(html! { span.bad { (count) " rows failed" } }, gaps(failed.into_iter(), files))),
        }
        @for figures in &families {
            h3 { (heading(figures[0][0])) }
            div.cards {
                "\n" @for entries in figures { (figure::card(entries, files)) (scaling::card(entries, files)) }
            }
        }
        (folded("Benchmarks that were skipped", gaps(whole.into_iter().filter(with(Status::Skipped)), files)))
    }
}

/// Rows without a value, each with its reason.
fn gaps<'a>(entries: impl Iterator<Item = Entry<'a>>, files: &[Labelled<Measured>]) -> Markup {
    let namesakes = grouped(entries, |entry| (entry.file, entry.row.key.name()));
    html! {
        @if !namesakes.is_empty() {
            ul.gaps {
                @for entries in &namesakes {
                    @let keys: Vec<&Key> = entries.iter().map(|entry| &entry.row.key).collect();
                    @for (Entry { file, row }, label) in entries.iter().zip(labels(&keys)) {
                        li {
                            (value(row)) " " b { (row.key.name()) } " " (label) " in " (files[*file].label) " "
                            small { (row.detail.as_deref().unwrap_or_default()) }
                        }
                        "\n"
                    }
                }
            }
        }
    }
}
