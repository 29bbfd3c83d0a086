//! Benchmarks that cannot use all of a job's ranks, under `run`.

use serde_json::{Value, json};

use crate::harness::{Job, Row};

const BRIEFLY: &str = "-c -u 0 -i 2 -x 0 -m 8:8 -W 2";

fn both_ways(hosts: &str, patterns: &str) -> [Job; 2] {
    let inside =
        Job::mpimark(hosts.len(), &format!("run {patterns} {BRIEFLY} --format json")).shim("take_turns");
    [Job::suite(hosts.len(), &format!("{patterns} {BRIEFLY}")), inside].map(|job| job.hosts(hosts))
}

/// The ranks on each host, for the rows of a benchmark that did not use the whole job.
fn hosts_of(results: &Value, benchmark: &str) -> Option<Value> {
    let row =
        results["results"].as_array().unwrap().iter().find(|row| row["benchmark"] == benchmark).unwrap();
    Some(results["setups"][row["setup"].as_u64()? as usize]["hosts"].clone())
}

#[test]
fn a_pair_runs_between_hosts_and_an_odd_rank_is_left_out() {
    for job in both_ways("aabbc", "latency latency_mp bibw put_latency multi_lat mbw_mr allreduce") {
        let outcome = job.shim("trace").run();
        let (rows, results) = (outcome.succeeds().results(), outcome.json());
        assert!(rows.len() == 7 && rows.iter().all(Row::passed), "{outcome}");
        assert_eq!(hosts_of(&results, "put_latency"), Some(json!({"a": 1, "b": 1})));
        assert_eq!(hosts_of(&results, "multi_lat"), Some(json!({"a": 2, "b": 2})));
        assert_eq!(hosts_of(&results, "allreduce"), None);

        let callers =
            |call: &str| Vec::from_iter((0..5).filter(|&rank| outcome.trace(rank).contains(&call.into())));
        assert_eq!([callers("Win_allocate"), callers("Send")], [vec![0, 2], vec![0, 1, 2, 3]]);
    }
}

#[test]
fn a_pairs_rows_meet_those_of_a_job_of_two() {
    let results = |hosts: &str| {
        let job = Job::suite(hosts.len(), "latency latency_mt -m 8:8 -i 2 -x 0").hosts(hosts);
        job.run().succeeds().stdout.clone()
    };
    let compare = Job::alone("compare two four --threshold 1000000");
    let outcome = compare.file("two", &results("ab")).file("four", &results("aabb")).run();
    assert!(!outcome.succeeds().stdout.contains("only in"), "{outcome}");
}

#[test]
fn wrong_data_in_a_pair_fails_its_row_and_the_job_goes_on() {
    for job in both_ways("aab", "latency barrier") {
        let rows = job.shim("damage").env("RECEIVED_2", "byte 1").run().exits(1).results();
        assert!(rows[0].failed() && rows[1].passed(), "{rows:?}");
    }
}

#[test]
fn a_single_benchmark_points_to_run() {
    Job::mpimark(3, "latency").run().exits(2).says_once("or use `mpimark run`");
}

#[test]
fn a_hub_is_part_of_the_key_and_must_be_a_host_of_the_job() {
    let run = |hub| Job::suite(2, &format!("bw_fan_in barrier {BRIEFLY} --hub {hub}")).hosts("ab").run();
    let rows = run("B").succeeds().rows();
    assert_eq!([&rows[0]["parameters"]["hub"], &rows[1]["parameters"]["hub"]], [&json!("b"), &Value::Null]);
    run("z").exits(2).says_once("--hub z is no host of this job");
}
