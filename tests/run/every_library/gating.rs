//! Each feature is on or off by its own symbols.

use crate::harness::{Job, library, skip};

/// Expects a row if the library has any of these symbols, and otherwise a refusal that names the first.
fn runs_or_names(command: &str, symbols: &[&str]) {
    let outcome = Job::osu(2, &format!("{command} -m 8:8 -i 2 -x 1")).run();
    if symbols.iter().any(|symbol| library::has(symbol)) {
        assert_eq!(outcome.succeeds().sizes(), [8], "{outcome}");
    } else {
        outcome.exits(77).says_once(symbols[0]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn sessions_and_persistent_collectives_do_not_depend_on_each_other() {
    runs_or_names("latency -I", &["MPI_Session_init"]);
    runs_or_names("bcast_persistent", &["MPI_Bcast_init", "MPIX_Bcast_init"]);

    let halves = [library::has("MPI_Session_init"), library::enables("bcast_persistent")];
    if library::is("Intel MPI 2021.11") {
        assert_eq!(halves, [true, false]);
    } else if library::is("Open MPI 4.1") {
        assert_eq!(halves, [false, true]);
    }
}

#[test]
fn large_counts_are_gated_by_the_form_that_is_called() {
    runs_or_names("latency --large-count", &["MPI_Send_c"]);
    runs_or_names("allreduce --large-count", &["MPI_Allreduce_c"]);
}

#[test]
fn a_session_never_touches_the_world() {
    let rejecting = |job: Job| job.shim("misbehave").shim("trace").env("FAULT", "no world").run();
    rejecting(Job::osu(2, "latency -m 8:8 -i 1")).exits(1);
    if !library::has("MPI_Session_init") {
        return skip("this library has no sessions");
    }
    let patterns = "latency bw allreduce ibcast neighbor_alltoall put_latency";
    let outcome = rejecting(Job::suite(2, &format!("{patterns} -I -c -m 8:8 -i 1 -x 0")));
    assert_eq!(outcome.succeeds().results().iter().filter(|row| row.passed()).count(), 6, "{outcome}");
    assert!(outcome.trace(0).contains(&"Session_init".into()));
}
