//! A host that is cut off or lacks a file is named, and the library is not blamed.

use std::fs;

use serde_json::json;

use super::{BRIEFLY, expect_validated, run_with_pause};
use crate::harness::cluster::Cluster;
use crate::harness::{Job, Outcome, PROGRAM};
use crate::supervision::{THREE, verdicts};

const HOSTS: [&str; 3] = ["n1", "n2", "n3"];

/// Expects a check that gave its first verdict and no other.
#[track_caller]
pub fn expect_rest_not_run(outcome: &Outcome) {
    outcome.exits(2).says_once("collective/bcast and what follows were not run");
    assert_eq!((verdicts(outcome), &outcome.json()["complete"]), (vec!["works".into()], &json!(false)));
}

#[test]
fn a_host_that_is_cut_off_during_a_check_is_named_with_its_ranks() {
    let Some(cluster) = Cluster::take() else { return };
    let job = Job::alone(&format!("{THREE} --timeout 4 --format json"));
    let outcome = run_with_pause(cluster.on(&HOSTS).per_host(2).casualty("wait").with_host_file(job), || {
        cluster.cut("n2")
    });
    expect_rest_not_run(&outcome);
    outcome.says_once("cannot run an MPI job on n2, where ranks 2-3 stopped");
}

/// A launcher that runs the shell's `command` between its first launch and the next.
fn after_one_launch(job: Job, command: &str) -> Job {
    let launcher = crate::harness::library::LAUNCHER;
    job.file("relay", &format!("if test -e used; then {command}; fi; touch used; exec '{launcher}' \"$@\""))
}

#[test]
fn a_host_that_is_cut_off_between_two_launches_costs_no_check_its_verdict() {
    let Some(cluster) = Cluster::take() else { return };
    let job = Job::alone("check collective/bcast startup --launcher 'sh relay' --format json");
    let job = after_one_launch(job, "touch hanging; until test -e go-on; do sleep 0.01; done");
    let outcome = run_with_pause(cluster.on(&HOSTS).with_host_file(job), || cluster.cut("n3"));
    outcome.exits(2).says_once("and what follows were not run: sh cannot run an MPI job on n3;");
    assert_eq!((verdicts(&outcome), &outcome.json()["complete"]), (vec!["works".into()], &json!(false)));
}

#[test]
fn a_crash_on_healthy_hosts_is_still_the_checks() {
    let Some(cluster) = Cluster::take() else { return };
    let job = Job::alone(&format!("{THREE} --format json"));
    let outcome = cluster.on(&HOSTS).casualty("crash").with_host_file(job).run();
    assert_eq!(verdicts(outcome.exits(1)), ["works", "crash", "works"], "{outcome}");
}

#[test]
fn a_host_that_lacks_the_program_is_named_in_the_launchers_words() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    for host in ["n1", "n2"] {
        fs::copy(PROGRAM, cluster.local_folder_of(host).join("mpimark")).unwrap();
    }
    let program = cluster.local_folder().join("mpimark").display().to_string();
    let run = |flags| Job::script(&format!("{program} run barrier {flags}"));
    for job in
        [cluster.on(&HOSTS).with_host_file(run("")), cluster.on(&HOSTS).in_allocation(run("--launcher srun"))]
    {
        let outcome = job.run();
        outcome.exits(2).says_once("barrier and what follows were not run").says_once("an MPI job on n3;");
        assert!(outcome.stderr.contains(&program) && outcome.stdout.is_empty(), "{outcome}");
    }
}

#[test]
fn an_input_is_needed_only_on_the_first_host() {
    let Some(cluster) = Cluster::take() else { return };
    fs::write(cluster.local_folder_of("n1").join("graph"), "0, 1\n1, 2\n2, 0\n").unwrap();
    let graph = cluster.local_folder().join("graph");
    let job = Job::alone(&format!("run neighbor_alltoall -N graph:{} {BRIEFLY}", graph.display()));
    expect_validated(cluster.on(&HOSTS).with_host_file(job), &HOSTS);
}

#[test]
fn a_program_that_is_rebuilt_between_two_launches_ends_the_check() {
    let Some(cluster) = Cluster::take() else { return };
    let job = Job::script("cp \"$0\" mpimark; ./mpimark check collective/bcast startup --format json");
    let program = job.folder().join("mpimark");
    let outcome = run_with_pause(cluster.on(&HOSTS).casualty("wait").with_host_file(job), || {
        fs::remove_file(&program).unwrap();
        fs::write(&program, "half of another build").unwrap();
    });
    outcome.exits(2).says_once("the rest was not run").says_once("was rebuilt or removed");
    assert_eq!((verdicts(&outcome), &outcome.json()["complete"]), (vec!["works".into()], &json!(false)));
}
