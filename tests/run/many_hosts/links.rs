//! `links` and `accept` on links that are really slow or dead.
//!
//! Sound links are limited to a rate that a busy machine still reaches, and faults lie far below it. So these are
//! no race against the clock. `cargo xtask bench links` has the faults that are only half as fast.

use serde_json::{Value, json};

use crate::accept::{BRIEFLY, endings};
use crate::harness::Job;
use crate::harness::cluster::{Cluster, HOSTS};
use crate::links::{pairs, stored, suspects};

const LINKS: &str = "links -m 256K --tolerance 60 --format json";
const FAULT: &str = "16mbit";

pub fn limit_all(cluster: &Cluster) {
    HOSTS.iter().for_each(|host| cluster.slow(host, "160mbit"));
}

fn has_no_link_of(results: &Value, host: &str) -> bool {
    pairs(results).iter().all(|pair| !pair.contains(host))
}

#[test]
fn a_slow_sender_a_slow_receiver_and_a_slow_pair_are_told_apart() {
    let Some(cluster) = Cluster::take() else { return };
    limit_all(&cluster);
    cluster.slow_sending("n2", FAULT);
    cluster.slow_receiving("n5", FAULT);
    cluster.slow_pair("n7", "n3", FAULT);
    let outcome = cluster.on(&HOSTS).with_host_file(Job::alone(LINKS)).run();
    assert_eq!(suspects(&outcome.exits(1).json()), ["n2>* slow", "*>n5 slow", "n7>n3 slow"], "{outcome}");
    assert_eq!(pairs(&outcome.json()).len(), 56);
}

#[test]
fn sound_hosts_pass_in_an_allocation_and_under_srun() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    limit_all(&cluster);
    let hosts = cluster.on(&HOSTS[2..5]).per_host(2);
    for job in [hosts.salloc(&format!("{LINKS} --launcher srun")), hosts.srun(LINKS)] {
        let results = job.run().succeeds().json();
        assert_eq!(pairs(&results), ["n3n4", "n3n5", "n4n3", "n4n5", "n5n3", "n5n4"]);
    }
}

#[test]
fn two_switches_are_groups_and_no_host_is_accused() {
    let Some(cluster) = Cluster::take() else { return };
    limit_all(&cluster);
    cluster.split(&["n2", "n4", "n5"], "32mbit");
    let outcome = cluster.on(&HOSTS[..6]).with_host_file(Job::alone(LINKS)).run();
    assert_eq!(
        outcome.succeeds().json()["groups"],
        json!([["n1", "n3", "n6"], ["n2", "n4", "n5"]]),
        "{outcome}"
    );
}

#[test]
fn a_host_that_is_cut_off_is_named_and_the_others_are_measured() {
    let Some(cluster) = Cluster::take() else { return };
    limit_all(&cluster);
    cluster.cut("n3");
    let outcome = cluster.on(&HOSTS[..4]).with_host_file(Job::alone(&format!("{LINKS} --timeout 8"))).run();
    let results = outcome.exits(1).says_once("1 suspect: n3 (cut off)").json();
    assert_eq!(suspects(&results), ["n3>* cut-off", "*>n3 cut-off"]);
    assert!(pairs(&results).len() == 6 && has_no_link_of(&results, "n3"), "{outcome}");
}

#[test]
fn a_pair_that_passes_next_to_nothing_is_named_and_the_results_are_incomplete() {
    let Some(cluster) = Cluster::take() else { return };
    // The limiter's burst lets MPI start, and then one message would take over 20 s.
    cluster.slow_pair("n2", "n4", "64kbit");
    let outcome = cluster.on(&HOSTS[..4]).with_host_file(Job::alone(&format!("{LINKS} --timeout 8"))).run();
    assert!(outcome.status != Some(0) && outcome.stderr.contains("from n2 to n4 has not ended"), "{outcome}");
    assert_eq!(outcome.json()["run"]["complete"], false);
}

#[test]
fn accept_goes_on_without_a_host_that_is_cut_off() {
    let Some(cluster) = Cluster::take() else { return };
    limit_all(&cluster);
    cluster.cut("n2");
    let accept = Job::alone(&format!("accept -o out {BRIEFLY} --tolerance 60 --timeout 8"));
    let outcome = cluster.on(&HOSTS[..4]).with_host_file(accept).run();
    let expected = ["hosts FAILED", "features ok", "check ok", "links FAILED", "survey ok"];
    assert_eq!(endings(outcome.exits(1)), expected, "{outcome}");
    assert!(has_no_link_of(&stored(&outcome, "out/links.json"), "n2"));
    assert_eq!(stored(&outcome, "out/results.json")["run"]["hosts"], json!(["n1", "n3", "n4"]));
}
