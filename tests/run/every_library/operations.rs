//! Every operation on every type, in reductions and in atomics.

use super::known_faults::{Setting, judge};
use crate::harness::{Job, Row, library};

const SWEEP: &str = "-c -u 0 -x 0 -T all --op all -m 64:64";

/// The pairs that the standard allows: 18 integer types, bool, 3 real and 3 complex types.
const REDUCTIONS: usize = 18 * 10 + 3 + 3 * 4 + 3 * 2;
const TYPES: usize = 18 + 1 + 3 + 3;

fn count(rows: &[Row], benchmark: &str) -> usize {
    rows.iter().filter(|row| row.benchmark == benchmark && !row.skipped()).count()
}

#[test]
fn reductions_fail_only_where_the_library_does() {
    let rows = judge(&Job::suite(2, &format!("allreduce {SWEEP} -i 2")).run(), Setting::PLAIN);
    assert_eq!(count(&rows, "allreduce"), REDUCTIONS);
}

#[test]
fn the_local_model_agrees_with_mpi_reduce_local() {
    let job = Job::suite(2, &format!("allreduce {SWEEP} -i 2")).shim("misbehave");
    let rows = judge(&job.env("FAULT", "local arithmetic").run(), Setting::PLAIN);
    assert_eq!(count(&rows, "allreduce"), REDUCTIONS);
}

#[test]
fn atomics_fail_only_where_the_library_does() {
    for (window, name, pairs) in
        [("allocate", "acc_latency", REDUCTIONS + TYPES), ("create", "fop_latency", REDUCTIONS + 2 * TYPES)]
    {
        let job = Job::suite(2, &format!("{name} cas_latency {SWEEP} -i 12 -w {window}"));
        let rows = judge(&job.run(), Setting { window, ..Setting::PLAIN });
        assert_eq!(count(&rows, name), pairs);

        let crashed = rows.iter().any(|row| row.benchmark == "cas_latency" && row.detail.contains("crashed"));
        assert!(crashed || count(&rows, "cas_latency") == 18 + 1);
        assert!(crashed || window != "allocate" || !library::is("Open MPI 4.1"));
    }
}

/// Other suites fail these: their sums overflow, or they expect data where a rank receives none.
#[test]
fn a_healthy_library_passes_the_awkward_cases() {
    for (ranks, arguments) in [
        (3, "allreduce reduce -T int8,uint8,int16 -m 4K:4K -i 2"),
        (3, "reduce_scatter reduce_scatter_block ireduce_scatter -m 4:8 -i 2"),
        (2, "fop_latency acc_latency -s lock -T int8,uint8,float -m 4:4 -i 600"),
    ] {
        let outcome = Job::suite(ranks, &format!("{arguments} -c -u 0 -x 0")).run();
        let rows = outcome.succeeds().results();
        assert!(rows.len() == 6 && rows.iter().all(Row::passed), "{outcome}");
    }
}
