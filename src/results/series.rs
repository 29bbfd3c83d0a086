//! Rows that differ only in size: one table of a comparison, one plot of a report.

use std::collections::HashMap;

use super::{Row, Status, Unit};
use crate::measure::stats;

impl Row {
    /// The benchmark, and the datatype and the operation if it has them.
    pub fn subject(&self) -> Vec<String> {
        [Some(&self.benchmark), self.datatype.as_ref(), self.op.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    /// Such as `bw, MPI_CHAR, window 64`.
    pub fn series(&self) -> String {
        let mut parts = self.subject();
        parts.extend(self.window.map(|window| format!("window {window}")));
        parts.join(", ")
    }

    pub fn name(&self) -> String {
        self.size.map_or_else(|| self.series(), |size| format!("{}, size {size}", self.series()))
    }

    /// The median of the launches, unless the row failed or was skipped.
    pub fn typical(&self) -> Option<f64> {
        stats::median(&self.launches).filter(|_| self.status == Status::Ok)
    }
}

/// Groups items by the series and unit of their rows, in order of first appearance, and each group by size.
pub fn by_series<T>(items: impl IntoIterator<Item = T>, row: impl Fn(&T) -> &Row) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::<(String, Unit), usize>::new());
    for item in items {
        let place = *places.entry((row(&item).series(), row(&item).unit)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|item| row(item).size));
    groups
}
