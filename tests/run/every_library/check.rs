//! `mpimark check` finds the faults that a library is known to have, and no others.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::Value;

use super::releases::*;
use crate::harness::{Job, library, skip, skip_for_want_of};

const ATOMICS: &str = "atomics/(accumulate|get_accumulate|fetch_and_op)";

/// The libraries, the checks that fail on them, and the verdict. `@` stands for the three atomic calls.
#[rustfmt::skip]
const FAULTS: &[(&[&str], &str, &str)] = &[
    (&[INTEL_17, MPICH_4], "persistent/(gather|allgather)|large-count/(gather|allgather)_persistent", "wrong-data"),
    (&[INTEL_17, MPICH_4, MVAPICH], "persistent/scatter|large-count/scatter_persistent", "wrong-data"),
    (&[INTEL_11, OPEN_MPI_5, MPICH_4], "sessions/second", "crash"),
    (&[INTEL_17], "sessions/second", "error"),
    (&[INTEL_17, MVAPICH, MPICH_4, MPICH_5, MPICH_5_ABI], "isendrecv/status", "wrong-data"),
    (&[OPEN_MPI_5], "partitioned/(restart|late-start)", "wrong-data"),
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

    (&[INTEL_11, MPICH_3, MPICH_4], "requests/generalized-freed", "wrong-data"),
    (&[OPEN_MPI_4, OPEN_MPI_5], "files/seek-from-end|tools/nested-use", "wrong-data"),
    (&[INTEL_11, INTEL_17], "window-queries/dynamic", "wrong-data"),
    (&[OPEN_MPI_4, MPICH_5_ABI], "tools/performance-variables", "crash"),
];

/// The libraries, and the checks that have all their symbols there and still cannot run.
#[rustfmt::skip]
const ABSENCES: &[(&[&str], &str)] = &[
    (&[OPEN_MPI_4, OPEN_MPI_5], "files/representation|tools/refusals"),
    (&[MPICH_5, MPICH_5_ABI], "tools/events-too-early"),
];

/// Every group but `generated`, which `reported_faults` samples.
fn groups() -> String {
    let list = Job::alone("check --list").run();
    let groups = list.succeeds().stdout.lines().filter_map(|line| line.split(['/', ' ']).next());
    Vec::from_iter(BTreeSet::from_iter(groups.filter(|&group| group != "generated"))).join(" ")
}

#[test]
fn every_known_fault_is_found_and_every_other_check_works() {
    let is_listed = FAULTS.iter().any(|(libraries, ..)| is_among(libraries));
    // A release that is not listed is allowed any fault that another one has, and no new one.
    let faults = FAULTS.iter().filter(|(libraries, ..)| !is_listed || is_among(libraries));
    let whole = |pattern: &str| Regex::new(&format!("^({})$", pattern.replace('@', ATOMICS))).unwrap();
    let faults: Vec<(Regex, &str)> = faults.map(|&(_, pattern, verdict)| (whole(pattern), verdict)).collect();

    let absences = ABSENCES.iter().filter(|(libraries, _)| !is_listed || is_among(libraries));
    let absences = Vec::from_iter(absences.map(|(_, pattern)| whole(pattern)));

    // Open MPI's own choice of messaging layer: the crash in a second session is not in the harness's.
    let job = Job::alone(&format!("check {} --format json", groups())).env("OMPI_MCA_pml", "");
    // It reaches the processes that it spawns only over TCP.
    let transports = library::environment().iter().find(|it| it.0 == "OMPI_MCA_btl").unwrap().1.to_owned();
    let job = job.env("OMPI_MCA_btl", transports + ",tcp").env("OMPI_MCA_btl_tcp_if_include", "lo");
    let outcome = job.env("CUDA_VISIBLE_DEVICES", "").run();
    let results = outcome.json();
    let checks = results["checks"].as_array().unwrap();
    let fails = |check: &Value| check["verdict"] != "works" && check["verdict"] != "absent";
    outcome.exits((is_listed || checks.iter().any(fails)).into());
    let mut surprises = Vec::new();
    for check in checks {
        let name = check["name"].as_str().unwrap();
        let symbols = check["symbols"].as_array().unwrap().iter().map(|symbol| symbol.as_str().unwrap());
        // It may need more symbols than it tests.
        let needs =
            check["detail"].as_str().and_then(|detail| detail.strip_prefix("needs ")?.split(',').next());
        let fault = faults.iter().find(|(pattern, _)| pattern.is_match(name));
        let expected = match fault {
            _ if name.starts_with("gpu/") || symbols.chain(needs).any(library::lacks) => "absent",
            Some(&(_, verdict)) if is_listed => verdict,
            // Whether processes can be spawned or connected depends on the launcher and the network.
            _ if name.starts_with("dynamic/") && check["verdict"] == "absent" => continue,
            _ if absences.iter().any(|pattern| pattern.is_match(name)) && check["verdict"] == "absent" => {
                continue;
            }
            Some(_) if fails(check) => continue,
            _ => "works",
        };
        surprises.extend((check["verdict"] != expected).then(|| format!("expected {expected} of {check}")));
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    assert_eq!(outcome.stragglers, 0);

    // A verdict stays where the library has an excuse, and says what that is.
    let notes =
        |name: &str| checks.iter().find(|it| it["name"] == name).unwrap()["faults"][0]["notes"].to_string();
    assert!(!is_among(&[MPICH_5]) || notes("isendrecv/status").contains("The standard does not say"));
    assert!(!is_among(&[INTEL_11]) || notes("sessions/second").contains("claims only MPI 3.1"));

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

#[test]
fn a_session_that_starts_only_in_the_first_round_is_a_crash() {
    if !library::is(MPICH_5) {
        return skip("only on MPICH 5 is this check known to work without the fault");
    }
    let job = Job::alone("check generated/session/communicators -n 2 --minutes 0.2 --format json");
    let outcome =
        job.shim("misbehave").settings("FAULT_1='killed in later launches' CALL=MPI_Session_init").run();
    assert_eq!(outcome.exits(1).json()["checks"][0]["verdict"], "crash");
}
