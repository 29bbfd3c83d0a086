//! A host that has other tuning or fewer files than the rest.

use serde_json::json;

use crate::harness::cluster::Cluster;
use crate::harness::{Job, PROGRAM, Row};

const HOSTS: [&str; 3] = ["n1", "n2", "n3"];

#[test]
fn a_variable_on_one_host_is_named_and_the_launchers_own_are_not() {
    let Some(cluster) = Cluster::take() else { return };
    let placement = cluster.on(&HOSTS).per_host(2);
    assert_eq!(placement.mpiexec("hosts --format json").run().succeeds().json()["differences"], json!([]));

    let script = "[ $(hostname) != n2 ] || export UCX_RNDV_THRESH=1k; exec $0 run barrier -i 1 --format json";
    let outcome =
        placement.with_host_file(Job::of(6, "sh", &shell_words::join(["-c", script, PROGRAM]))).run();
    assert_eq!(
        outcome.succeeds().json()["run"]["differences"],
        json!([{"hosts": ["n2"], "name": "UCX_RNDV_THRESH", "value": "1k", "usual": null}])
    );
}

#[test]
fn only_the_first_host_needs_an_input_file() {
    let Some(cluster) = Cluster::take() else { return };
    std::fs::write(cluster.local_folder_of("n1").join("input"), "0, 1\n2, 1\n").unwrap();
    let (placement, input) = (cluster.on(&HOSTS), cluster.local_folder().join("input"));
    let command = |start: &str| format!("{start}:{} -c -u 0 -i 1 -x 0 -m 8:8 --format json", input.display());
    for job in [
        placement.mpiexec(&command("bcast -D indx")),
        placement.mpiexec(&command("run neighbor_alltoall -N graph")),
        placement.with_host_file(Job::alone(&command("run neighbor_alltoall -n 3 -N graph"))),
    ] {
        let outcome = job.run();
        assert!(matches!(&outcome.succeeds().results()[..], [row] if Row::passed(row)), "{outcome}");
    }
}
