//! `mpimark check` finds the faults that a library is known to have, and no others.

use regex_lite::Regex;
use serde_json::Value;

use crate::harness::{Job, library, skip_for_want_of};

const ATOMICS: &str = "atomics/(accumulate|get_accumulate|fetch_and_op)";

/// The libraries, the checks that fail on them, and the verdict. `@` stands for the three atomic calls.
#[rustfmt::skip]
const FAULTS: &[(&[&str], &str, &str)] = &[
    (&[INTEL_17, MPICH_4], "persistent/(gather|allgather)|large-count/(gather|allgather)_persistent", "wrong-data"),
    (&[INTEL_17, MPICH_4, MVAPICH], "persistent/scatter|large-count/scatter_persistent", "wrong-data"),
    (&[INTEL_11, OPEN_MPI_5, MPICH_4], "sessions/second", "crash"),
    (&[INTEL_17], "sessions/second", "error"),
    (&[INTEL_17, MVAPICH, MPICH_4, MPICH_5, MPICH_5_ABI], "isendrecv/status", "wrong-data"),
    (&[OPEN_MPI_5], "partitioned/restart", "wrong-data"),
    (&[INTEL_11], "communicators/hardware-guided", "wrong-data"),

    (&[INTEL_11, INTEL_17], "two-rank-ring/.*", "wrong-data"),
    (&[MPICH_3, MPICH_4], "two-rank-ring/i?neighbor_alltoall[vw].*", "wrong-data"),
    (&[OPEN_MPI_4, OPEN_MPI_5], "two-rank-ring/(i.*|.*_persistent)", "wrong-data"),

    (&[MPICH_4], "windows/allocate/odd-sizes", "wrong-data"),
    (&[MPICH_4], "(@/.*|reduction)/(min|max)", "wrong-data"),
    (&[OPEN_MPI_4], "(@/allocate|reduction)/(min|max)", "wrong-data"),
    (&[OPEN_MPI_4, OPEN_MPI_5], "@/(create|dynamic)/(min|max|land|lor|lxor)", "wrong-data"),
    (&[OPEN_MPI_4], "@/(create|dynamic)/sum", "wrong-data"),
    (&[OPEN_MPI_5], "@/(create|dynamic)/(band|bor|bxor)", "wrong-data"),
    (&[OPEN_MPI_4], "atomics/compare_and_swap/allocate", "crash"),

    (&[INTEL_11, MPICH_3], "external32/(float|double)", "wrong-data"),
    (&[INTEL_11, MPICH_3], "external32/long", "crash"),
];

const INTEL_11: &str = "Intel MPI 2021.11";
const INTEL_17: &str = "Intel MPI 2021.17";
const OPEN_MPI_4: &str = "Open MPI 4.1.4";
const OPEN_MPI_5: &str = "Open MPI 5.0.8";
const MVAPICH: &str = "MVAPICH 4.1";
const MPICH_3: &str = "MPICH 3.4";
const MPICH_4: &str = "MPICH 4.0";
const MPICH_5: &str = "MPICH 5.0";
/// The standard ABI's header names no vendor, so this one goes by its name in `scripts/matrix`.
const MPICH_5_ABI: &str = "mpich-5.0-abi";

#[test]
fn every_known_fault_is_found_and_every_other_check_works() {
    let in_matrix = std::env::var("MPIMARK_TEST_LIBRARY").unwrap_or_default();
    let is_among = |libraries: &[&str]| libraries.iter().any(|&name| library::is(name) || name == in_matrix);
    let is_listed = FAULTS.iter().any(|(libraries, ..)| is_among(libraries));
    // A release that is not listed is allowed any fault that another one has, and no new one.
    let faults = FAULTS.iter().filter(|(libraries, ..)| !is_listed || is_among(libraries));
    let whole = |pattern: &str| Regex::new(&format!("^({})$", pattern.replace('@', ATOMICS))).unwrap();
    let faults: Vec<(Regex, &str)> = faults.map(|&(_, pattern, verdict)| (whole(pattern), verdict)).collect();

    // Open MPI's own choice of messaging layer: the crash in a second session is not in the harness's.
    let job = Job::alone("check --format json").env("OMPI_MCA_pml", "");
    let outcome = job.env("CUDA_VISIBLE_DEVICES", "").run();
    let results = outcome.json();
    let checks = results["checks"].as_array().unwrap();
    let fails = |check: &Value| check["verdict"] != "works" && check["verdict"] != "absent";
    outcome.exits((is_listed || checks.iter().any(fails)).into());
    let mut surprises = Vec::new();
    for check in checks {
        let name = check["name"].as_str().unwrap();
        let mut symbols = check["symbols"].as_array().unwrap().iter().map(|symbol| symbol.as_str().unwrap());
        let fault = faults.iter().find(|(pattern, _)| pattern.is_match(name));
        let expected = match fault {
            _ if name.starts_with("gpu/") || symbols.any(library::lacks) => "absent",
            Some(&(_, verdict)) if is_listed => verdict,
            Some(_) if fails(check) => continue,
            _ => "works",
        };
        surprises.extend((check["verdict"] != expected).then(|| format!("expected {expected} of {check}")));
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    assert_eq!(outcome.stragglers, 0);

    // No library can deliver a reduction before the last rank has contributed to it.
    let observations = results["observations"].as_array().unwrap();
    let waits = observations.iter().find(|observation| observation["name"] == "waits-at-count-1/allreduce");
    assert_eq!(waits.unwrap()["detail"], "waits for a late first or last rank");

    if !is_listed {
        let library = &library::report().library;
        let name = format!("{} {}", library.vendor, library.version);
        skip_for_want_of(&format!("the faults of {name} in FAULTS, to show that `check` misses none"));
    }
}
