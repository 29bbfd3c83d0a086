//! Finds each row's partner in the other file.

use std::collections::HashMap;
use std::hash::Hash;

use crate::Row;
use crate::omb::programs::{self, Trait};
use crate::{Measured, Origin};

#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Both(&'a Row, &'a Row),
    OnlyOld(&'a Row),
    OnlyNew(&'a Row),
}

impl<'a> Pair<'a> {
    /// The row that names the pair.
    pub fn row(self) -> &'a Row {
        let (Self::Both(_, row) | Self::OnlyOld(row) | Self::OnlyNew(row)) = self;
        row
    }

    pub fn sides(self) -> [Option<&'a Row>; 2] {
        match self {
            Self::Both(old, new) => [Some(old), Some(new)],
            Self::OnlyOld(old) => [Some(old), None],
            Self::OnlyNew(new) => [None, Some(new)],
        }
    }
}

pub fn pair<'a>(old: &'a Measured, new: &'a Measured) -> Vec<Pair<'a>> {
    let olds = old.results.results.iter().map(Pair::OnlyOld);
    let singles = olds.chain(new.results.results.iter().map(Pair::OnlyNew)).collect();
    let pairs = join(singles, |row| Some((row.key.name(), row.key.unit)));
    if old.origin == Origin::Json && new.origin == Origin::Json { pairs } else { join(pairs, as_printed) }
}

/// All that OMB's text says of a bandwidth row: it gives no window, and the fan tests have the title of `bw`.
fn as_printed(row: &Row) -> Option<impl Hash + Eq> {
    let benchmark = programs::find(&row.key.benchmark)?;
    let is_vague = benchmark.is(Trait::Windowed) && !benchmark.is(Trait::MultiPair);
    is_vague.then_some((&benchmark.title, &row.key.datatype, row.key.size, row.key.unit))
}

/// Joins an old and a new single wherever they alone share a key.
fn join<'a, Key: Hash + Eq>(pairs: Vec<Pair<'a>>, key: impl Fn(&'a Row) -> Option<Key>) -> Vec<Pair<'a>> {
    let mut singles: HashMap<Key, Vec<usize>> = HashMap::new();
    for (place, pair) in pairs.iter().enumerate().filter(|(_, pair)| !matches!(pair, Pair::Both(..))) {
        if let Some(key) = key(pair.row()) {
            singles.entry(key).or_default().push(place);
        }
    }
    let mut pairs: Vec<Option<Pair>> = pairs.into_iter().map(Some).collect();
    for places in singles.into_values() {
        if let [first, second] = places[..]
            && let (Some(Pair::OnlyOld(old)), Some(Pair::OnlyNew(new))) = (pairs[first], pairs[second])
        {
            (pairs[first], pairs[second]) = (Some(Pair::Both(old, new)), None);
        }
    }
    pairs.into_iter().flatten().collect()
}
