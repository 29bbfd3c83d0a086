//! Every benchmark runs validated, or is refused by the name of a symbol, or meets a known fault.

use std::collections::BTreeSet;

use super::known_faults::{Setting, judge};
use crate::harness::{Job, Row, library};

/// Nothing, one byte, and sizes on both sides of every library's eager limit.
const FLAGS: &str = "-c -u 1 -i 2 -x 0 -m 0:64K:256";

fn benchmarks(rows: &[Row]) -> BTreeSet<&str> {
    rows.iter().map(|row| &*row.benchmark).collect()
}

#[track_caller]
fn expect_every_size(rows: &[Row]) {
    for name in benchmarks(rows) {
        let own: Vec<&Row> = rows.iter().filter(|row| row.benchmark == name).collect();
        let sizes: Vec<u64> = own.iter().filter(|row| row.passed()).filter_map(|row| row.size).collect();
        match (library::report().benchmarks[name].missing.first(), name) {
            (Some(symbol), _) => assert!(own[0].skipped() && own[0].detail.contains(symbol), "{own:?}"),
            _ if own.iter().any(|row| row.failed()) => {}
            _ if name.contains("barrier") || own[0].datatype.is_empty() => assert_eq!(sizes, [0], "{own:?}"),
            (_, "fop_latency" | "cas_latency") => assert_eq!(sizes, [1], "{own:?}"),
            _ if !own[0].datatype.ends_with("_CHAR") => assert_eq!(sizes, [0, 256, 65536], "{own:?}"),
            _ => assert_eq!(sizes, [0, 1, 256, 65536], "{own:?}"),
        }
    }
}

#[test]
fn everything_runs_on_its_fewest_ranks() {
    let families = library::families_but(&["startup", "network"]);
    let job = Job::suite(2, &format!("{families} {FLAGS} -W 3 -w allocate --queue 40"));
    let mut rows = judge(&job.hosts("ab").run(), Setting::PLAIN);
    let network = Job::suite(4, &format!("network {FLAGS} -W 3")).hosts("abcd").run();
    rows.extend(judge(&network, Setting { ranks: 4, ..Setting::PLAIN }));
    expect_every_size(&rows);

    let mut all: BTreeSet<&str> = library::report().benchmarks.keys().map(String::as_str).collect();
    for (name, says) in [("hello", "This is a test with 2 processes"), ("init", "nprocs: 2, min: ")] {
        assert!(Job::osu(2, name).run().succeeds().stdout.contains(says));
        all.remove(name);
    }
    assert_eq!(benchmarks(&rows), all);
}

#[test]
fn collectives_run_on_three_and_four_ranks() {
    for ranks in [3, 4] {
        let outcome = Job::suite(ranks, &format!("collective {FLAGS}")).run();
        let rows = judge(&outcome, Setting { ranks, ..Setting::PLAIN });
        expect_every_size(&rows);
        assert_eq!(benchmarks(&rows), library::family("collective"));
    }
}

#[test]
fn patterns_files_and_groups_run_on_three_and_four_ranks() {
    let any_count =
        "sendrecv exchange random_pairs stencil?d put_all get_all fop_counter shared_copy setup local io";
    for (ranks, flags) in [(3, "--interleave 1000"), (4, "--file-per-rank --groups 2")] {
        let arguments = format!("{any_count} {FLAGS} {flags}");
        // Under the signals of `take_turns`, each nonblocking collective on a file takes seconds in Intel MPI.
        let outcome = match library::is("Intel MPI") {
            true => Job::alone(&format!("run {arguments} -n {ranks} --format json")).run(),
            false => Job::suite(ranks, &arguments).run(),
        };
        let rows = judge(&outcome, Setting { ranks, ..Setting::PLAIN });
        expect_every_size(&rows);
        assert_eq!(benchmarks(&rows).len(), 28, "{outcome}");
    }
}

#[test]
fn collectives_run_in_place_with_a_rotating_root() {
    let outcome = Job::suite(3, "blocking nonblocking -l -k rotate -c -u 0 -i 3 -x 0 -m 4:40000:10000").run();
    let rows = judge(&outcome, Setting { ranks: 3, in_place_at_each_root: true, ..Setting::PLAIN });
    let mut due = library::family("collective");
    due.retain(|name| !name.ends_with("_persistent"));
    assert!(!rows.iter().any(Row::skipped) && benchmarks(&rows) == due, "{outcome}");
}

fn expect_one_sided_to_pass(window: &str, mode: &str) {
    let outcome = Job::suite(2, &format!("one-sided -w {window} -s {mode} {FLAGS} -W 3")).run();
    let mut rows = judge(&outcome, Setting { window, ..Setting::PLAIN });
    let is_active = ["pscw", "fence"].contains(&mode);
    rows.retain(|row| is_active || row.benchmark != "put_bibw");
    expect_every_size(&rows);
    let mut due = library::family("one-sided");
    due.retain(|&name| is_active || name != "put_bibw");
    assert_eq!(benchmarks(&rows), due);
}

/// The defaults are covered above, and all 18 pairs once, beside their injected faults.
#[test]
fn the_other_window_kinds_and_synchronizations_run() {
    for (window, mode) in
        [("create", "flush_local"), ("dynamic", "lock_all"), ("create", "pscw"), ("dynamic", "fence")]
    {
        expect_one_sided_to_pass(window, mode);
    }
}

#[test]
fn what_only_some_libraries_have_is_timed_and_validated() {
    crate::patterns::expect_the_newest_to_be_timed_and_validated();
}

/// `partitioned/late-start` reports that fault in every run. A benchmark would meet it only by chance.
#[test]
fn a_partition_that_arrives_before_its_receive_starts_fails_no_benchmark() {
    // With `latency`, a library without partitions has something to run.
    let names = ["latency", "partitioned_latency", "partitioned_bw"];
    let job = Job::suite(2, &format!("{} -c -u 1 -i 1 -x 0 -m 256:256", names.join(" "))).shim("misbehave");
    let outcome = job.env("CALL", "MPI_Barrier").env("FAULT", "rank 1 lingers").run();
    let passed = judge(&outcome, Setting::PLAIN).iter().filter(|row| row.passed()).count();
    assert_eq!(passed, names.into_iter().filter(|name| library::enables(name)).count(), "{outcome}");
}
