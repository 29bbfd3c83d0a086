//! GPU buffers, against a stand-in driver whose addresses fault when the host touches them.

use std::os::unix::fs::symlink;
use std::sync::LazyLock;

use serde_json::Value;

use crate::harness::{Job, Outcome, library, shim, skip};

const BRIEFLY: &str = "-c -u 0 -i 2 -x 0 --assume-gpu-aware";

fn with_driver(job: Job, gpus: usize) -> Job {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let driver = shim::build("cuda_driver");
        let folder = driver.with_file_name("cuda");
        std::fs::create_dir_all(&folder).unwrap();
        // Under both names, so that a real driver on this machine is never found first.
        for link in ["libcuda.so", "libcuda.so.1"].map(|name| folder.join(name)) {
            assert!(symlink(&driver, &link).is_ok() || link.exists());
        }
        folder.display().to_string()
    });
    job.env("LD_LIBRARY_PATH", &*FOLDER).env("GPUS", gpus).env("UCX_MEMTYPE_CACHE", "n")
}

pub fn on_gpu(job: Job) -> Job {
    with_driver(job, 1).shim("gpu_aware")
}

fn can_say_whether_aware() -> bool {
    let can = library::has("MPIX_Query_cuda_support");
    if !can {
        skip("this library has no MPIX_Query_cuda_support");
    }
    can
}

fn ranks_on_device(outcome: &Outcome) -> [bool; 2] {
    [0, 1].map(|rank| outcome.file(&format!("on-device-{rank}")).is_some())
}

#[test]
fn every_family_validates_on_device_and_managed_memory() {
    let selection = "pt2pt one-sided blocking ibcast iallreduce bcast_persistent -m 0:32K:32768 -W 2";
    for (flags, memory) in [("-d cuda", "device"), ("-d managed -w dynamic -s fence -l", "managed")] {
        let outcome = on_gpu(Job::alone(&format!("run {selection} {flags} {BRIEFLY} --format json"))).run();
        let rows = outcome.succeeds().rows();
        let moved: Vec<&Value> = rows.iter().filter(|row| row["datatype"].is_string()).collect();
        assert!(moved.len() > 90, "{outcome}");
        assert!(moved.iter().all(|row| row["validated"] == true && row["memory"] == memory), "{outcome}");
        assert!(rows.iter().any(|row| row["benchmark"] == "barrier" && row["memory"].is_null()));
        assert_eq!(outcome.json()["run"]["gpu"], "Stand-in GPU");
    }
}

#[test]
fn the_stand_in_faults_when_a_library_touches_its_memory() {
    let outcome =
        with_driver(Job::alone(&format!("run latency -d cuda -m 8:8 {BRIEFLY} --format json")), 1).run();
    assert!(outcome.exits(1).rows()[0]["detail"].as_str().unwrap().starts_with("crashed"), "{outcome}");
}

#[test]
fn placements_put_each_side_where_they_say_and_only_a_device_is_called_one() {
    let cases =
        [("D D", [true, true]), ("H D", [false, true]), ("M H", [true, false]), ("H H", [false, false])];
    for (placements, expected) in cases {
        let outcome = on_gpu(Job::osu(2, &format!("latency -d cuda -m 8:8 {BRIEFLY} {placements}"))).run();
        assert_eq!(ranks_on_device(outcome.succeeds()), expected, "{outcome}");
        let title =
            if placements == "H H" { "# OSU MPI Latency Test" } else { "# OSU MPI-CUDA Latency Test" };
        assert!(outcome.stdout.contains(title), "{outcome}");
    }
    let outcome = on_gpu(Job::osu(2, &format!("put_bw -d cuda -m 8:8 {BRIEFLY} D D"))).run();
    let heading = "# OSU MPI_Put-CUDA Bandwidth Test v7.5\n# Window creation: MPI_Win_create\n";
    assert!(outcome.succeeds().stdout.starts_with(heading), "{outcome}");
}

#[test]
fn damage_to_device_buffers_is_caught() {
    for (benchmark, damage) in [("bw -W 2", "last byte"), ("allreduce", "stale"), ("get_latency", "overrun")]
    {
        let job = on_gpu(Job::mpimark(2, &format!("{benchmark} -d cuda -m 64:64 {BRIEFLY}")));
        job.shim("damage").env("RECEIVED", damage).run().exits(1).says_once("wrong data at size 64");
    }
    let job = on_gpu(Job::mpimark(2, &format!("acc_latency -d cuda -m 64:64 {BRIEFLY}")));
    job.shim("misbehave").env("FAULT", "one element").run().exits(1).says_once("of the window");
}

#[test]
fn ranks_take_the_devices_in_turn() {
    let job = with_driver(Job::mpimark(3, &format!("bcast -d cuda -m 1:1 {BRIEFLY}")), 2).shim("gpu_aware");
    let outcome = job.run();
    assert_eq!(
        [0, 1, 2].map(|rank| outcome.succeeds().file(&format!("device-{rank}")).unwrap()),
        ["0", "1", "0"]
    );
}

#[test]
fn all_ranks_stop_before_any_traffic_without_a_device_or_an_aware_library() {
    let refused = |job: Job, cause: &str| {
        let outcome = job.run();
        assert!(
            outcome.exits(77).says_once(cause).table().is_empty() && ranks_on_device(&outcome) == [false; 2]
        );
    };
    let latency = || Job::mpimark(2, "latency -d cuda -m 8:8 -i 1");
    // A real driver, should this machine have one, is shown no device.
    refused(latency().env("CUDA_VISIBLE_DEVICES", ""), "CUDA");
    refused(on_gpu(latency()).env("GPUS_1", 0), "no usable CUDA device");
    refused(on_gpu(latency()).env("UNAWARE_1", 1), "--assume-gpu-aware");
    if can_say_whether_aware() {
        on_gpu(latency()).run().succeeds();
    }
}

#[test]
fn what_cannot_be_on_a_device_is_refused() {
    for flags in ["put_bw -d cuda -w allocate", "bw -d cuda --cold", "bw -d rocm", "bw -d managed MD MH"] {
        assert_eq!(Job::alone(flags).run().exits(2).stdout, "");
    }
}

#[test]
fn check_has_verdicts_on_gpu_memory() {
    let verdicts = |job: Job| {
        let checks = job.run().json()["checks"].as_array().unwrap().clone();
        checks.iter().map(|check| check["verdict"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let check =
        |flags| Job::alone(&format!("check gpu/device/memory gpu/device/bcast --format json {flags}"));
    assert_eq!(verdicts(check("").env("CUDA_VISIBLE_DEVICES", "")), ["absent", "absent"]);
    assert_eq!(verdicts(on_gpu(check("")).env("UNAWARE", 1)), ["works", "absent"]);
    assert_eq!(verdicts(on_gpu(check("--assume-gpu-aware"))), ["works", "works"]);
    assert_eq!(verdicts(on_gpu(check("")).settings("UNAWARE=1 SHORT_UPLOADS=1")), ["wrong-data", "absent"]);
    let damaged = on_gpu(check("--assume-gpu-aware")).shim("damage").env("RECEIVED", "last byte");
    assert_eq!(verdicts(damaged), ["works", "wrong-data"]);
}
