//! What tuning needs to know of a library.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use mpimark_results::write::standings::size_range;

use crate::launch::Environment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Algorithm {
    /// For people.
    pub name: String,
    /// For the library.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub collective: String,
    pub ranks: usize,
    /// In bytes, as the benchmark counts them.
    pub sizes: RangeInclusive<u64>,
    pub algorithm: Algorithm,
}

impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sizes = match (*self.sizes.start(), *self.sizes.end()) {
            (first, last) if first < last && last % 2 == 1 => {
                size_range(first, last + 1).replace("to", "to under")
            }
            (first, last) => size_range(first, last),
        };
        write!(f, "{} on {} ranks at {sizes} bytes: {}", self.collective, self.ranks, self.algorithm.name)
    }
}

pub struct Settings {
    pub environment: Environment,
    /// The text of the file that the variables name, if they name one.
    pub file: Option<String>,
}

pub trait Vendor {
    /// Without the default. Empty if there is no choice, or if no rule could say where one holds.
    fn algorithms(&self, collective: &str) -> Vec<Algorithm>;

    /// Makes every call of a collective use one algorithm.
    fn force(&self, collective: &str, algorithm: &Algorithm) -> Environment;

    /// Settings that follow these rules and leave all else as it is. Their file will lie at `path`.
    fn settings(&self, rules: &[Rule], path: &str) -> Settings;

    /// What a user of its settings must know.
    fn caveat(&self) -> Option<&'static str> {
        None
    }
}

/// A choice holds from its key up to the next one. The first key is 0, and `None` stands for the default.
pub type Steps<T> = BTreeMap<u64, Option<T>>;

fn steps<T>(ranges: impl Iterator<Item = (RangeInclusive<u64>, T)>) -> Steps<T> {
    let mut steps = Steps::from([(0, None)]);
    for (range, choice) in ranges {
        steps.entry(range.end() + 1).or_insert(None);
        steps.insert(*range.start(), Some(choice));
    }
    steps
}

/// A collective's rules by ranks and then by size. Some libraries count the bytes for all ranks together.
pub fn by_ranks_and_size<'r>(
    rules: &'r [Rule],
    collective: &str,
    counts_all_ranks: bool,
) -> Steps<Steps<&'r Algorithm>> {
    let own = || rules.iter().filter(|rule| rule.collective == collective);
    steps(own().map(|&Rule { ranks, .. }| {
        let scale = if counts_all_ranks { ranks as u64 } else { 1 };
        let scaled =
            |rule: &'r Rule| (rule.sizes.start() * scale..=rule.sizes.end() * scale, &rule.algorithm);
        (ranks as u64..=ranks as u64, steps(own().filter(|rule| rule.ranks == ranks).map(scaled)))
    }))
}

pub fn environment<const N: usize>(variables: [(String, &str); N]) -> Environment {
    variables.map(|(name, value)| (name, Some(value.into()))).into()
}

#[cfg(test)]
impl Rule {
    pub fn example(collective: &str, ranks: usize, sizes: RangeInclusive<u64>, value: &str) -> Self {
        let algorithm = Algorithm { name: value.into(), value: value.into() };
        Self { collective: collective.into(), ranks, sizes, algorithm }
    }
}
