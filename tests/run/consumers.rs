//! The commands of the tools that drive OMB, and the patterns by which they read its output.

use regex_lite::Regex;

use crate::harness::{Job, Outcome};
use crate::survey::SURVEY;

#[track_caller]
fn expect(outcome: &Outcome, pattern: &str) {
    let pattern = Regex::new(&format!("(?m){pattern}")).unwrap();
    assert!(pattern.is_match(&outcome.succeeds().stdout), "no {pattern} in {outcome}");
}

#[test]
fn reframe_and_eessi() {
    for (command, size) in [
        ("latency -m 8 -x 10 -i 1000 -c D D", 8),
        ("bw -m 4096 -x 5 -i 10 -c D D", 4096),
        ("alltoall -m 8 -x 5 -i 10 -c", 8),
        ("allreduce -m 8 -x 5 -i 10 -c", 8),
    ] {
        let outcome = Job::osu(2, command).shim("take_turns").run();
        expect(&outcome, &format!("^{size}.*Pass"));
        expect(&outcome, &format!(r"^{size}\s+(\d+\.\d+)"));
        assert_eq!(outcome.stderr.matches("host memory").count(), usize::from(command.ends_with('D')));
    }
}

#[test]
fn ramble() {
    const LATENCIES: &str = r"  P50 Tail Lat\(us\)  P90 Tail Lat\(us\)  P99 Tail Lat\(us\)";
    const BANDWIDTHS: &str = r" P50 Tail BW\(MB/s\) P90 Tail BW\(MB/s\) P99 Tail BW\(MB/s\)";
    for (name, heading, tail, values) in [
        ("put_latency", r"# Size\s+Latency \(us\)", LATENCIES, 1),
        ("multi_lat", r"# Size\s+Avg Latency\(us\)", LATENCIES, 1),
        (
            "ibcast",
            r"# Size\s+Overall\(us\)\s+Compute\(us\)\s+Pure Comm\.\(us\)\s+Overlap\(%\)",
            LATENCIES,
            4,
        ),
        ("bw", r"# Size\s+Bandwidth \(MB/s\)", BANDWIDTHS, 1),
        ("mbw_mr", r"# Size\s+MB/s\s+Messages/s", BANDWIDTHS, 2),
        ("barrier", r"# Avg Latency\(us\)", LATENCIES, 1),
    ] {
        let with_tails = Job::osu(2, &format!("{name} -z -m 8:8 -i 2 -x 0")).run();
        let size = if name == "barrier" { "" } else { "8" };
        for (outcome, tail, values) in [(&SURVEY[name], "", values), (&with_tails, tail, values + 3)] {
            expect(outcome, &format!(r"^{heading}{tail}\n{size}( +[0-9\.]+){{{values}}}$"));
        }
    }
    expect(&SURVEY["bw"], r"# Datatype: (\S+)\.");
    expect(&Job::osu(2, "hello -z").run(), "This is a test with 2 processes");
    expect(&Job::osu(2, "init -z").run(), r"nprocs: 2, min: [0-9\.]+ ms, max: [0-9\.]+ ms, avg: [0-9\.]+ ms");
}

#[test]
fn perfkit_benchmarker() {
    let flags = "--iterations 2 --message-size 8:8";
    let put = Job::osu(2, &format!("put_bw {flags} --sync-option pscw")).run();
    expect(
        &put,
        "^# Window creation: MPI_Win_allocate\n# Synchronization: MPI_Win_post/start/complete/wait$",
    );
    expect(&Job::osu(2, &format!("gather {flags} --full")).run(), r"^8( +[\d.]+){4}$");
    let threaded = Job::osu(2, &format!("latency_mt {flags} -x 0 -t 2:3")).run();
    expect(&threaded, "^# Number of Sender threads: 2 \n# Number of Receiver threads: 3$");
    expect(&SURVEY["mbw_mr"], r"# \[ pairs: 1 \] \[ window size: 2 \]");
}

/// Open MPI's MTT, AWS ParallelCluster and PerfKitBenchmarker take whatever looks like a row for one.
#[test]
fn nothing_but_a_row_looks_like_one() {
    let row = Regex::new(r"(\d+)\s+(\d+)\.").unwrap();
    for (&name, outcome) in SURVEY.iter() {
        expect(outcome, r"# OSU.*Test v([\d\.]+)\n");
        if !["init", "hello"].contains(&name) && !name.contains("neighbor") {
            let data: Vec<&str> =
                outcome.stdout.lines().filter(|it| !it.is_empty() && !it.starts_with('#')).collect();
            assert!(
                data.len() == 1 && data[0].split_whitespace().all(|it| it.parse::<f64>().is_ok()),
                "{outcome}"
            );
            assert!(outcome.stdout.lines().all(|line| line == data[0] || !row.is_match(line)), "{outcome}");
        }
    }
}
