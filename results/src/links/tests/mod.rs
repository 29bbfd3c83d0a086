//! Properties of the analysis: on made-up clusters, it names the faults that were built in, and no other.

mod fabric;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{Link, Matrix, TOLERANCE, explain, outliers};
use crate::seeded::cases;
use fabric::{Ends, Fabric, RATE, accused};

fn sending(host: usize) -> Ends {
    (Some(host), None)
}

fn receiving(host: usize) -> Ends {
    (None, Some(host))
}

fn pair(from: usize, to: usize) -> Ends {
    (Some(from), Some(to))
}

/// Mostly few, where each link counts most.
fn hosts(fewest: usize) -> impl Strategy<Value = usize> {
    prop_oneof![4 => fewest..10, 1 => 10..24usize]
}

/// A number of hosts, and all of them in some order.
fn shuffled(fewest: usize) -> impl Strategy<Value = Vec<usize>> {
    hosts(fewest).prop_flat_map(|hosts| Just(Vec::from_iter(0..hosts)).prop_shuffle())
}

fn share() -> impl Strategy<Value = f64> {
    select(&[0.5, 0.6, 0.1, 0.01][..])
}

#[track_caller]
fn assert_exact(fabric: &Fabric) {
    let diagnosis = fabric.diagnosis();
    assert_eq!(accused(&diagnosis), fabric.faults(), "{fabric:?}\n{diagnosis:?}");
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_healthy_cluster_has_no_suspect_and_no_groups(hosts in hosts(2), seed: u8) {
        prop_assert_eq!(Fabric::flat(hosts, seed).diagnosis(), Default::default());
    }

    #[test]
    fn one_fault_is_named(order in shuffled(3), share in share(), seed: u8) {
        let (a, b) = (order[0], order[1]);
        for faults in [&[sending(a)][..], &[receiving(a)], &[sending(a), receiving(a)], &[pair(a, b)]] {
            let faults = Vec::from_iter(faults.iter().map(|&ends| (ends, share)));
            assert_exact(&Fabric::flat(order.len(), seed).with(&faults));
        }
    }

    #[test]
    fn two_faults_are_both_named(order in shuffled(4), one in share(), other in share(), seed: u8) {
        let [a, b, c, d] = order[..4] else { unreachable!() };
        for [first, second] in [
            [sending(a), sending(b)], [sending(a), receiving(b)], [receiving(a), receiving(b)],
            [sending(a), pair(b, c)], [sending(a), pair(b, a)], [receiving(a), pair(a, b)],
            [pair(a, b), pair(c, d)], [pair(a, b), pair(b, a)], [pair(a, b), pair(a, c)],
        ] {
            assert_exact(&Fabric::flat(order.len(), seed).with(&[(first, one), (second, other)]));
        }
    }

    #[test]
    fn three_hosts_tell_two_faults_wherever_no_other_two_would_look_alike(seed: u8, share in share()) {
        for second in [sending(1), pair(1, 0)] {
            assert_exact(&Fabric::flat(3, seed).with(&[(sending(0), share), (second, share)]));
        }
        assert_exact(&Fabric::flat(3, seed).with(&[(sending(0), 0.5), (pair(1, 2), 0.1)]));
    }

    #[test]
    fn a_pair_much_slower_than_its_slow_host_is_named_too(order in shuffled(3), seed: u8) {
        let (a, b) = (order[0], order[1]);
        for side in [sending(a), receiving(b)] {
            assert_exact(&Fabric::flat(order.len(), seed).with(&[(side, 0.5), (pair(a, b), 0.1)]));
        }
    }

    #[test]
    fn latency_and_wrong_data_accuse_by_themselves(order in shuffled(5), seed: u8) {
        let [a, b, c] = order[..3] else { unreachable!() };
        let flat = || Fabric::flat(order.len(), seed);
        for ends in [sending(a), receiving(a), pair(a, b)] {
            assert_exact(&Fabric { delayed: vec![ends], ..flat() });
            assert_exact(&Fabric { corrupt: vec![ends], ..flat().with(&[(sending(c), 0.5)]) });
        }
    }

    #[test]
    fn switches_are_groups_and_accuse_no_one(
        sizes in prop::collection::vec(2..9usize, 2..5), trunk in select(&[0.6, 0.5, 0.1][..]), seed: u8,
    ) {
        let fabric = Fabric::switched(&sizes, trunk, seed);
        let diagnosis = fabric.diagnosis();
        prop_assert_eq!((diagnosis.suspects, diagnosis.groups), (vec![], fabric.groups()));
    }

    #[test]
    fn no_trunk_accuses_anyone_whatever_its_rate_in_either_direction(
        sizes in prop::collection::vec(2..9usize, 2), out in 0.05..1.5, back in 0.05..1.5, seed: u8,
    ) {
        assert_exact(&Fabric { trunks: vec![out * RATE, back * RATE], ..Fabric::switched(&sizes, 1.0, seed) });
    }

    #[test]
    fn a_fault_is_found_under_a_switch(
        sizes in prop::collection::vec(3..9usize, 2..4), trunk in select(&[0.5, 0.1][..]), share in share(),
        host: Index, seed: u8,
    ) {
        let fabric = Fabric::switched(&sizes, trunk, seed);
        let a = host.index(fabric.switches.len());
        let b = (0..).find(|&b| b != a && fabric.switches[b] == fabric.switches[a]).unwrap();
        for faults in [&[sending(a)][..], &[receiving(a)], &[sending(a), receiving(a)]] {
            assert_exact(&fabric.clone().with(&Vec::from_iter(faults.iter().map(|&ends| (ends, share)))));
        }
        assert_exact(&fabric.with(&[(pair(a, b), share)]));
    }

    #[test]
    fn a_slow_pair_is_found_across_a_trunk(sizes in prop::collection::vec(2..9usize, 2..4), seed: u8) {
        let fabric = Fabric::switched(&sizes, 0.5, seed);
        let b = fabric.switches.iter().position(|&switch| switch != fabric.switches[0]).unwrap();
        assert_exact(&fabric.with(&[(pair(0, b), 0.01)]));
    }

    #[test]
    fn a_sample_of_rounds_finds_a_slow_host(order in shuffled(8), rounds in 4..8usize, seed: u8) {
        let sampled = Fabric { rounds: Some(rounds), ..Fabric::flat(order.len(), seed) };
        for faults in [&[][..], &[(sending(order[0]), 0.5)], &[(sending(order[0]), 0.5), (receiving(order[0]), 0.5)]] {
            assert_exact(&sampled.clone().with(faults));
        }
    }

    #[test]
    fn a_sample_of_rounds_accuses_no_one_under_switches(
        sizes in prop::collection::vec(2..20usize, 2..6), rounds in 3..9usize, seed: u8,
    ) {
        assert_exact(&Fabric { rounds: Some(rounds), ..Fabric::switched(&sizes, 0.4, seed) });
    }

    #[test]
    fn no_pair_is_accused_without_a_retest(hosts in hosts(2), seed: u8) {
        prop_assert_eq!(explain(&Fabric::flat(hosts, seed).in_rounds(), TOLERANCE).suspects, []);
    }

    #[test]
    fn any_matrix_gives_outliers_among_its_hosts(
        hosts in 0..7usize, tolerance in -0.5..1.5,
        links in prop::collection::vec((0..7usize, 0..7usize, prop::num::f64::ANY, 0.0..99.0, any::<bool>()), 0..60),
    ) {
        let mut matrix = Matrix::new(vec!["host".into(); hosts]);
        for (from, to, bandwidth, latency, retested) in links {
            matrix.set(from, to, Link { bandwidth, latency, retested, wrong_data: latency > 95.0 });
        }
        prop_assert!(outliers(&matrix, tolerance).iter().all(|&(from, to)| from != to && from.max(to) < hosts));
        prop_assert!(explain(&matrix, tolerance).suspects.iter().all(|suspect| suspect.links > 0));
    }
}

