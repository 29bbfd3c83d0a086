//! A benchmark against the ranks or the nodes of its job, where one file has several.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use maud::{Markup, html};

use super::Labelled;
use super::figure::{Entry, caption, extent, point};
use super::plot::{self, Across, swatch};
use crate::contrast::labels;
use crate::groups::grouped;
use crate::write::{bytes, counted};
use crate::{Key, Measured, Setup};

/// The ranks and the nodes.
fn job(entry: &Entry) -> [usize; 2] {
    [entry.row.key.setup.ranks, entry.row.key.setup.hosts.len()]
}

/// The key without its ranks and hosts, and without the library, which is the file's.
fn unscaled(key: &Key) -> Key {
    let setup = Setup { environment: key.setup.environment.clone(), ..Setup::default() };
    Key { setup: Arc::new(setup), ..key.clone() }
}

/// Nodes, where they alone say how large each job is.
fn across(entries: &[&Entry]) -> Across {
    let [ranks, nodes] = job(entries[0]);
    let all = |holds: &dyn Fn([usize; 2]) -> bool| entries.iter().all(|entry| holds(job(entry)));
    let is_per_node = all(&|[r, n]| r as u128 * nodes as u128 == ranks as u128 * n as u128);
    if all(&|[_, n]| n > 0) && (all(&|[r, _]| r == ranks) || is_per_node) {
        Across::Nodes
    } else {
        Across::Ranks
    }
}

/// Nothing, unless a file has the benchmark in jobs of several sizes. The smallest message and the largest
/// each have a line, since one shows the latency and the other the bandwidth.
pub fn card(entries: &[Entry], files: &[Labelled<Measured>]) -> Markup {
    let measured = entries.iter().filter(|entry| job(entry)[0] > 0 && entry.row.typical() > Some(0.0));
    let mut studies = grouped(measured, |entry| (entry.file, unscaled(&entry.row.key)));
    studies.retain(|study| study.iter().any(|entry| job(entry) != job(study[0])));
    let sizes: BTreeSet<u64> = studies.iter().filter_map(|study| study[0].row.key.size).collect();
    let ends = [sizes.range(1..).next(), sizes.last()];
    studies.retain(|study| ends.contains(&study[0].row.key.size.as_ref()));
    if studies.is_empty() {
        return html! {};
    }
    let across = across(&studies.concat());
    let place = |entry: &Entry| job(entry)[usize::from(across == Across::Nodes)];
    studies.retain(|study| study.iter().any(|entry| place(entry) != place(study[0])));
    if studies.is_empty() {
        return html! {};
    }

    let series = grouped(studies.iter().map(|study| unscaled(&study[0].row.key).without_size()), Key::clone);
    let keys = Vec::from_iter(series.iter().map(|uses| &uses[0]));
    let label_of: HashMap<&Key, String> = keys.iter().copied().zip(labels(&keys)).collect();

    let (mut points, mut legend, mut spare_pens, mut has_pen) =
        (Vec::new(), Vec::new(), files.len().., BTreeSet::new());
    for study in &studies {
        let Entry { file, row } = *study[0];
        let label = &label_of[&unscaled(&row.key).without_size()];
        let size = row.key.size.filter(|&size| size > 0).map(|size| format!("{} bytes", bytes(size)));
        for (line, note) in lines(study, &place) {
            let parts = size.iter().chain([label, &note]).filter(|part| !part.is_empty());
            let (parts, file_name) = (Vec::from_iter(parts.cloned()).join(", "), &files[file].label);
            let name = if parts.is_empty() { file_name.clone() } else { format!("{file_name}: {parts}") };
            let pen = if has_pen.insert(file) { file } else { spare_pens.next().unwrap_or(file) };
            points.extend(line.iter().filter_map(|entry| {
                let subject = format!("{name}, {}", extent([&*entry.row.key.setup])?);
                point(entry.row, pen, place(entry) as u64, &subject)
            }));
            legend.push((pen, name));
        }
    }
    let (key, against) = (&entries[0].row.key, format!("against {}", across.name()));
    let title = [key.topic(), vec![against]].concat();
    html! {
        figure {
            (caption(&title, key.unit))
            (plot::draw(&title.join(", "), across, points))
            ul.curves { @for (pen, name) in legend { li { (swatch(pen)) (name) } } }
        }
        "\n"
    }
}

/// A line has one row at each place. Rows that share a place are told apart by their nodes, or else numbered.
fn lines<'a, 'b>(
    study: &[&'b Entry<'a>],
    place: &dyn Fn(&Entry) -> usize,
) -> Vec<(Vec<&'b Entry<'a>>, String)> {
    let is_grid = grouped(study, |entry| place(entry))
        .iter()
        .any(|rows| rows.iter().any(|row| job(row) != job(rows[0])));
    let mut uses = HashMap::new();
    let notes = study.iter().map(|&entry| {
        let nth = *uses.entry(job(entry)).and_modify(|count| *count += 1).or_insert(1);
        let nodes = is_grid.then(|| counted(job(entry)[1], "node"));
        (
            entry,
            Vec::from_iter(nodes.into_iter().chain((nth > 1).then(|| format!("set-up {nth}")))).join(", "),
        )
    });
    let line =
        |rows: Vec<(&'b Entry<'a>, String)>| (rows.iter().map(|row| row.0).collect(), rows[0].1.clone());
    grouped(notes, |(_, note)| note.clone()).into_iter().map(line).collect()
}
