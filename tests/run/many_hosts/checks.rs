//! Generated checks across hosts.

use serde_json::{Value, json};

use crate::harness::cluster::Cluster;
use crate::harness::{Job, Outcome};

const THREE: [&str; 3] = ["n2", "n4", "n5"];

fn results(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.file("out.json").unwrap()).unwrap()
}

#[test]
fn cases_work_across_hosts_and_a_fault_there_shrinks_to_its_cause() {
    let Some(cluster) = Cluster::take() else { return };
    let job = |check| Job::alone(&format!("check generated/{check} -n 3 -o out.json"));
    let sound = results(cluster.on(&THREE).with_host_file(job("communicator/split")).run().succeeds());
    assert_eq!(json!([sound["hosts"], sound["checks"][0]["verdict"]]), json!([THREE, "works"]));

    let faulty = job("collective/bcast").shim("subtle").env("FAULT", "crash at root 2");
    let outcome =
        cluster.on(&THREE).with_host_file(faulty).append("OMPI_MCA_mca_base_env_list", ";FAULT").run();
    // The library may add faults of its own.
    let faults = results(outcome.exits(1))["checks"][0]["faults"].as_array().unwrap().clone();
    assert!(faults.iter().any(|fault| fault["cause"] == "collectives: root 2"), "{outcome}");
    assert_eq!(cluster.strays(), [""; 0]);
}

#[test]
fn a_scratch_folder_that_the_hosts_do_not_share_is_no_fault_of_the_library() {
    let Some(cluster) = Cluster::take() else { return };
    let local = cluster.local_folder();
    let job =
        Job::alone(&format!("check generated/file/file_write_all --scratch {} -o out.json", local.display()));
    let results = results(cluster.on(&THREE).with_host_file(job).run().succeeds());
    assert_eq!(results["checks"][0]["verdict"], "absent");
    assert!(results["checks"][0]["detail"].as_str().unwrap().contains("--scratch"), "{results}");
    assert_eq!(cluster.shell("n1", &format!("ls {}", local.display())), "");
}
