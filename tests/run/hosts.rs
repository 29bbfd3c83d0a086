//! Heterogeneity, with fingerprints that a shim substitutes.

use std::path::Path;

use serde_json::json;

use crate::harness::{Job, PROGRAM, skip_for_want_of};

/// Ranks 0 and 1 on one host, and 2 and 3 on another, where rank 3 is foreign.
fn mixed(job: Job) -> Job {
    job.shim("foreign")
        .env("FOREIGN_3", 1)
        .shim("machine")
        .env("HOST", "a")
        .env("HOST_2", "b")
        .env("HOST_3", "b")
}

#[test]
fn hosts_gives_the_answer_for_the_world_and_for_each_node() {
    let survey = mixed(Job::mpimark(4, "hosts --format json")).run().succeeds().json();
    let classes: Vec<_> = survey["ranks"].as_array().unwrap().iter().map(|rank| &rank["class"]).collect();
    assert_eq!(classes, [0, 0, 0, 1]);
    assert_eq!(survey["heterogeneous"], true);
    let node = |host, heterogeneous| json!({"host": host, "ranks": 2, "heterogeneous": heterogeneous});
    assert_eq!(survey["nodes"], json!([node("a", false), node("b", true)]));
}

#[test]
fn host_names_alone_make_no_world_heterogeneous() {
    let outcome = Job::mpimark(2, "hosts").shim("machine").env("HOST_1", "other").run();
    assert!(
        outcome
            .succeeds()
            .stdout
            .contains("world: homogeneous\nnode host: homogeneous\nnode other: homogeneous")
    );
}

#[test]
fn results_record_a_mixed_world_and_validation_refuses_it() {
    let run = mixed(Job::mpimark(4, "bcast -m 1:1 -i 1 -x 0 --format json")).run().succeeds().json();
    assert_eq!(run["run"]["heterogeneous"], true);
    mixed(Job::mpimark(4, "bcast -c")).run().exits(77).says_once("represent data differently");
}

#[test]
fn a_part_of_a_mixed_world_can_be_homogeneous() {
    let example = Path::new(PROGRAM).with_file_name("examples").join("heterogeneous");
    if !example.exists() {
        return skip_for_want_of("the examples, which a plain `cargo test` builds");
    }
    let outcome = mixed(Job::of(4, example, "")).run();
    for (rank, half) in [false, true, false, true].into_iter().enumerate() {
        assert!(
            outcome.succeeds().stdout.contains(&format!("rank {rank}: world true, half {half}")),
            "{outcome}"
        );
    }
}
