//! Rows that differ only in size: one table of a comparison, one plot of a report.

use std::collections::HashMap;

use crate::{Row, Unit};

/// Groups items by the series and unit of their rows, in order of first appearance, and each group by size.
pub fn by_series<T>(items: impl IntoIterator<Item = T>, row: impl Fn(&T) -> &Row) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::<(String, Unit), usize>::new());
    for item in items {
        let place = *places.entry((row(&item).key.series(), row(&item).key.unit)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|item| row(item).key.size));
    groups
}
