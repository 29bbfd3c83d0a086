//! PAPI's events and the library's own variables.

use serde_json::json;

use crate::harness::{Job, has_header, library, shim, skip};

fn with_stand_in(job: Job) -> Job {
    job.env("LD_LIBRARY_PATH", shim::disguised("papi_library", "libpapi.so")).shim("papi_library")
}

#[test]
fn only_the_timed_calls_count_and_json_has_the_ranks_mean_for_an_iteration() {
    if !has_header("papi.h") {
        return;
    }
    let command = "allreduce -m 8:8 -i 5 -x 3 -c -P MPI_Allreduce,MPI_Barrier --format json";
    let outcome = with_stand_in(Job::mpimark(3, command)).run();
    assert_eq!(outcome.succeeds().rows()[0]["counters"], json!({"MPI_Allreduce": 20.0, "MPI_Barrier": 0.0}));
}

#[test]
fn ombs_file_has_each_ranks_total_at_each_size() {
    const TABLE: &str = "
>>===============================================================>>
PAPI Event Name               Rank:0            Rank:1
MPI_Send                          50               100
##===============================================================##

";
    if !has_header("papi.h") {
        return;
    }
    for (flag, file) in [("MPI_Send", "papi_output.out"), ("MPI_Send:counts", "counts")] {
        let outcome = with_stand_in(Job::osu(2, &format!("latency -m 8:16 -i 5 -x 3 -P {flag}"))).run();
        assert_eq!(outcome.succeeds().file(file).unwrap(), format!("Size: 8{TABLE}Size: 16{TABLE}"));
    }
}

#[test]
fn an_event_that_cannot_be_counted_is_refused_by_name() {
    if !has_header("papi.h") {
        return;
    }
    let latency = |events| Job::mpimark(2, &format!("latency -m 8:8 -P {events}"));
    latency("PAPI_NO_SUCH").run().exits(77).says_once("cannot count PAPI_NO_SUCH");
    let outcome = with_stand_in(latency("MPI_Send,MPI_Recv,MPI_Wait")).run();
    outcome.exits(77).says_once("cannot count MPI_Wait: it cannot be counted beside the others");
}

#[test]
fn a_real_event_grows_with_the_work() {
    if !has_header("papi.h") {
        return;
    }
    let outcome =
        Job::mpimark(1, "reduce_local -m 4:4M:1048576 -i 3 -P perf::TASK-CLOCK --format json").run();
    if outcome.status == Some(77) {
        return skip(&format!("this machine counts no events: {}", outcome.stderr));
    }
    let counts = Vec::from_iter(
        outcome.succeeds().rows().iter().map(|row| row["counters"]["perf::TASK-CLOCK"].as_f64()),
    );
    assert!(matches!(counts[..], [Some(small), Some(large)] if 0.0 < small && small < large), "{outcome}");
}

#[test]
fn a_performance_variable_is_listed_and_read_and_controls_are_recorded() {
    const QUEUE: &str = "pml_ob1_unexpected_msgq_length";
    Job::mpimark(2, "latency -m 8:8 --pvar nonesuch").run().exits(77).says_once("nonesuch");
    if !library::is("Open MPI") {
        return skip("the variables that this test knows are Open MPI's");
    }
    assert!(Job::mpimark(2, "hosts --verbose").run().succeeds().stdout.contains(QUEUE));
    let job =
        Job::mpimark(2, &format!("match_unexpected --queue 50 -m 8:8 -i 4 --pvar {QUEUE} --format json"));
    let outcome = job.env("OMPI_MCA_coll_tuned_priority", 31).run();
    // The next message of the ping-pong may be waiting too.
    let length = outcome.succeeds().rows()[0]["counters"][QUEUE].as_f64().unwrap();
    assert!((50.0..=52.0).contains(&length), "{outcome}");
    assert_eq!(outcome.json()["run"]["controls"]["coll_tuned_priority"], "31");
}