#[test]
fn a_large_hierarchy_needs_few_retests_across_its_trunks() {
    let fabric = Fabric::switched(&[100, 60, 38, 2], 0.5, 1).with(&[(sending(7), 0.5)]);
    let (matrix, _) = fabric.retested();
    let crosses = |from: usize, to: usize| fabric.switches[from] != fabric.switches[to];
    assert!(matrix.links().filter(|&(from, to, link)| link.retested && crosses(from, to)).count() < 40);
    let diagnosis = explain(&matrix, TOLERANCE);
    assert_eq!((accused(&diagnosis), diagnosis.groups), (fabric.faults(), fabric.groups()));
}

#[test]
fn a_sample_of_a_large_cluster_finds_its_slow_hosts() {
    let fabric = Fabric { rounds: Some(16), ..Fabric::switched(&[200, 200], 0.5, 1) };
    assert_exact(&fabric.with(&[(sending(7), 0.5), (receiving(300), 0.5)]));
}

#[test]
fn the_worst_outlier_comes_first_and_a_suspect_has_its_numbers() {
    let fabric = Fabric::flat(8, 1).with(&[(sending(2), 0.5), (pair(4, 5), 0.1)]);
    assert_eq!(outliers(&fabric.in_rounds(), TOLERANCE)[0], (4, 5));
    let suspects = fabric.diagnosis().suspects;
    let numbers =
        suspects.iter().map(|it| ((it.value.unwrap() / it.typical.unwrap() * 10.0).round(), it.links));
    assert_eq!(Vec::from_iter(numbers), [(5.0, 7), (1.0, 1)]);
}

/// A slow direction may drag the other down a little, as when TCP's acknowledgements wait in its queue.
#[test]
fn a_host_that_is_slow_one_way_is_not_accused_the_other_way() {
    for seed in 0..40 {
        let (a, b) = (usize::from(seed) % 8, usize::from(seed + 3) % 8);
        let faults = [(sending(a), 0.5), (pair(b, (b + 1) % 8), 0.5)];
        let dragged = [faults[0], faults[1], (receiving(a), 0.85), (pair((b + 1) % 8, b), 0.85)];
        let diagnosis = Fabric::flat(8, seed).with(&dragged).diagnosis();
        assert_eq!(accused(&diagnosis), Fabric::flat(8, seed).with(&faults).faults(), "seed {seed}");
    }
}
