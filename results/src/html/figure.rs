//! One figure: a plot and a table of the rows that share a benchmark, type, operation and window. Rows
//! are on one line only if they come from one file and their keys differ in nothing but size.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use maud::{Markup, html};

use super::Labelled;
use super::markup::{folded, table};
use super::plot::{self, Across, Point, swatch};
use crate::contrast::{Aspect, contrast, labels_from};
use crate::groups::grouped;
use crate::write::{bytes, counted, figure};
use crate::{Key, Measured, Row, Setup, Status, Unit};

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

/// The id of the figure that shows a key.
pub fn anchor(key: &Key) -> String {
    let mut hasher = DefaultHasher::new();
    (key.topic(), key.unit).hash(&mut hasher);
    format!("plot-{:x}", hasher.finish())
}

/// Such as `4 ranks on 2 nodes` or `2 to 8 ranks on 1 node`, as far as that is known.
pub fn extent<'a>(setups: impl IntoIterator<Item = &'a Setup> + Clone) -> Option<String> {
    let span = |count: fn(&Setup) -> usize, noun: &str| {
        let known = || setups.clone().into_iter().map(count).filter(|&count| count > 0);
        let (least, most) = (known().min()?, known().max()?);
        Some(if least == most { counted(most, noun) } else { format!("{least} to {most} {noun}s") })
    };
    match (span(|setup| setup.ranks, "rank"), span(|setup| setup.hosts.len(), "node")) {
        (Some(ranks), Some(nodes)) => Some(format!("{ranks} on {nodes}")),
        (ranks, nodes) => ranks.or(nodes),
    }
}

/// What tells the keys apart. Hosts are named only where their number does not.
fn labels(keys: &[&Key], with_extent: bool) -> Vec<String> {
    let own = |key: &Key| extent([&*key.setup]);
    let alike = grouped(keys, |key| own(key));
    let same_hosts = |one: &Key, other: &Key| one.setup.hosts.keys().eq(other.setup.hosts.keys());
    let needs_hosts = alike.iter().any(|keys| keys.iter().any(|key| !same_hosts(key, keys[0])));
    let mut aspects = contrast(keys);
    aspects.retain(|(aspect, _)| *aspect != Aspect::Ranks && (*aspect != Aspect::Hosts || needs_hosts));
    labels_from(&aspects, keys.iter().map(|key| own(key).filter(|_| with_extent)).collect())
}

/// The curves, and the settings that all of them have.
fn curves<'a>(entries: &[Entry<'a>], files: &'a [Labelled<Measured>]) -> (Vec<Curve<'a>>, Vec<String>) {
    let series = grouped(entries, |entry| (entry.file, entry.row.key.without_size()));
    let mut shared = entries[0].row.key.settings();
    for settings in series.iter().map(|entries| entries[0].row.key.settings()) {
        shared.retain(|setting| settings.contains(setting));
    }
    let extents = grouped(series.iter().map(|entries| extent([&*entries[0].row.key.setup])), Clone::clone);
    if let [all] = &extents[..] {
        shared.extend(all[0].clone());
    }
    let (mut curves, mut spare_pens) = (Vec::<Curve>::new(), files.len()..);
    let mut last_file = None;
    for namesakes in grouped(&series, |entries| (entries[0].file, entries[0].row.key.settings())) {
        let keys: Vec<&Key> = namesakes.iter().map(|entries| &entries[0].row.key).collect();
        let own: Vec<String> =
            keys[0].settings().into_iter().filter(|setting| !shared.contains(setting)).collect();
        for (entries, label) in namesakes.iter().zip(labels(&keys, extents.len() > 1)) {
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

fn symbol(unit: Unit) -> &'static str {
    if unit == Unit::Microseconds { "µs" } else { unit.name() }
}

/// A row's dot at a place on the horizontal axis, if it has a value.
pub fn point(row: &Row, pen: usize, size: u64, subject: &str) -> Option<Point> {
    let value = row.typical()?;
    let interval = row.ci95.map(|ends| format!(" ({})", ends.map(figure).join(" to "))).unwrap_or_default();
    let tip = format!("{subject}: {} {}{interval}", figure(value), symbol(row.key.unit));
    Some(Point { pen, size, value, interval: row.ci95, tip })
}

/// The first part of the title is the benchmark.
pub fn caption(title: &[String], unit: Unit) -> Markup {
    let direction = if unit == Unit::Microseconds { "lower" } else { "higher" };
    html! {
        figcaption {
            b { (title[0]) } " " (title[1..].join(", "))
            small { (symbol(unit)) ", " (direction) " is better" }
        }
        "\n"
    }
}

pub fn card(entries: &[Entry], files: &[Labelled<Measured>]) -> Markup {
    let (key, (curves, shared)) = (&entries[0].row.key, curves(entries, files));
    let dot = |curve: &Curve, row: &Row| {
        let size = row.key.size?;
        point(row, curve.pen, size, &format!("{}, {size} bytes", curve.name()))
    };
    let points = curves.iter().flat_map(|curve| curve.rows.iter().filter_map(move |row| dot(curve, row)));
    let title = [key.topic(), shared].concat();
    html! {
        figure id=(anchor(key)) {
            (caption(&title, key.unit))
            (plot::draw(&key.topic().join(", "), Across::Bytes, points.collect()))
            @if curves.iter().any(|curve| !curve.label.is_empty()) {
                ul.curves { @for curve in &curves { li { (swatch(curve.pen)) (curve.name()) } } }
            }
            @for rows in grouped(entries.iter().filter_map(|entry| entry.row.note.as_ref()), |&note| note) {
                small { "In " (counted(rows.len(), "row")) ": " (rows[0]) ". " }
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
                    @for (name, value) in &row.beside { "; " (name.replace('_', " ")) " " (figure(*value)) }
                }
            },
        }
    }
}
