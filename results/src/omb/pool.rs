//! Gathers the launches of each row from all over a file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::block::Block;
use crate::error::{Error, Result};
use crate::stats;
use crate::{Basis, Results, Row, Run, Status};

#[derive(Default)]
pub struct Pool {
    rows: Vec<Row>,
    /// Where the row of each name is.
    places: HashMap<String, usize>,
    /// Those of each benchmark's first launch.
    settings: BTreeMap<&'static str, String>,
    versions: BTreeSet<String>,
}

impl Pool {
    pub fn note_version(&mut self, version: &str) {
        self.versions.extend((!version.is_empty()).then(|| version.to_owned()));
    }

    pub fn add(&mut self, block: Option<Block>) {
        let Some(Block { benchmark, settings, mut rows, .. }) = block else { return };
        let settings = settings.join(", ");
        if rows.is_empty() && benchmark.name != "hello" {
            rows.push(benchmark.row().ended(Status::Failed, "a title with no rows below it"));
        } else if *self.settings.entry(&benchmark.name).or_insert_with(|| settings.clone()) != settings {
            // A run under other settings is no repeat.
            rows.iter_mut().for_each(|row| row.key.benchmark = format!("{} ({settings})", benchmark.name));
        }
        for row in rows {
            let place = *self.places.entry(row.key.name()).or_insert(self.rows.len());
            match self.rows.get_mut(place) {
                None => self.rows.push(row),
                Some(known) if row.status == Status::Failed => *known = row,
                Some(known) => known.launches.extend(row.launches),
            }
        }
    }

    pub fn finish(mut self, warn: &mut dyn FnMut(String)) -> Result<Results> {
        if self.rows.iter().all(|row| row.key.size.is_none()) {
            return Err(Error::bad_input(
                "an OMB title with no timings below it: the file is truncated, or its run failed or timed nothing",
            ));
        }
        for row in &mut self.rows {
            if row.key.size.is_none() {
                warn(format!("{} has a title and no rows, and counts as failed", row.key.benchmark));
            }
            row.mean = stats::mean(&row.launches);
            row.median = stats::median(&row.launches);
            row.ci95 = stats::median_interval(&row.launches);
            row.ci95_basis = row.ci95.map(|_| Basis::Launches);
        }
        let versions: String = self.versions.iter().map(|version| format!(" {version}")).collect();
        let settings: BTreeSet<&String> = self.settings.values().filter(|text| !text.is_empty()).collect();
        let method = settings.iter().fold(format!("OMB{versions}"), |so_far, text| so_far + "; " + text);
        Ok(Results { results: self.rows, ..Results::new(Run { method, complete: true, ..Run::default() }) })
    }
}
