//! Gathers the launches of each row from all over another tool's text.

use std::collections::{BTreeSet, HashMap};

use crate::{Basis, Key, Results, Row, Run, Status, stats};

#[derive(Default)]
pub struct Pool {
    rows: Vec<Row>,
    places: HashMap<Key, usize>,
    versions: BTreeSet<String>,
}

impl Pool {
    pub fn note_version(&mut self, version: &str) {
        self.versions.extend((!version.is_empty()).then(|| version.to_owned()));
    }

    pub fn add(&mut self, rows: impl IntoIterator<Item = Row>) {
        for row in rows {
            let place = *self.places.entry(row.key.clone()).or_insert(self.rows.len());
            match self.rows.get_mut(place) {
                None => self.rows.push(row),
                Some(known) if row.status == Status::Failed || known.status == Status::Skipped => {
                    *known = row
                }
                Some(known) => known.launches.extend(row.launches),
            }
        }
    }

    pub fn has_timings(&self) -> bool {
        self.rows.iter().any(|row| row.key.size.is_some())
    }

    pub fn finish(mut self, tool: &str, warn: &mut dyn FnMut(String)) -> Results {
        for row in &mut self.rows {
            if row.key.size.is_none() {
                warn(format!("{} has a title and no rows, and counts as failed", row.key.benchmark));
            }
            row.mean = stats::mean(&row.launches);
            row.median = stats::median(&row.launches);
            row.ci95 = stats::median_interval(&row.launches);
            row.ci95_basis = row.ci95.map(|_| Basis::Launches);
        }
        let method = self.versions.iter().fold(tool.into(), |so_far, version| format!("{so_far} {version}"));
        Results { results: self.rows, ..Results::new(Run { method, complete: true, ..Run::default() }) }
    }
}
