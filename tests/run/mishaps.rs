//! When the library, the launcher or the reader of stdout lets a run down.

use std::path::Path;

use crate::harness::{Job, PROGRAM, library, skip_for_want_of};

#[test]
fn an_mpi_error_names_call_and_rank_and_keeps_the_earlier_rows() {
    for (benchmark, call, rank) in
        [("latency", "MPI_Send", 1), ("allreduce", "MPI_Allreduce", 0), ("put_latency", "MPI_Put", 0)]
    {
        let job = Job::osu(2, &format!("{benchmark} -m 4:64 -i 2 -x 0 -o rows.json")).shim("misbehave");
        let outcome = job.settings(&format!("FAULT_{rank}=error CALL={call} ONLY=5")).run();
        outcome.exits(1).says_once(&format!("rank {rank}: {benchmark}: size 16: {call} failed with error"));
        assert!(outcome.stderr.to_lowercase().contains("invalid communicator"), "{outcome}");
        assert_eq!(outcome.sizes(), [4, 8]);
        assert!(outcome.file("rows.json").is_some_and(|rows| rows.contains("\"size\": 4,")), "{outcome}");
    }
}

#[test]
fn another_mpis_launcher_is_noticed_and_the_right_one_named() {
    let foreign = if library::is("Open MPI") { "/usr/bin/mpiexec.mpich" } else { "/usr/bin/mpiexec.openmpi" };
    if !Path::new(foreign).exists() {
        return skip_for_want_of(foreign);
    }
    // This one would run happily on a single rank.
    let outcome = Job::osu(2, "hello").launcher(foreign).run();
    assert!(outcome.status != Some(0) && outcome.stdout.is_empty(), "{outcome}");
    outcome.says_once(&format!("start it with {}", library::LAUNCHER));
}

#[test]
fn a_reader_that_leaves_ends_the_run_quietly() {
    // The pipe's only reader has gone before the program starts, and the iterations would take days.
    let script = format!("exec > >(:); wait $!; exec '{PROGRAM}' latency -i 1000000000000");
    let outcome = Job::of(2, "bash", &shell_words::join(["-c", &script])).run();
    assert_eq!((&*outcome.succeeds().stderr, outcome.stragglers), ("", 0));
}
