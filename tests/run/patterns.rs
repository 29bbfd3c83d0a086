//! The benchmarks that OMB lacks: their arithmetic on a virtual clock, and a fault that each one's validation catches.

use std::collections::BTreeSet;

use crate::harness::{Job, library};
use crate::injected_faults::{FLAGS, expect_failures, whole_buffer_patterns};

/// Ranks, benchmarks with their flags, the microseconds that calls cost, and each one's mean with what stands beside it.
#[rustfmt::skip]
const TIMINGS: &[(usize, &str, &str, &str)] = &[
    // An exchange is timed whole on every rank, and the ranks are averaged.
    (3, "sendrecv random_pairs", "MPI_Sendrecv=10 MPI_Sendrecv_2=40 MPI_Barrier=9000", "20"),
    (3, "exchange", "MPI_Isend=1 MPI_Recv=3 MPI_Waitall=5", "13"),
    (2, "pingping pingping_any_source", "MPI_Isend=1 MPI_Recv=3 MPI_Waitall=5", "9"),
    (2, "latency_any_source", "MPI_Send=4 MPI_Recv=6", "5"),
    (3, "stencil2d", "MPI_Isend=1 MPI_Irecv=2 MPI_Waitall=10", "32"),
    (3, "stencil3d", "MPI_Isend=1 MPI_Irecv=2 MPI_Waitall=10", "38"),
    // Filling and emptying the queue does not count.
    (2, "match_posted match_unexpected --queue 3", "MPI_Send=2,2,20,20 MPI_Isend=9000 MPI_Irecv=9000", "10 empty_queue=1"),
    // 3 threads with 4 messages of 1000 bytes each, in 20 us.
    (2, "rate_mt rate_mt_comms --threads 3 -W 4", "MPI_Isend=1 MPI_Waitall=10 MPI_Recv=6", "600"),

    (3, "put_all get_all", "MPI_Put=2 MPI_Get=2 MPI_Win_flush_all=3 MPI_Win_lock_all=9000", "7"),
    (2, "rput_latency", "MPI_Rput=1 MPI_Wait=2 MPI_Win_flush=4", "7"),
    (2, "rget_latency", "MPI_Rget=1 MPI_Wait=2 MPI_Win_flush=9000", "3"),
    (2, "get_bibw -W 4", "MPI_Get=1 MPI_Win_wait=16", "400"),
    (3, "fop_counter", "MPI_Fetch_and_op=2 MPI_Fetch_and_op_0=8 MPI_Win_flush=3", "7"),
    (3, "shared_copy", "MPI_Win_sync=2 MPI_Barrier=5", "9"),
    // Computing reads the clock, so a reading must cost something.
    (2, "put_passive", "MPI_Wtime=1 MPI_Put=499,499,1999,1999", "2000 computation=2000 idle_target=500"),
    (2, "partitioned_bw --threads 1", "MPI_Wtime=0.01 MPI_Send=80 MPI_Wait=5 MPI_Recv=20", "8 bare_send=10 plain_send=5"),

    (3, "comm_dup comm_split", "MPI_Comm_dup=7 MPI_Comm_split=7 MPI_Barrier=9000", "7"),
    (3, "win_create win_allocate", "MPI_Win_create=7 MPI_Win_allocate=7 MPI_Win_free=2", "9"),
    (3, "session_init", "MPI_Session_init=7 MPI_Comm_create_from_group=2 MPI_Session_finalize=1", "10"),
    // The first start is 94 us behind a blocking call, and each later one gains 4.
    (3, "allreduce_setup alltoall_setup bcast_setup",
     "MPI_Allreduce=10 MPI_Alltoall=10 MPI_Bcast=10 MPI_Start=1 MPI_Wait=5 MPI_Request_free=98",
     "104 blocking_call=10 later_start=6 starts_to_pay_off=25"),
    (1, "reduce_local pack", "MPI_Reduce_local=3 MPI_Pack=3 MPI_Unpack=9000", "3"),
    (1, "unpack", "MPI_Unpack=3 MPI_Pack=9000", "3"),

    // 3000 bytes in 30 us. The plain calls cost nothing but their barrier.
    (3, "file_write file_write_all", "MPI_File_write_at=5 MPI_File_write_at_all=5 MPI_File_sync=15 MPI_Barrier=10", "100 pwrite=300"),
    (3, "file_read file_read_all", "MPI_File_read_at=20 MPI_File_read_at_all=20 MPI_File_sync=9000 MPI_Barrier=10", "100 pread=300"),
    // Nothing overlaps on this clock, so computing doubles the time.
    (2, "file_iwrite file_iwrite_all", "MPI_Wtime=0.1 MPI_Wait=400 MPI_File_sync=600", "2000"),
    (2, "file_iread file_iread_all", "MPI_Wtime=0.1 MPI_Wait=400 MPI_File_sync=9000", "800"),

    // Each group is a world of its own, and the row is over all ranks.
    (4, "allreduce --groups 2", "MPI_Allreduce=10 MPI_Allreduce_3=50", "20"),
];

