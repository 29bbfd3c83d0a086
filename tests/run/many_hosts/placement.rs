//! `run` and `check` use the hosts and the counts that the user gave, and say which those were.

use serde_json::{Value, json};

use super::{BRIEFLY, expect_validated};
use crate::harness::cluster::Cluster;
use crate::harness::library::{self, LAUNCHER};
use crate::harness::{Job, Outcome};

const THREE: [&str; 3] = ["n2", "n4", "n5"];
const TWO_ON_EACH: [&str; 6] = ["n2", "n2", "n4", "n4", "n5", "n5"];

/// The ranks on each host, for each row.
#[track_caller]
fn hosts_of_rows(outcome: &Outcome) -> Value {
    let results = outcome.succeeds().json();
    assert!(outcome.results().iter().all(|row| row.passed()), "{outcome}");
    let mut own = json!({});
    for rank in results["run"]["binding"].as_array().unwrap() {
        let count = &mut own[rank["host"].as_str().unwrap()];
        *count = json!(count.as_u64().unwrap_or(0) + 1);
    }
    let hosts =
        |row: &Value| row["setup"].as_u64().map_or(&own, |at| &results["setups"][at as usize]["hosts"]);
    outcome.rows().iter().map(|row| hosts(row).clone()).collect()
}

#[test]
fn without_a_count_the_host_file_is_filled() {
    let Some(cluster) = Cluster::take() else { return };
    let job = |command: &str| cluster.on(&THREE).per_host(2).with_host_file(Job::alone(command));
    expect_validated(job(&format!("run allreduce {BRIEFLY}")), &TWO_ON_EACH);

    let outcome = job("check collective/bcast -o check.json").run();
    let check: Value = serde_json::from_str(&outcome.succeeds().file("check.json").unwrap()).unwrap();
    assert_eq!(json!([check["ranks"], check["hosts"], check["job_id"]]), json!([6, THREE, null]));
    assert!(outcome.stdout.contains("6 ranks\nhosts: n2, n4, n5\n"), "{outcome}");
}

#[test]
fn the_launchers_own_counts_are_kept() {
    let Some(cluster) = Cluster::take() else { return };
    let cases: &[(&str, &[&str])] = match library::is("Open MPI") {
        true => &[("-N 1", &THREE), ("-c 3", &TWO_ON_EACH[..3])],
        false => &[("-ppn 1 -hosts n6,n7,n8", &["n6", "n7", "n8"]), ("-np 3", &TWO_ON_EACH[..3])],
    };
    for (flags, ranks) in cases {
        let job = Job::alone(&format!("run allreduce {BRIEFLY} --launcher \"'{LAUNCHER}' {flags}\""));
        expect_validated(cluster.on(&THREE).per_host(2).with_host_file(job), ranks);
    }
}

#[test]
fn lists_of_ranks_and_of_hosts_give_a_row_for_each() {
    let Some(cluster) = Cluster::take() else { return };
    let run = |counts: &str| {
        let job = Job::alone(&format!("run allreduce {BRIEFLY} {counts}"));
        cluster.on(&["n1", "n2", "n3", "n4"]).per_host(2).with_host_file(job).run()
    };
    assert_eq!(
        hosts_of_rows(&run("-n 2,4,8")),
        json!([{"n1": 2}, {"n1": 2, "n2": 2}, {"n1": 2, "n2": 2, "n3": 2, "n4": 2}])
    );
    assert_eq!(hosts_of_rows(&run("--nodes 2,3")), json!([{"n1": 1, "n2": 1}, {"n1": 1, "n2": 1, "n3": 1}]));
    assert_eq!(hosts_of_rows(&run("--per-node 1")), json!([{"n1": 1, "n2": 1, "n3": 1, "n4": 1}]));
    run("--nodes 5").exits(2).says_once("5 hosts are needed, but the launcher has only 4");
}

#[test]
fn in_an_allocation_both_launchers_fill_it_or_take_a_part_and_name_the_job() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    for launcher in ["", "--launcher srun"] {
        let script = format!(
            "set -e; echo $SLURM_JOB_ID >id
             \"$0\" check collective/bcast {launcher} -o check.json >check.txt
             \"$0\" run allreduce {BRIEFLY} {launcher} --nodes 2,3 --per-node 1"
        );
        let outcome = cluster.on(&THREE).per_host(2).in_allocation(Job::script(&script)).run();
        assert_eq!(hosts_of_rows(&outcome), json!([{"n2": 1, "n4": 1}, {"n2": 1, "n4": 1, "n5": 1}]));

        let [id, check, text] = ["id", "check.json", "check.txt"].map(|name| outcome.file(name).unwrap());
        let (id, check): (_, Value) = (id.trim(), serde_json::from_str(&check).unwrap());
        assert_eq!(json!([check["ranks"], check["hosts"], check["job_id"]]), json!([6, THREE, id]));
        assert_eq!(outcome.json()["run"]["job_id"], id);
        assert!(text.contains(&format!("hosts: n2, n4, n5; job {id}\n")), "{text}");
    }
}

#[test]
fn sruns_own_counts_are_kept_and_a_table_names_the_job() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    let script = "echo $SLURM_JOB_ID >id; set -- \"$0\" run barrier -i 2 -o rows.csv
                  \"$@\" --launcher 'srun -N 2 -n 4 --ntasks-per-node=2'";
    let outcome = cluster.on(&THREE).per_host(2).in_allocation(Job::script(script)).run();
    let [id, rows] = ["id", "rows.csv"].map(|name| outcome.succeeds().file(name).unwrap());
    assert!(outcome.stdout.contains(&format!("# hosts    n2, n4; 4 ranks; job {id}")), "{outcome}");
    assert!(rows.contains(",job_id") && rows.contains(&format!(",true,{}", id.trim())), "{rows}");
}
