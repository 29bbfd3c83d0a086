//! Benchmarks between hosts, on links of a limited rate.
//!
//! A limiter bounds a rate from above however busy the machine is, so no test here needs anything to be fast.

use serde_json::{Value, json};

use crate::every_library::known_faults::{Setting, judge};
use crate::harness::cluster::{Cluster, HOSTS};
use crate::harness::{Job, Row, library};
use crate::released::fixtures;

const FOUR: [&str; 4] = ["n1", "n2", "n3", "n4"];

/// The only row of a command that starts its own ranks, one on each of four hosts.
#[track_caller]
fn row_of(cluster: &Cluster, command: &str) -> Value {
    let run = Job::alone(&format!("run {command} -n 4 --format json"));
    let outcome = cluster.on(&FOUR).with_host_file(run).run();
    let rows = outcome.succeeds().rows();
    assert!(rows.len() == 1 && rows[0]["status"] == "ok", "{outcome}");
    rows[0].clone()
}

#[test]
fn benchmarks_for_two_ranks_run_between_hosts_in_a_larger_job() {
    let Some(cluster) = Cluster::take() else { return };
    let run = Job::alone("run -n 4 pt2pt one-sided -i 2 -x 0 -m 8:8 -W 2 --timeout 10 --format json");
    // Debian turns off the only component with which Open MPI 4.1 makes windows over TCP.
    let run = run.env("OMPI_MCA_osc", "^ucx");
    let outcome = cluster.on(&FOUR[..2]).per_host(2).with_host_file(run).run();
    // A fault of the library, as docs/libraries.md says.
    let hanging = library::is("Open MPI 5.0").then_some("partitioned_latency");
    let (rows, results) = (outcome.exits(hanging.is_some().into()).rows(), outcome.json());
    assert_eq!(rows.len(), library::family("pt2pt").len() + library::family("one-sided").len(), "{outcome}");
    let (released, pair) = (fixtures::table("benchmarks.txt"), json!({"n1": 1, "n2": 1}));
    for row in &rows {
        let name = row["benchmark"].as_str().unwrap();
        if hanging == Some(name) {
            assert!(row["detail"].as_str().unwrap().starts_with("hung"), "{row} from {outcome}");
        } else {
            assert_eq!(row["status"] == "ok", library::enables(name), "{row} from {outcome}");
        }
        if library::enables(name) && released.iter().any(|line| line[0] == name) {
            let hosts = row["setup"].as_u64().map(|setup| &results["setups"][setup as usize]["hosts"]);
            let uses_all = ["multi_lat", "mbw_mr"].contains(&name);
            assert_eq!(hosts, (!uses_all).then_some(&pair), "{row} from {outcome}");
        }
    }
}

/// An iteration moves 805 MB into the hub and lasts over 6 s, so the usual six samples would outlast the timeout.
#[test]
fn a_fan_of_large_messages_at_a_gigabit_gives_a_result() {
    let Some(cluster) = Cluster::take() else { return };
    FOUR.iter().for_each(|host| cluster.slow(host, "1gbit"));
    let row = row_of(&cluster, "bw_fan_in -m 4M:4M");
    assert!(row["mean"].as_f64().unwrap() < 130.0, "{row}");
    assert!(row["iterations"] == 1 && row["settled"] == false, "{row}");
}

#[test]
fn a_slow_sender_is_named_or_no_one_is() {
    let Some(cluster) = Cluster::take() else { return };
    // A window takes this sender a second.
    cluster.slow_sending("n2", "16mbit");
    let named = |name| row_of(&cluster, &format!("{name} -m 1M:1M -W 2 -i 2 -x 1"))["slowest_pair"].clone();
    assert_eq!(named("bw_fan_in"), Value::Null);
    assert_eq!(named("mbw_mr")["hosts"], json!(["n2", "n4"]));
}

#[test]
fn a_fan_passes_through_the_hub_that_was_chosen() {
    let Some(cluster) = Cluster::take() else { return };
    cluster.slow_receiving("n3", "40mbit");
    let row = row_of(&cluster, "bw_fan_in --hub n3 -m 1M:1M -W 1 -i 2 -x 0");
    // 5 MB/s, and the limiter's burst.
    assert!(row["mean"].as_f64().unwrap() < 5.5 && row["parameters"]["hub"] == "n3", "{row}");
}

#[test]
fn a_slow_trunk_bounds_the_bisection() {
    let Some(cluster) = Cluster::take() else { return };
    cluster.split(&FOUR[2..], "40mbit");
    let row = row_of(&cluster, "bisection_bw -m 1M:1M -W 1 -i 2 -x 0");
    // 5 MB/s each way, and the limiter's burst.
    assert!(row["mean"].as_f64().unwrap() < 11.0, "{row}");
}

/// n2 and n4 fill the trunk's queue, which holds 50 ms, and n1 and n3 must wait in it. The queue runs empty between
/// bursts, so a pass must outlast that gap: at this size the trunk holds an undelayed iteration to 2 or 3 ms.
#[test]
fn other_hosts_traffic_delays_a_ring_that_shares_a_trunk_with_it() {
    let Some(cluster) = Cluster::take() else { return };
    cluster.split(&FOUR[2..], "20mbit");
    for name in ["ring_latency", "ring_allreduce"] {
        let row = row_of(&cluster, &format!("{name} -m 4K:4K -i 200 -x 2"));
        assert!(row["congestion"]["p99"]["loaded"].as_f64().unwrap() > 20_000.0, "{row}");
    }
}

#[test]
fn the_network_benchmarks_validate_on_an_odd_number_of_hosts() {
    let Some(cluster) = Cluster::take() else { return };
    let run = "run network -c -u 0 -i 9 -x 0 -W 2 -m 8:64K:8192 --format json";
    let rows = judge(&cluster.on(&HOSTS[..5]).mpiexec(run).run(), Setting { ranks: 5, ..Setting::PLAIN });
    assert!(rows.len() == 2 * library::family("network").len() && rows.iter().all(Row::passed), "{rows:?}");
}
