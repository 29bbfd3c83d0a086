//! A figure for each series, grouped by family.

use super::Labelled;
use super::axis::bytes;
use super::markup::{Markup, folded, html, table};
use super::plot::{self, Point, swatch};
use crate::Measured;
use crate::omb::programs;
use crate::series::by_series;
use crate::write::figure;
use crate::{Row, Status, Unit};

/// The heading for each folder of OMB's tree, in the page's order.
const FAMILIES: [(&str, &str); 7] = [
    ("pt2pt", "Point to point"),
    ("pt2pt/persistent", "Persistent point to point"),
    ("congestion", "Congestion"),
    ("one-sided", "One-sided"),
    ("collective", "Collectives"),
    ("startup", "Start-up"),
    ("", "Others"),
];

type File<'a> = Labelled<'a, Measured>;
/// A row, and the index of its file.
type Entry<'a> = (usize, &'a Row);

pub fn section(files: &[File]) -> Markup {
    let entries = (files.iter().enumerate())
        .flat_map(|(index, file)| file.contents.results.results.iter().map(move |row| (index, row)));
    let (sized, whole): (Vec<Entry>, Vec<Entry>) =
        entries.clone().partition(|(_, row)| row.key.size.is_some());
    let series = by_series(sized, |(_, row)| row);
    let family = |(directory, heading): (&str, &str)| {
        let belongs = |series: &&Vec<Entry>| {
            programs::find(&series[0].1.key.benchmark).map_or("", |known| known.family) == directory
        };
        let figures: Markup = series.iter().filter(belongs).map(|series| card(series, files)).collect();
        if figures.is_empty() {
            figures
        } else {
            html!("<h3>{}</h3><div class=cards>\n{}</div>\n", heading, figures)
        }
    };
    let with = |status| move |(_, row): &Entry| row.status == status;
    html!(
        "<p>Lines join medians, and bands are their 95% intervals. Both axes are logarithmic.</p>\n\
         <ul class=legend>{}</ul>\n{}{}{}",
        files.iter().enumerate().map(legend_entry).collect::<Markup>(),
        gaps(entries.filter(with(Status::Failed)), files),
        FAMILIES.into_iter().map(family).collect::<Markup>(),
        folded("Benchmarks that were skipped", gaps(whole.into_iter().filter(with(Status::Skipped)), files))
    )
}

fn legend_entry((index, file): (usize, &File)) -> Markup {
    let library = &file.contents.results.run.library;
    html!("<li>{}<b>{} {}</b> {}</li>", swatch(index), library.vendor, library.version, file.label)
}

/// Rows without a value, each with its reason.
fn gaps<'a>(entries: impl Iterator<Item = Entry<'a>>, files: &[File]) -> Markup {
    let item = |(index, row): Entry| {
        let detail = row.detail.as_deref().unwrap_or_default();
        html!(
            "<li>{} <b>{}</b> in {} <small>{}</small></li>\n",
            value(row),
            row.key.name(),
            files[index].label,
            detail
        )
    };
    let items: Markup = entries.map(item).collect();
    if items.is_empty() { items } else { html!("<ul class=gaps>\n{}</ul>\n", items) }
}

fn card(series: &[Entry], files: &[File]) -> Markup {
    let (_, first) = series[0];
    let (unit, direction) = match first.key.unit {
        Unit::Microseconds => ("µs", "lower"),
        Unit::MegabytesPerSecond => ("MB/s", "higher"),
    };
    let point = |&(file, row): &Entry| {
        let (size, value) = (row.key.size?, row.typical()?);
        let interval =
            row.ci95.map(|ends| format!(" ({})", ends.map(figure).join(" to "))).unwrap_or_default();
        let tip = format!("{}, {size} bytes: {} {unit}{interval}", files[file].label, figure(value));
        Some(Point { file, size, value, interval: row.ci95, tip })
    };
    let name = first.key.series();
    html!(
        "<figure><figcaption><b>{}</b> {}<small>{}, {} is better</small></figcaption>\n{}{}</figure>\n",
        first.key.benchmark,
        name[first.key.benchmark.len()..].trim_start_matches(", "),
        unit,
        direction,
        plot::draw(&name, series.iter().filter_map(point).collect()),
        folded("Values", values(series, files))
    )
}

fn values(series: &[Entry], files: &[File]) -> Markup {
    let mut columns: Vec<usize> = series.iter().map(|&(file, _)| file).collect();
    columns.sort_unstable();
    columns.dedup();
    let line = |entries: &[Entry]| {
        // The entries of a size are in the order of their files.
        let cell = |column| {
            let found = entries.binary_search_by_key(column, |&(file, _)| file);
            html!("<td>{}</td>", found.map(|place| value(entries[place].1)).unwrap_or_default())
        };
        let size = bytes(entries[0].1.key.size.unwrap_or(0));
        html!("<tr><th scope=row>{}</th>{}</tr>\n", size, columns.iter().map(cell).collect::<Markup>())
    };
    let headings = columns.iter().map(|&file| html!("{}<small>{}</small>", swatch(file), files[file].label));
    let lines = series.chunk_by(|(_, a), (_, b)| a.key.size == b.key.size).map(line).collect();
    table("values", [html!("Bytes")].into_iter().chain(headings), lines)
}

fn value(row: &Row) -> Markup {
    let detail = row.detail.as_deref().unwrap_or_default();
    match row.status {
        Status::Failed => html!("<span class=bad>failed</span>"),
        Status::Skipped => html!("<span class=none title=\"{}\">skipped</span>", detail),
        Status::Ok => html!(
            "{}<small>{}{}</small>",
            row.typical().map(figure).unwrap_or_default(),
            row.ci95.map(|ends| ends.map(figure).join("–")).unwrap_or_default(),
            if row.settled == Some(false) { " unsettled" } else { "" }
        ),
    }
}
