//! The section of timings: what failed, then a figure for each benchmark, family by family.

use maud::{Markup, html};

use super::Labelled;
use super::figure::{self, Entry, value};
use super::markup::folded;
use super::plot::swatch;
use crate::contrast::labels;
use crate::groups::grouped;
use crate::{Key, Measured, Status};

/// The heading for each folder of OMB's tree, in the page's order. Other families follow, under their names.
const FAMILIES: [(&str, &str); 6] = [
    ("pt2pt", "Point to point"),
    ("pt2pt/persistent", "Persistent point to point"),
    ("congestion", "Congestion"),
    ("one-sided", "One-sided"),
    ("collective", "Collectives"),
    ("startup", "Start-up"),
];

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
    html! {
        p { "Lines join medians, and bands are their 95% intervals. Both axes are logarithmic." }
        ul.legend {
            @for (index, file) in files.iter().enumerate() {
                li { (swatch(index)) b { (file.contents.results.run.library.name()) } " " (file.label) }
            }
        }
        (gaps(entries.filter(with(Status::Failed)), files))
        @for figures in &families {
            @let first = figures[0][0];
            @let heading = known(first).map(|place| FAMILIES[place].1).or(first.row.family.as_deref());
            h3 { (heading.unwrap_or("Others")) }
            div.cards { "\n" @for entries in figures { (figure::card(entries, files)) } }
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
