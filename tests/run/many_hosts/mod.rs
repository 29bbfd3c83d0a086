//! Jobs across the hosts of the test cluster, over TCP. `scripts/matrix` runs these on three libraries.

mod checks;
mod links;
mod lost_hosts;
mod odd_hosts;
mod placement;
mod slurm;
mod traffic;

use serde_json::json;

use crate::harness::cluster::{Cluster, HOSTS};
use crate::harness::{Job, Outcome, Row, library};
use crate::supervision::eventually;

const BRIEFLY: &str = "-c -u 0 -i 2 -x 0 -m 4K:4K --format json";

/// Expects validated rows from ranks that lay on these hosts, in this order.
#[track_caller]
fn expect_validated(job: Job, ranks: &[&str]) {
    let outcome = job.run();
    let rows = outcome.succeeds().results();
    assert!(!rows.is_empty() && rows.iter().all(Row::passed), "{outcome}");
    let (run, mut hosts) = (&outcome.json()["run"], ranks.to_vec());
    hosts.dedup();
    assert_eq!(run["hosts"], json!(hosts));
    assert_eq!(Vec::from_iter(run["binding"].as_array().unwrap().iter().map(|rank| &rank["host"])), ranks);
}

/// Runs a job whose ranks wait in `MPI_Bcast`. Once they do, `meanwhile` is called, and then they go on.
fn run_with_pause(job: Job, meanwhile: impl FnOnce()) -> Outcome {
    let sign = job.folder().join("hanging");
    job.run_while(|_| {
        eventually(|| sign.exists());
        meanwhile();
        std::fs::write(sign.with_file_name("go-on"), "").unwrap();
    })
}

#[test]
fn through_mpiexec_results_name_the_hosts() {
    let Some(cluster) = Cluster::take() else { return };
    let (three, four) = (["n1", "n3", "n8"], ["n2", "n3", "n4", "n5"]);
    let allreduce = cluster.on(&three).per_host(2).mpiexec(&format!("allreduce {BRIEFLY}"));
    expect_validated(allreduce, &["n1", "n1", "n3", "n3", "n8", "n8"]);
    expect_validated(cluster.on(&four).mpiexec(&format!("bw_fan_in {BRIEFLY}")), &four);
    let run = Job::alone(&format!("run alltoall bw_fan_out -n 3 {BRIEFLY}"));
    expect_validated(cluster.on(&three).with_host_file(run), &three);
}

#[test]
fn through_srun_results_name_the_hosts() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    let hosts = ["n2", "n4", "n6", "n7"];
    expect_validated(cluster.on(&hosts).srun(&format!("allreduce {BRIEFLY}")), &hosts);
    let run = format!("run alltoall bw_fan_in --launcher srun -n 3 {BRIEFLY}");
    expect_validated(cluster.on(&hosts[1..]).salloc(&run), &hosts[1..]);

    let batch = cluster.on(&hosts[..3]).sbatch("#!/bin/sh\nsrun mpimark hosts\n").run();
    let output = batch.succeeds().file("job.out").unwrap();
    assert!(hosts[..3].iter().all(|host| output.contains(&format!("node {host}:"))), "{output}");
}

#[test]
fn no_link_or_route_leads_out_of_the_cluster() {
    let Some(cluster) = Cluster::take() else { return };
    let links = |host| {
        let lines = cluster.shell(host, "ip -brief link");
        let mut names =
            Vec::from_iter(lines.lines().map(|line| line.split([' ', '@']).next().unwrap().to_owned()));
        names.sort();
        // The kernel gives every namespace an idle device for each kind of tunnel that it has loaded.
        names.retain(|name| {
            !lines.lines().any(|line| line.starts_with(&format!("{name}@NONE")) && line.contains("DOWN"))
        });
        names
    };
    assert_eq!(links("switch"), [&["first", "lo"], &HOSTS[..]].concat());
    assert_eq!(cluster.shell("switch", "ip route show table all"), "");
    for host in HOSTS {
        assert_eq!(links(host), ["eth0", "lo"]);
        let routes = cluster.shell(host, "ip -4 route; ip -6 route show dev eth0");
        assert!(routes.lines().count() == 1 && routes.starts_with("10.77.0.0/24 dev eth0"), "{routes}");
        // The other end of its one link is the switch's port.
        let index = cluster.shell(host, "cat /sys/class/net/eth0/iflink");
        let port = cluster.shell("switch", &format!("ip -oneline link show {host}"));
        assert!(port.starts_with(&format!("{}: {host}@", index.trim())), "{port}");
    }
}

