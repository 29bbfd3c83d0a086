//! `run --limits`, on the virtual clock.

use crate::harness::{Job, Outcome};
use crate::links::stored;

/// `bw` has 200 MB/s, and `latency` 5 us.
fn run(flags: &str, limits: &str) -> Outcome {
    let job = Job::alone(&format!("run bw latency -m 1000:1000 -W 4 -i 2 -x 0 --limits l.toml {flags}"));
    job.shim("clock").settings("MPI_Waitall=20 MPI_Send=10").file("l.toml", limits).run()
}

#[test]
fn rows_within_their_bounds_pass() {
    let limits = "[[limit]]\nbenchmark = 'bw'\nmin = '199 MB/s'\n[[limit]]\nbenchmark = 'latency'\nmax = 5.1";
    run("", limits).succeeds();
}

#[test]
fn a_row_past_its_bound_is_a_finding_in_the_text_the_file_and_the_status() {
    let limits = "[[limit]]\nbenchmark = 'bw'\nsize = 1000\nmin = '0.3 GB/s'";
    let breach = "200.0 MB/s, but the limit on line 1 is at least 300 MB/s";
    let outcome = run("-o out.json", limits);
    assert!(outcome.exits(1).says_once(breach).stdout.contains(breach), "{outcome}");
    let stored = &stored(&outcome, "out.json")["breaches"][0];
    assert!(stored["bound"] == "at least 300 MB/s" && stored["line"] == 1, "{stored}");
}

#[test]
fn a_bound_that_matches_no_row_is_an_error() {
    for (limit, cause) in [
        ("benchmark = 'bibw'", "bibw"),
        ("benchmark = 'bw'\nsize = '4M'", "4M"),
        ("benchmark = 'bw'\nranks = 8", "ranks = 8"),
    ] {
        let outcome = run("", &format!("[[limit]]\n{limit}\nmin = 1"));
        outcome.exits(2).says_once("matches no row").says_once(cause);
    }
}

#[test]
fn the_file_of_limits_is_never_the_output() {
    let limits = "[[limit]]\nbenchmark = 'bw'\nmin = 1";
    assert_eq!(run("-o l.toml", limits).exits(2).file("l.toml").unwrap(), limits);
}
