//! Rows that take longer than `--timeout`, and get on all the while.

use crate::harness::Job;

/// The shim makes each call sleep for a millisecond.
#[test]
fn a_long_row_is_no_hang() {
    let job = Job::suite(2, "latency -m 8:8 -i 1500 -x 0 --timeout 2").shim("misbehave");
    assert_eq!(job.settings("FAULT=slow CALL=MPI_Send").run().succeeds().rows()[0]["iterations"], 1500);
}