/// A limiter bounds a rate from above however busy the machine is, so this is no race against the clock.
#[test]
fn each_kind_of_slow_link_bounds_the_bandwidth_and_is_undone() {
    const RATE: &str = "20mbit";
    let faults: [fn(&Cluster); 5] = [
        |cluster| cluster.slow("n3", RATE),
        |cluster| cluster.slow_sending("n2", RATE),
        |cluster| cluster.slow_receiving("n3", RATE),
        |cluster| {
            cluster.slow("n2", "1gbit");
            cluster.slow_pair("n2", "n3", RATE);
        },
        |cluster| cluster.split(&["n3", "n4"], RATE),
    ];
    for fault in faults {
        let Some(cluster) = Cluster::take() else { return };
        for place in ["switch", "n2", "n3"] {
            assert!(!cluster.shell(place, "tc qdisc").contains("tbf"), "a limiter is left on {place}");
        }
        fault(&cluster);
        let outcome = cluster.on(&["n2", "n3"]).mpiexec("bw -m 512K:512K -W 1 -i 2 -x 0 --format json").run();
        // 2.5 MB/s, and the limiter's burst.
        assert!(outcome.succeeds().rows()[0]["mean"].as_f64().unwrap() < 3.3, "{outcome}");
    }
}

#[test]
fn a_cut_host_cannot_be_reached_until_it_is_healed() {
    let Some(cluster) = Cluster::take() else { return };
    let rsh = cluster.local_folder().with_file_name("rsh");
    let reach = |limit| cluster.shell("n1", &format!("timeout {limit} {} n5 hostname; true", rsh.display()));
    cluster.cut("n5");
    assert_eq!(reach(1), "");
    cluster.heal("n5");
    assert_eq!(reach(30), "n5\n");
}

#[test]
fn local_files_and_stray_processes_belong_to_one_host_and_one_test() {
    for _ in 0..2 {
        let Some(cluster) = Cluster::take() else { return };
        let list = |host| cluster.shell(host, &format!("ls {}", cluster.local_folder().display()));
        assert_eq!((list("n2"), cluster.strays()), (String::new(), Vec::new()));

        std::fs::write(cluster.local_folder_of("n2").join("input"), "").unwrap();
        cluster.shell("n4", "sleep 600 >/dev/null 2>&1 &");
        assert_eq!([list("n2"), list("n3")], ["input\n", ""]);
        assert!(matches!(&cluster.strays()[..], [stray] if stray.starts_with("n4 ")));
    }
}

#[test]
fn a_folder_that_some_host_lacks_or_does_not_share_gives_one_error_with_the_host() {
    let Some(cluster) = Cluster::take() else { return };
    let (hosts, folder) = (["n2", "n3", "n4"], cluster.local_folder().join("scratch"));
    let write = |flags| {
        cluster.on(&hosts).mpiexec(&format!("file_write --scratch {} {flags} {BRIEFLY}", folder.display()))
    };
    let provide = |host| std::fs::create_dir(cluster.local_folder_of(host).join("scratch")).unwrap();
    ["n2", "n4"].into_iter().for_each(provide);
    let is_refused = |flags, words| {
        let outcome = write(flags).run();
        // Across hosts, Intel's mpiexec gives 255 for the status 2 of any program, though not every time.
        let is_replaced = library::is("Intel MPI") && outcome.status == Some(255);
        outcome.exits(if is_replaced { 255 } else { 2 }).says_once(words);
    };
    is_refused("--file-per-rank", "n3 cannot keep the file in");
    provide("n3");
    is_refused("", "does not share that folder with rank 0");
    expect_validated(write("--file-per-rank"), &hosts);
}

#[test]
fn each_side_of_an_experiment_has_its_variables_on_every_host() {
    let Some(cluster) = Cluster::take() else { return };
    let flags = "-n 3 -m 4:4 -i 1 -x 0 --launches 1 --format json";
    let job = Job::alone(&format!("run allreduce --vary MPI_Allreduce=30,60 {flags}")).shim("clock");
    let outcome = cluster.on(&["n2", "n3", "n4"]).with_host_file(job).run();
    let fastest = |row: &serde_json::Value| row["ranks"]["fastest"].as_f64().unwrap().round();
    assert_eq!(Vec::from_iter(outcome.succeeds().rows().iter().map(fastest)), [30.0, 60.0], "{outcome}");
}
