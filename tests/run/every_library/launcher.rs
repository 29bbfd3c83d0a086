//! The supervisor with this library's own launcher: its labels, its placement and its cleaning up.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::harness::library::{self, LAUNCHER};
use crate::harness::{Job, shim, skip};
use crate::supervision::{await_hang, eventually, processes_in, send, with_casualty};

#[test]
fn labels_and_line_limits_change_no_result() {
    let label = if library::is("Open MPI") { "--tag-output" } else { "-l" };
    let (long, turns) = ("{a} \"b\" é ".repeat(500), shim::build("take_turns"));
    for filter in ["cat", "fold -b -w 100 | sed 's/^/0: /'"] {
        let relay = format!("'{LAUNCHER}' {label} -n 3 env LD_PRELOAD={turns:?} \"${{@:3}}\" | {filter}");
        let job = Job::alone(
            "run allreduce -m 4:8 -i 600 --samples --launches 2 --format json --launcher 'bash relay'",
        );
        let outcome = job.file("relay", &relay).env("MPIR_CVAR_NOTE", &long).run();
        let run = &outcome.succeeds().json()["run"];
        assert_eq!((&run["environment"]["MPIR_CVAR_NOTE"], &run["ranks"]), (&long.clone().into(), &3.into()));
        let samples =
            |row: &Value| row["raw"].as_array().unwrap().iter().map(|it| it.as_array().unwrap().len()).sum();
        assert_eq!(outcome.rows().iter().map(samples).collect::<Vec<usize>>(), [1200, 1200]);
    }
}

#[test]
fn ranks_lie_as_under_the_plain_launcher_and_may_outnumber_the_slots() {
    if !library::is("Open MPI") {
        return skip("only Open MPI needs permission to oversubscribe");
    }
    let described = |slots: usize, command: &str| {
        let job = Job::script(&format!(
            "unset OMPI_MCA_rmaps_base_oversubscribe PRTE_MCA_rmaps_default_mapping_policy
             export OMPI_MCA_orte_default_hostfile=hosts PRTE_MCA_prte_default_hostfile=hosts
             export PRTE_MCA_hwloc_default_binding_policy=core:overload-allowed
             {command} barrier -i 2 --format json"
        ));
        let run =
            job.file("hosts", &format!("localhost slots={slots}\n")).run().succeeds().json()["run"].clone();
        (run["binding"].as_array().unwrap().clone(), run["environment"].to_string().contains("oversubscribe"))
    };
    let plain = described(3, &format!("'{LAUNCHER}' -n 3 \"$0\""));
    assert_eq!(described(3, "\"$0\" run -n 3"), plain);
    let (crowded, is_permitted) = described(2, "\"$0\" run -n 3");
    assert_eq!((plain.1, crowded.len(), is_permitted), (false, 3, true));
}

/// Signals a job once its ranks have stopped. Counts the shared-memory files that it has left, and removes them.
fn shared_memory_left(job: Job, signal: &str) -> usize {
    let mut files = BTreeSet::new();
    // The harness takes Open MPI's pause away, which is what makes it slow to clean up.
    let outcome = job.env("OMPI_MCA_odls_base_sigkill_timeout", 1).run_while(|first_process| {
        let folder = await_hang(first_process);
        for process in processes_in(&folder) {
            let maps = fs::read_to_string(process.join("maps")).unwrap_or_default();
            let paths = maps.lines().filter_map(|line| line.split(' ').next_back());
            files.extend(paths.filter(|path| path.starts_with("/dev/shm/")).map(String::from));
        }
        send(signal, first_process);
        eventually(|| processes_in(&folder).is_empty());
    });
    assert!(!files.is_empty() || !library::is("Open MPI"), "no shared memory was seen");
    assert_eq!(outcome.stragglers, 0, "{outcome}");
    files.iter().filter(|file| fs::remove_file(file).is_ok()).count()
}

/// MPICH 5.0 leaves a file even when its own launcher is asked to stop.
#[test]
fn after_any_signal_to_the_supervisor_no_rank_is_left_and_the_launcher_cleans_up() {
    let plain = Job::mpimark(2, "bcast -m 4:4 -i 2").shim("casualty").env("CASUALTY", "wait");
    let unavoidable = if library::is("Open MPI") { 0 } else { shared_memory_left(plain, "TERM") };
    for signal in ["KILL", "USR1", "TERM"] {
        let job = with_casualty("run bcast -m 4:4 -i 2 --timeout 600", "hang");
        assert!(shared_memory_left(job, signal) <= unavoidable, "{signal} left more than {unavoidable}");
    }
}
