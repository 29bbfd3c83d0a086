//! Bisection bandwidth, and the rings under load. Among four hosts, the first and the third measure.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::harness::{Job, Outcome, Row, library};

/// A command, the microseconds that calls cost, and the cells of its row: under load, alone and their ratio,
/// and the same for the 99th percentile. Each pass has two iterations, and an exchange has two waits.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str)] = &[
    // The tail is one rank's slowest iteration, and not the slowest average over the ranks.
    ("ring_latency", "MPI_Waitall=1,1,2,2,4,4,8,8 MPI_Waitall_2=1,1,2,2,4,4,20,20", "18.00 3.00 6.00 40.00 4.00 10.00"),
    // 4 messages of 1000 bytes leave each rank.
    ("ring_bw -W 2", "MPI_Waitall=5,5,5,5,10,10,30,30", "100.00 400.00 4.00 66.67 400.00 6.00"),
    ("ring_allreduce", "MPI_Allreduce=2,4,10,20", "15.00 3.00 5.00 20.00 4.00 5.00"),
    // Two pairs move 4 messages each way, and the barrier ends 40 us after the start.
    ("bisection_bw -W 4", "MPI_Waitall=15 MPI_Barrier=10", "400.00"),
];

fn on_virtual_clock(job: Job, costs: &str) -> Outcome {
    job.hosts("abcd").shim("clock").shim("take_turns").settings(costs).run()
}

#[test]
fn figures_on_a_virtual_clock() {
    for &(command, costs, expected) in ROWS {
        let outcome = on_virtual_clock(Job::osu(4, &format!("{command} -m 1000:1000 -i 2 -x 0")), costs);
        assert_eq!(outcome.succeeds().table()[0][1..].join(" "), expected, "{outcome}");
    }
}

#[test]
fn the_table_and_the_json_show_both_passes() {
    let outcome = on_virtual_clock(Job::mpimark(4, "ring_latency -m 8:8 -i 2 -x 0 -o rows.json"), ROWS[0].1);
    let expected = [3.0, 18.0, 6.0, 4.0, 40.0, 10.0];
    let shown =
        Vec::from_iter(outcome.succeeds().table()[0][3..9].iter().map(|it| it.parse::<f64>().unwrap()));
    assert_eq!(shown, expected);

    let results: Value = serde_json::from_str(&outcome.file("rows.json").unwrap()).unwrap();
    let stored = ["mean", "p99"].map(|statistic| {
        ["alone", "loaded", "ratio"]
            .map(|part| results["results"][0]["congestion"][statistic][part].as_f64().unwrap().round())
    });
    assert_eq!(stored.as_flattened(), expected);
}

#[test]
fn csv_shows_both_passes() {
    let outcome = on_virtual_clock(Job::mpimark(4, "ring_latency -m 8:8 -i 2 -x 0 --format csv"), ROWS[0].1);
    // From the end, since cells before these hold commas.
    let lines = Vec::from_iter(outcome.succeeds().stdout.lines().map(|line| line.rsplit(',')));
    let row = BTreeMap::from_iter(lines[0].clone().zip(lines[lines.len() - 1].clone()));
    let columns = ["mean_alone", "mean_loaded", "mean_ratio", "p99_alone", "p99_loaded", "p99_ratio"];
    assert_eq!(
        columns.map(|name| row[name].parse::<f64>().unwrap().round()),
        [3.0, 18.0, 6.0, 4.0, 40.0, 10.0]
    );
}

const VALIDATED: &str = "-c -u 0 -i 9 -x 0 -W 2 -m 64:64";

#[test]
fn several_lanes_validate_on_every_ring() {
    let rows = Job::suite(10, &format!("network {VALIDATED}")).hosts("aabbccddee").run().succeeds().results();
    assert!(rows.len() == library::family("network").len() && rows.iter().all(Row::passed), "{rows:?}");
}

#[test]
fn wrong_data_is_caught_in_the_load_and_in_either_pass() {
    for (patterns, fault, rank) in [
        ("network", "RECEIVED_3='last byte'", 3),
        // The first pass has 9 calls.
        ("ring_allreduce", "RECEIVED_2='last byte' ONLY=3", 2),
        ("ring_allreduce", "RECEIVED_2='last byte' ONLY=12", 2),
    ] {
        let job = Job::suite(4, &format!("{patterns} {VALIDATED}")).hosts("abcd").shim("damage");
        let rows = job.settings(fault).run().exits(1).results();
        let is_caught = |row: &Row| row.failed() && row.detail.contains(&format!(", rank {rank}, offset"));
        assert!(rows.iter().all(is_caught), "{rows:?}");
    }
}

#[test]
fn a_survey_on_one_host_skips_them_and_succeeds() {
    let rows = Job::suite(2, "network barrier -i 1 -x 0").run().succeeds().results();
    let skipped = rows.iter().filter(|row| row.skipped()).map(|row| &*row.benchmark);
    assert_eq!(BTreeSet::from_iter(skipped), library::family("network"));
}

#[test]
fn too_few_hosts_give_skipped_rows() {
    let rows = Job::suite(3, &format!("bisection_bw ring_latency ring_bw ring_allreduce {VALIDATED}"))
        .hosts("abc")
        .run()
        .succeeds()
        .results();
    assert!(rows.len() == 4 && rows[0].passed(), "{rows:?}");
    assert!(rows[1..].iter().all(|row| row.skipped() && row.detail.contains("at least 4 hosts")), "{rows:?}");
}
