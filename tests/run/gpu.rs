//! GPU buffers, against stand-in drivers that are compiled with the vendors' headers, and whose addresses fault
//! when the host touches them.

use std::process::Command;

use serde_json::Value;

use crate::harness::{Job, Outcome, has_header, installed, library, shim};
use crate::links;

const BRIEFLY: &str = "-c -u 0 -i 2 -x 0 --assume-gpu-aware";

pub struct Vendor {
    flag: &'static str,
    name: &'static str,
    stand_in: &'static str,
    file: &'static str,
    header: &'static str,
}

#[rustfmt::skip]
static VENDORS: [Vendor; 3] = [
    Vendor { flag: "cuda", name: "CUDA", stand_in: "cuda_driver", file: "libcuda.so.1", header: "cuda.h" },
    Vendor { flag: "rocm", name: "ROCm", stand_in: "hip_driver", file: "libamdhip64.so", header: "hip/hip_runtime_api.h" },
    Vendor { flag: "sycl", name: "Level Zero", stand_in: "level_zero_driver", file: "libze_loader.so.1", header: "level_zero/ze_api.h" },
];

fn vendors() -> impl Iterator<Item = &'static Vendor> {
    VENDORS.iter().filter(|vendor| has_header(vendor.header))
}

pub fn cuda() -> Option<&'static Vendor> {
    Some(&VENDORS[0]).filter(|cuda| has_header(cuda.header))
}

/// Real drivers, should this machine have any, are shown no device.
fn without_devices(job: Job) -> Job {
    job.settings("CUDA_VISIBLE_DEVICES= HIP_VISIBLE_DEVICES=-1 ZE_AFFINITY_MASK=99")
}

impl Vendor {
    fn driver(&self, job: Job, gpus: usize) -> Job {
        let job = without_devices(job).env("LD_LIBRARY_PATH", shim::disguised(self.stand_in, self.file));
        job.env("GPUS", gpus).env("UCX_MEMTYPE_CACHE", "n")
    }

    /// With one device, and an MPI that takes its memory.
    pub fn serve(&self, job: Job) -> Job {
        self.driver(job, 1).shim("gpu_aware")
    }

    fn job(&self, start: fn(usize, &str) -> Job, command: &str) -> Job {
        self.serve(start(2, &format!("{command} -d {} {BRIEFLY}", self.flag)))
    }
}

fn ranks_on_device(outcome: &Outcome) -> [bool; 2] {
    [0, 1].map(|rank| outcome.file(&format!("on-device-{rank}")).is_some())
}

/// How often each rank has given its GPU this work.
fn work(outcome: &Outcome, kind: &str) -> [usize; 2] {
    [0, 1].map(|rank| outcome.file(&format!("work-{rank}")).unwrap_or_default().matches(kind).count())
}

#[test]
fn every_family_validates_on_device_and_managed_memory() {
    let selection = "pt2pt one-sided blocking ibcast iallreduce bcast_persistent sendrecv exchange stencil2d rate_mt \
                     rput_latency reduce_local pack -m 0:32K:32768 -W 2";
    for vendor in vendors() {
        for (flags, memory) in [("-w create", "device"), ("-d managed -w dynamic -s fence -l", "managed")] {
            let command = format!("run {selection} -d {} {flags} {BRIEFLY} --format json", vendor.flag);
            let outcome = vendor.serve(Job::alone(&command)).run();
            let rows = outcome.succeeds().rows();
            let moved: Vec<&Value> = rows.iter().filter(|row| row["datatype"].is_string()).collect();
            assert!(moved.len() > 100, "{outcome}");
            assert!(moved.iter().all(|row| row["validated"] == true && row["memory"] == memory), "{outcome}");
            assert!(rows.iter().any(|row| row["benchmark"] == "barrier" && row["memory"].is_null()));
            assert_eq!(outcome.json()["run"]["gpu"], "Stand-in GPU");
        }
    }
}

#[test]
fn the_stand_ins_fault_when_a_library_touches_their_memory() {
    for vendor in vendors() {
        let job = Job::alone(&format!("run latency -d {} -m 8:8 {BRIEFLY} --format json", vendor.flag));
        let outcome = vendor.driver(job, 1).run();
        assert!(outcome.exits(1).rows()[0]["detail"].as_str().unwrap().starts_with("crashed"), "{outcome}");
    }
}

#[test]
fn placements_put_each_side_where_they_say_and_only_a_device_is_called_one() {
    let Some(cuda) = cuda() else { return };
    let cases =
        [("D D", [true, true]), ("H D", [false, true]), ("M H", [true, false]), ("H H", [false, false])];
    for (placements, expected) in cases {
        let outcome = cuda.job(Job::osu, &format!("latency -m 8:8 {placements}")).run();
        assert_eq!(ranks_on_device(outcome.succeeds()), expected, "{outcome}");
        let title =
            if placements == "H H" { "# OSU MPI Latency Test" } else { "# OSU MPI-CUDA Latency Test" };
        assert!(outcome.stdout.contains(title), "{outcome}");
    }
    for vendor in vendors() {
        let (outcome, name) = (vendor.job(Job::osu, "put_bw -m 8:8 D D").run(), vendor.flag.to_uppercase());
        let heading =
            format!("# OSU MPI_Put-{name} Bandwidth Test v7.5\n# Window creation: MPI_Win_create\n");
        assert!(outcome.succeeds().stdout.starts_with(&heading), "{outcome}");
    }
}

#[test]
fn managed_memory_is_drawn_to_the_device_before_each_iteration_only_where_asked() {
    for vendor in vendors() {
        // Two iterations, with a buffer to send and one to receive.
        let outcome = vendor.job(Job::osu, "latency -m 9000:9000 MD MH").run();
        assert_eq!(work(outcome.succeeds(), "draw in"), [4, 0], "{outcome}");
    }
}

