//! Finds the hosts whose library or tuning differs from that of the rest of the job.

use std::collections::{BTreeMap, BTreeSet};

use mpimark_results::Difference;

/// A rank's tuning variables and the facts about its library, by name.
pub type Configuration = BTreeMap<String, String>;

/// `ranks` has each rank's host and configuration. What most ranks have is usual, and in a tie what the lowest
/// of them has.
pub fn among(ranks: &[(&str, &Configuration)]) -> Vec<Difference> {
    let names: BTreeSet<&String> = ranks.iter().flat_map(|(_, own)| own.keys()).collect();
    names.into_iter().flat_map(|name| in_one(name, ranks)).collect()
}

fn in_one(name: &str, ranks: &[(&str, &Configuration)]) -> Vec<Difference> {
    let mut holders: BTreeMap<Option<&String>, Vec<usize>> = BTreeMap::new();
    for (rank, (_, own)) in ranks.iter().enumerate() {
        holders.entry(own.get(name)).or_default().push(rank);
    }
    // A value of its own on every rank is a rank's number or address, and leaves none that is usual.
    if ranks.len() > 2 && holders.len() == ranks.len() {
        return Vec::new();
    }
    let mut holders = Vec::from_iter(holders);
    holders.sort_by_key(|(_, ranks)| (std::cmp::Reverse(ranks.len()), ranks[0]));
    let difference = |(value, odd): &(Option<&String>, Vec<usize>)| Difference {
        hosts: BTreeSet::from_iter(odd.iter().map(|&rank| ranks[rank].0))
            .into_iter()
            .map(Into::into)
            .collect(),
        name: name.into(),
        value: value.cloned(),
        usual: holders[0].0.cloned(),
    };
    holders.iter().skip(1).map(difference).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each rank as its host's letter and its value of `X`, if it has one.
    fn found(ranks: &str) -> Vec<String> {
        let own = |value: &str| (!value.is_empty()).then(|| ("X".into(), value.into())).into_iter().collect();
        let ranks: Vec<(&str, Configuration)> =
            ranks.split(' ').map(|it| (&it[..1], own(&it[1..]))).collect();
        among(&Vec::from_iter(ranks.iter().map(|(host, own)| (*host, own))))
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    #[test]
    fn the_minority_is_odd_even_if_it_holds_rank_0() {
        assert_eq!(found("a1 a1 b2 b2 c2 c2"), ["a: X is 1, but 2 elsewhere"]);
        assert_eq!(found("a b c1 d1 e"), ["c, d: X is 1, but unset elsewhere"]);
        assert_eq!(found("a1 b"), ["b: X is unset, but 1 elsewhere"]);
    }

    #[test]
    fn neither_agreement_nor_a_value_for_each_rank_is_odd() {
        assert!(found("a1 b1 c1").is_empty() && found("a0 a1 b2 b3").is_empty());
    }
}
