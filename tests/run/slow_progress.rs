//! Rows that take longer than `--timeout`, and get on all the while.

use crate::harness::Job;
use crate::harness::cluster::Cluster;

/// The shim makes each call sleep for a millisecond.
#[test]
fn a_long_row_is_no_hang() {
    let job = Job::suite(2, "latency -m 8:8 -i 1500 -x 0 --timeout 2").shim("misbehave");
    assert_eq!(job.settings("FAULT=slow CALL=MPI_Send").run().succeeds().rows()[0]["iterations"], 1500);
}

/// An iteration moves 3 MiB at 2.5 MB/s, so that no more than four fit the time for a row's fewest samples.
#[test]
fn a_fan_on_a_slow_link_gives_a_result_from_few_iterations() {
    let Some(cluster) = Cluster::take() else { return };
    cluster.slow("n1", "20mbit");
    let run = Job::alone("run bw_fan_in -n 4 -m 1M:1M -W 1 --timeout 4 --format json");
    let row = &cluster.on(&["n1", "n2", "n3", "n4"]).with_host_file(run).run().succeeds().rows()[0];
    assert!(row["iterations"].as_u64().unwrap() <= 4 && row["settled"] == false, "{row}");
}