/// Ranks, benchmarks, and how their calls misbehave. The other patterns meet every kind of damage in `injected_faults`.
#[rustfmt::skip]
const FAULTS: &[(usize, &str, &str)] = &[
    (2, "stencil2d stencil3d", "FAULT='wrong argument 4' CALL=MPI_Isend"),
    (3, "stencil2d stencil3d", "FAULT=skipped CALL=MPI_Isend,MPI_Irecv"),
    (3, "put_all get_all fop_counter", "FAULT_2=dropped"),
    (2, "rput_latency rget_latency put_passive get_bibw", "FAULT=skipped CALL=MPI_Rput,MPI_Rget,MPI_Put,MPI_Get"),
    (3, "fop_counter", "FAULT_1=twice ONLY=1"),
    (2, "shared_copy", "FAULT='wrong argument 1' CALL=MPI_Win_shared_query"),
    (3, "comm_dup comm_split session_init", "FAULT=alone CALL=MPI_Comm_dup,MPI_Comm_split,MPI_Group_from_session_pset"),
    (3, "win_create win_allocate", "FAULT_1=dropped"),
    (3, "allreduce_setup alltoall_setup bcast_setup", "FAULT=skipped CALL=MPI_Start"),
    (1, "reduce_local pack", "FAULT=skipped CALL=MPI_Reduce_local,MPI_Pack"),
    (1, "unpack", "FAULT=skipped CALL=MPI_Unpack"),
    (3, "file_write file_iwrite", "FAULT_2='wrong argument 1' CALL=MPI_File_write_at,MPI_File_iwrite_at"),
    (3, "file_write_all file_iwrite_all", "FAULT_2='wrong argument 1' CALL=MPI_File_write_at_all,MPI_File_iwrite_at_all"),
    (3, "file_read", "FAULT_1='wrong argument 1' CALL=MPI_File_read_at"),
    (3, "file_iread", "FAULT_1=skipped CALL=MPI_File_iread_at"),
    (3, "file_read_all file_iread_all", "FAULT_1='wrong argument 1' CALL=MPI_File_read_at_all,MPI_File_iread_at_all"),
];

fn names(command: &str) -> impl Iterator<Item = &str> {
    command.split(' ').take_while(|word| !word.starts_with('-'))
}

fn expect_timings(is_chosen: impl Fn(&str) -> bool) {
    for &(ranks, command, costs, expected) in TIMINGS.iter().filter(|row| names(row.1).any(&is_chosen)) {
        let job = Job::suite(ranks, &format!("{command} -m 1000:1000 -i 2 -x 0")).shim("clock");
        let outcome = job.settings(costs).run();
        let rows = outcome.succeeds().rows();
        assert_eq!(rows.len(), names(command).count(), "{outcome}");
        for row in rows {
            for figure in expected.split(' ') {
                let (actual, value) = match figure.split_once('=') {
                    Some((name, value)) => (&row["beside"][name], value),
                    None => (&row["mean"], figure),
                };
                let share = actual.as_f64().unwrap_or(0.0) / value.parse::<f64>().unwrap();
                assert!((share - 1.0).abs() < 0.003, "{figure} with {costs}: {row}");
            }
        }
    }
}

fn expect_faults_to_be_caught(is_chosen: impl Fn(&str) -> bool) {
    for &(ranks, command, fault) in FAULTS.iter().filter(|row| names(row.1).any(&is_chosen)) {
        // At this size a cube has more than one cell, and so its faces differ.
        let job =
            Job::suite(ranks, &format!("{command} {}", FLAGS.replace("8168", "8160"))).shim("misbehave");
        expect_failures(job.settings(fault), ranks, |_| false);
    }
}

#[test]
fn each_is_timed_by_its_rule() {
    expect_timings(library::enables);
}

#[test]
fn each_notices_a_call_that_goes_wrong() {
    expect_faults_to_be_caught(library::enables);
}

/// Not every library has these two, so they are tried on each that does.
pub fn expect_the_newest_to_be_timed_and_validated() {
    let is_chosen = |name: &str| ["session_init", "partitioned_bw"].contains(&name) && library::enables(name);
    expect_timings(is_chosen);
    expect_faults_to_be_caught(is_chosen);
    if is_chosen("partitioned_bw") {
        let job = Job::suite(2, &format!("partitioned_bw {FLAGS}")).shim("damage");
        expect_failures(job.env("RECEIVED", "last byte"), 2, |_| false);
    }
}

#[test]
fn none_is_left_out() {
    let all = BTreeSet::from_iter(library::BEYOND_OMB.into_iter().flat_map(library::family));
    assert!(all.is_subset(&TIMINGS.iter().flat_map(|row| names(row.1)).collect()));
    assert_eq!(all, FAULTS.iter().flat_map(|row| names(row.1)).chain(whole_buffer_patterns()).collect());
}

#[test]
fn a_put_says_whether_it_waited_for_its_target() {
    for (costs, note) in
        [("10", "completed while its target computed"), ("10,10,800,800", "waited for its target")]
    {
        let job = Job::mpimark(2, "put_passive -m 8:8 -i 2 -x 0 --format json").shim("clock");
        let row = &job.env("MPI_Wtime", 1).env("MPI_Put", costs).run().succeeds().rows()[0];
        assert_eq!(row["note"], format!("the put {note}"));
    }
}

#[test]
fn the_memory_limit_goes_by_the_size_of_a_group() {
    let outcome = Job::suite(4, "alltoall --groups 2 -M 1M -m 512K:1M -i 1 -x 0").run();
    let skipped = Vec::from_iter(outcome.succeeds().results().iter().map(|row| row.skipped()));
    assert_eq!(skipped, [false, true], "{outcome}");
}

#[test]
fn buffers_of_several_threads_cannot_be_cold() {
    Job::mpimark(2, "rate_mt --cold --threads 2").run().exits(2).says_once("only one thread's buffers");
}
