//! One figure: a plot and a table of the rows that share a benchmark, type, operation and window. Rows
//! are on one line only if they come from one file and their keys differ in nothing but size.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Labelled;
use super::markup::{folded, table};
use super::plot::{self, Point, swatch};
use crate::contrast::labels;
use crate::groups::grouped;
use crate::write::{bytes, figure};
use crate::{Key, Measured, Row, Status, Unit};

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub file: usize,
    pub row: &'a Row,
}

struct Curve<'a> {
    /// Chooses its colour and dashes. The first curve of each file has the file's.
    pen: usize,
    file: &'a str,
    /// What tells it from the other curves, besides its file.
    label: String,
    rows: Vec<&'a Row>,
}

impl Curve<'_> {
    fn name(&self) -> String {
        if self.label.is_empty() { self.file.into() } else { format!("{}: {}", self.file, self.label) }
    }
}

/// The curves, and the settings that all of them have.
fn curves<'a>(entries: &[Entry<'a>], files: &'a [Labelled<Measured>]) -> (Vec<Curve<'a>>, Vec<String>) {
    let series = grouped(entries, |entry| (entry.file, entry.row.key.without_size()));
    let mut shared = entries[0].row.key.settings();
    for settings in series.iter().map(|entries| entries[0].row.key.settings()) {
        shared.retain(|setting| settings.contains(setting));
    }
    let (mut curves, mut spare_pens) = (Vec::<Curve>::new(), files.len()..);
    let mut last_file = None;
    for namesakes in grouped(&series, |entries| (entries[0].file, entries[0].row.key.settings())) {
        let keys: Vec<&Key> = namesakes.iter().map(|entries| &entries[0].row.key).collect();
        let own: Vec<String> =
            keys[0].settings().into_iter().filter(|setting| !shared.contains(setting)).collect();
        for (entries, label) in namesakes.iter().zip(labels(&keys)) {
            let file = entries[0].file;
            let is_first = last_file.replace(file) != Some(file);
            curves.push(Curve {
                pen: if is_first { file } else { spare_pens.next().unwrap_or(file) },
                file: &files[file].label,
                label: Vec::from_iter(own.iter().cloned().chain((!label.is_empty()).then_some(label)))
                    .join(", "),
                rows: entries.iter().map(|entry| entry.row).collect(),
            });
        }
    }
    (curves, shared)
}

pub fn card(entries: &[Entry], files: &[Labelled<Measured>]) -> Markup {
    let (key, (curves, shared)) = (&entries[0].row.key, curves(entries, files));
    let (unit, direction) = match key.unit {
        Unit::Microseconds => ("µs", "lower"),
        Unit::MegabytesPerSecond => ("MB/s", "higher"),
    };
    let point = |curve: &Curve, row: &Row| {
        let (size, value) = (row.key.size?, row.typical()?);
        let interval =
            row.ci95.map(|ends| format!(" ({})", ends.map(figure).join(" to "))).unwrap_or_default();
        let tip = format!("{}, {size} bytes: {} {unit}{interval}", curve.name(), figure(value));
        Some(Point { pen: curve.pen, size, value, interval: row.ci95, tip })
    };
    let points = curves.iter().flat_map(|curve| curve.rows.iter().filter_map(move |row| point(curve, row)));
    let caption = [key.topic(), shared].concat();
    html! {
        figure {
            figcaption {
                b { (key.benchmark) } " " (caption[1..].join(", "))
                small { (unit) ", " (direction) " is better" }
            }
            "\n"
            (plot::draw(&caption.join(", "), points.collect()))
            @if curves.iter().any(|curve| !curve.label.is_empty()) {
                ul.curves { @for curve in &curves { li { (swatch(curve.pen)) (curve.name()) } } }
            }
            (folded("Values", values(&curves)))
        }
        "\n"
    }
}

fn values(curves: &[Curve]) -> Markup {
    let mut by_size: BTreeMap<u64, Vec<Option<&Row>>> = BTreeMap::new();
    for (column, curve) in curves.iter().enumerate() {
        for row in &curve.rows {
            by_size.entry(row.key.size.unwrap_or(0)).or_insert_with(|| vec![None; curves.len()])[column] =
                Some(row);
        }
    }
    let lines = html! {
        @for (size, cells) in by_size {
            tr {
                th scope="row" { (bytes(size)) }
                @for cell in cells { td { @if let Some(row) = cell { (value(row)) } } }
            }
            "\n"
        }
    };
    let headings = curves.iter().map(|curve| html! { (swatch(curve.pen)) small { (curve.name()) } });
    table("values", [html! { "Bytes" }].into_iter().chain(headings), lines)
}

pub fn value(row: &Row) -> Markup {
    html! {
        @match row.status {
            Status::Failed => span.bad { "failed" },
            Status::Skipped => span.none title=[&row.detail] { "skipped" },
            Status::Ok => {
                (row.typical().map(figure).unwrap_or_default())
                small {
                    @if let Some(ends) = row.ci95 { (ends.map(figure).join("–")) }
                    @if row.settled == Some(false) { " unsettled" }
                }
            },
        }
    }
}
