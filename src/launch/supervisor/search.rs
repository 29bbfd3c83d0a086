//! Finds the hosts on which no job runs, by trying parts of their list side by side.
//!
//! A part that fails is split again, so the launches grow with the logarithm of the hosts. A host is named only
//! after it has failed beside one that works, or alone.

use std::collections::HashSet;

use crate::error::Result;

/// Into how many parts a failed one is split.
const PARTS: usize = 8;
/// Launches at once, and in all. The latter is enough for ten lost hosts among 10,000.
const WIDEST_ROUND: usize = 32;
const MOST_LAUNCHES: usize = 400;

/// `probe` launches a job on each list of hosts, and says which ran. The result is empty if no host stands out:
/// all work, or none, or too many fail to search for.
pub fn unreachable(
    hosts: &[String],
    mut probe: impl FnMut(&[Vec<String>]) -> Result<Vec<bool>>,
) -> Result<Vec<String>> {
    let (mut parts, mut launches) = (first_parts(hosts), 0);
    // A host that has exchanged messages with another. One rank alone would not test MPI's network.
    let mut witness: Option<String> = None;
    let (mut cleared, mut failed) = (HashSet::new(), HashSet::new());
    while !parts.is_empty() {
        launches += parts.len();
        if launches > MOST_LAUNCHES {
            return Ok(Vec::new());
        }
        let with_witness = |part: &Vec<String>| part.iter().chain(&witness).cloned().collect();
        let jobs: Vec<Vec<String>> = parts.iter().map(with_witness).collect();
        let ran = jobs.chunks(WIDEST_ROUND).map(&mut probe).collect::<Result<Vec<_>>>()?.concat();

        let mut suspects = Vec::new();
        for (part, has_run) in parts.into_iter().zip(ran) {
            if has_run {
                witness = witness.or_else(|| part.get(1).cloned());
                cleared.extend(part);
            } else if part.len() == 1 {
                failed.extend(part);
            } else {
                suspects.push(part);
            }
        }
        let mut seen = HashSet::new();
        for part in &mut suspects {
            part.retain(|host| !cleared.contains(host) && seen.insert(host.clone()));
        }
        parts = suspects.iter().flat_map(|part| split(part, 1)).collect();
    }
    Ok(hosts.iter().filter(|&host| !cleared.is_empty() && failed.contains(host)).cloned().collect())
}

/// A few hosts are tried as a ring of pairs, which finds a witness among as few as three.
fn first_parts(hosts: &[String]) -> Vec<Vec<String>> {
    match hosts.len() {
        ..=2 => split(hosts, 1),
        count @ ..=PARTS => {
            (0..count).map(|at| vec![hosts[at].clone(), hosts[(at + 1) % count].clone()]).collect()
        }
        _ => split(hosts, 2),
    }
}

/// Into parts of nearly equal size, and none smaller than `least`.
fn split(hosts: &[String], least: usize) -> Vec<Vec<String>> {
    let count = PARTS.min(hosts.len() / least);
    (0..count)
        .map(|part| hosts[part * hosts.len() / count..(part + 1) * hosts.len() / count].to_vec())
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The hosts that were named, and the launches that it took. A rank on a host with a dead network runs alone.
    fn search(count: usize, lost: &[usize], runs_alone: bool) -> (Vec<usize>, usize) {
        let (hosts, mut launches) = (Vec::from_iter((0..count).map(|host| host.to_string())), 0);
        let is_lost = |host: &String| lost.contains(&host.parse().unwrap());
        let named = unreachable(&hosts, |jobs| {
            launches += jobs.len();
            Ok(jobs.iter().map(|job| (runs_alone && job.len() == 1) || !job.iter().any(is_lost)).collect())
        });
        (named.unwrap().iter().map(|host| host.parse().unwrap()).collect(), launches)
    }

    #[test]
    fn launches_grow_with_the_logarithm_of_the_hosts() {
        assert_eq!(search(8, &[3], false), (vec![3], 9));
        let (named, launches) = search(10_000, &[4321], false);
        assert!(named == [4321] && launches <= 40, "{named:?} in {launches}");
        let ten = Vec::from_iter((0..10).map(|host| host * 997));
        assert_eq!(search(10_000, &ten, false).0, ten);
    }

    #[test]
    fn a_launcher_that_fails_everywhere_accuses_no_host() {
        for count in [2, 3, 8, 100, 3000] {
            let (named, launches) = search(count, &Vec::from_iter(0..count), false);
            assert!(named.is_empty() && launches <= MOST_LAUNCHES);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn exactly_the_lost_hosts_are_named(count in 2..80usize, picks in prop::collection::vec(0..80usize, 0..6)) {
            let lost = Vec::from_iter((0..count).filter(|host| picks.contains(host)).take(count - 1));
            prop_assert_eq!(&search(count, &lost, false).0, &lost);
        }

        #[test]
        fn a_host_that_only_mpi_cannot_reach_is_named(count in 3..80usize, pick in 0..80usize) {
            prop_assert_eq!(search(count, &[pick % count], true).0, [pick % count]);
        }
    }
}