#[test]
fn a_nonblocking_collective_overlaps_with_work_on_the_processors_that_were_chosen() {
    for vendor in vendors() {
        for (processors, least) in [("cpu", None), ("gpu", Some(3)), ("both", Some(3))] {
            let outcome = vendor.job(Job::osu, &format!("iallreduce -m 8:8 -r {processors}")).run();
            let is_right = |pieces| least.map_or(pieces == 0, |least| pieces >= least);
            assert!(work(outcome.succeeds(), "compute").into_iter().all(is_right), "{outcome}");
        }
    }
}

#[test]
fn nvidias_assembler_accepts_the_kernels_that_the_driver_is_given() {
    let Some(cuda) = cuda() else { return };
    let outcome = cuda.job(Job::osu, "ibcast -m 8:8 -r gpu").run();
    for model in ["sm_60", "sm_90"] {
        let assembled = Command::new(installed("cuda/nvidia/cuda_nvcc/bin/ptxas"))
            .args(["--warning-as-error", "--verbose", "--gpu-name", model, "--output-file"])
            .args([outcome.succeeds().path("assembled"), outcome.path("kernels-0")])
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&assembled.stderr);
        assert!(
            assembled.status.success() && said.contains("'touch'") && said.contains("'compute'"),
            "{said}"
        );
    }
}

#[test]
fn damage_to_device_buffers_is_caught() {
    for vendor in vendors() {
        for (name, damage) in [("bw -W 2", "last byte"), ("allreduce", "stale"), ("get_latency", "overrun")] {
            let job = vendor.job(Job::mpimark, &format!("{name} -m 64:64"));
            job.shim("damage").env("RECEIVED", damage).run().exits(1).says_once("wrong data at size 64");
        }
        let job = vendor.job(Job::mpimark, "acc_latency -m 64:64");
        job.shim("misbehave").env("FAULT", "one element").run().exits(1).says_once("of the window");
    }
}

#[test]
fn ranks_take_the_devices_in_turn() {
    for vendor in vendors() {
        let job = Job::mpimark(3, &format!("bcast -d {} -m 1:1 {BRIEFLY}", vendor.flag));
        let outcome = vendor.serve(job).env("GPUS", 2).run();
        let taken = [0, 1, 2].map(|rank| outcome.succeeds().file(&format!("device-{rank}")).unwrap());
        assert_eq!(taken, ["0\n", "1\n", "0\n"]);
    }
}

#[test]
fn all_ranks_stop_before_any_traffic_without_a_device_or_an_aware_library() {
    let refused = |job: Job, cause: &str| {
        let outcome = job.run();
        assert!(
            outcome.exits(77).says_once(cause).table().is_empty() && ranks_on_device(&outcome) == [false; 2]
        );
    };
    for vendor in vendors() {
        let latency = || Job::mpimark(2, &format!("latency -d {} -m 8:8 -i 1", vendor.flag));
        let no_device = format!("no usable {} device", vendor.name);
        // The packages with the headers of HIP and Level Zero bring the real libraries.
        refused(without_devices(latency()), if vendor.flag == "cuda" { "CUDA" } else { &no_device });
        refused(vendor.serve(latency()).env("GPUS_1", 0), &no_device);
        refused(vendor.serve(latency()).env("UNAWARE_1", 1), "--assume-gpu-aware");
        if library::has(&format!("MPIX_Query_{}_support", vendor.flag.replace("sycl", "ze"))) {
            vendor.serve(latency()).run().succeeds();
        }
    }
}

#[test]
fn what_cannot_be_on_a_device_is_refused() {
    let refused = ["put_bw -d cuda -w allocate", "bw -d cuda --cold", "bw -d openacc"];
    for flags in refused.into_iter().chain(["file_write -d cuda", "shared_copy -d rocm"]) {
        assert_eq!(Job::alone(flags).run().exits(2).stdout, "");
    }
    Job::alone("rate_mt --threads 2 -d cuda MD MH").run().exits(2).says_once("use --threads 1");
}

#[test]
fn links_are_measured_from_device_to_device() {
    let Some(cuda) = cuda() else { return };
    let job = links::on("ab", "links -m 4000 -d cuda --assume-gpu-aware --format json", links::HEALTHY);
    let outcome = cuda.serve(job).run();
    assert_eq!(ranks_on_device(outcome.succeeds()), [true; 2], "{outcome}");
    assert_eq!(links::pairs(&outcome.json()), ["ab", "ba"]);
    assert_eq!(outcome.json()["links"][0]["bandwidth"], 1.0);
}

#[test]
fn check_has_verdicts_on_gpu_memory() {
    let verdicts = |job: Job| {
        let checks = job.run().json()["checks"].as_array().unwrap().clone();
        checks.iter().map(|check| check["verdict"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let check =
        |flags| Job::alone(&format!("check gpu/device/memory gpu/device/bcast --format json {flags}"));
    assert_eq!(verdicts(without_devices(check(""))), ["absent", "absent"]);
    for vendor in vendors() {
        let (unaware, aware) =
            (|| vendor.serve(check("")).env("UNAWARE", 1), || vendor.serve(check("--assume-gpu-aware")));
        assert_eq!(verdicts(unaware()), ["works", "absent"]);
        assert_eq!(verdicts(aware()), ["works", "works"]);
        assert_eq!(verdicts(unaware().env("SHORT_UPLOADS", 1)), ["wrong-data", "absent"]);
        assert_eq!(verdicts(aware().shim("damage").env("RECEIVED", "last byte")), ["works", "wrong-data"]);
    }
}
