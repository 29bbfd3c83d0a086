//! Beside the programs of OMB 7.5 that MVAPICH ships, each side under its own launcher.

use std::collections::BTreeMap;
use std::path::PathBuf;

use regex_lite::{Captures, Regex};

use crate::harness::{Job, Outcome, installed, skip_for_want_of};
use crate::survey::{SURVEY, arguments, observe};

struct Omb {
    launcher: PathBuf,
    programs: BTreeMap<String, PathBuf>,
}

impl Omb {
    fn find() -> Option<Self> {
        let prefix = installed("mvapich-4.1");
        let mut programs = BTreeMap::new();
        for folder in ["collective", "congestion", "one-sided", "pt2pt", "pt2pt/persistent", "startup"] {
            let Ok(entries) = prefix.join("libexec/osu-micro-benchmarks/mpi").join(folder).read_dir() else {
                skip_for_want_of("OMB: run scripts/matrix --install-only mvapich-4.1");
                return None;
            };
            for entry in entries.flatten() {
                let name = entry.file_name().display().to_string();
                programs.extend(name.strip_prefix("osu_").map(|name| (name.to_owned(), entry.path())));
            }
        }
        Some(Self { launcher: prefix.join("bin/mpiexec"), programs })
    }

    fn run(&self, ranks: usize, name: &str, arguments: &str) -> Outcome {
        let job = Job::of(ranks, &self.programs[name], arguments).launcher(&self.launcher);
        let outcome = observe(if name == "latency_mt" { job.shim("finalize_at_exit") } else { job });
        // Without this, a program that never finalizes would pass most runs, and be killed in a few.
        let has_finalized = |rank| outcome.file(&format!("memory-{rank}")).is_some();
        assert!((0..ranks).all(has_finalized), "a rank did not call MPI_Finalize in {outcome}");
        outcome
    }
}

/// Stdout with each measured value blanked. In a column, a value keeps the width that it shares with its padding.
fn layout(outcome: &Outcome) -> String {
    let (in_text, in_column) =
        (Regex::new(r"[\d.]+ (ms|us\.)").unwrap(), Regex::new(r" *\d+\.\d\d").unwrap());
    let text = in_text.replace_all(&outcome.succeeds().stdout, "# $1");
    in_column.replace_all(&text, |found: &Captures| "#".repeat(found[0].len())).into_owned()
}

/// A rank's calls, less the making of requests, whose order is free, and the repeats of an untimed barrier.
fn calls(outcome: &Outcome, rank: usize) -> Vec<String> {
    let mut calls = outcome.trace(rank);
    calls.retain(|call| !["Wtime", "allocation"].contains(&&**call) && !call.ends_with("_init"));
    calls.dedup_by(|a, b| a == b && a == "Barrier");
    calls
}

#[test]
fn every_program_has_the_same_stdout_and_the_same_calls() {
    let Some(omb) = Omb::find() else { return };
    assert_eq!(omb.programs.len(), 63);
    for name in omb.programs.keys().filter(|name| !["init", "hello"].contains(&name.as_str())) {
        let (ours, theirs) = (&SURVEY[name.as_str()], omb.run(2, name, &arguments(name)));
        // OMB heads the bandwidths of the fan tests as latencies.
        let heading = if name.contains("fan") { "Bandwidth (MB/s)" } else { " Avg Latency(us)" };
        assert_eq!(layout(ours), layout(&theirs).replace(" Avg Latency(us)", heading), "{name}");

        // OMB has more calls before and after, for its set-up and its statistics. Threads have no order.
        for rank in 0..if name == "latency_mt" { 1 } else { 2 } {
            let (ours, theirs) = (calls(ours, rank), calls(&theirs, rank));
            let set_up = ["Barrier", "Dist_graph_create_adjacent", "Win_allocate"];
            let first = ours.iter().position(|call| !set_up.contains(&&**call)).unwrap_or(0);
            let last = ours.iter().rposition(|call| call != "Barrier").unwrap_or(0);
            let method = &ours[first..=last];
            assert!(theirs.windows(method.len()).any(|run| run == method), "{name}\n{ours:?}\n{theirs:?}");
        }
    }
    for name in ["init", "hello"] {
        assert_eq!(layout(&SURVEY[name]), layout(&omb.run(2, name, "")));
    }
}

#[test]
fn flags_change_the_layout_in_the_same_way() {
    let Some(omb) = Omb::find() else { return };
    for (ranks, name, flags) in [
        (2, "latency", "-c -u 0 -z -T all"),
        (2, "latency", "-D vect:4:2 -z5,50"),
        (2, "latency", "-D indx:blocks"),
        (2, "latency_mt", "-t 1:1 -c -u 0"),
        (2, "bw", "-c -u 0 -z -b multiple"),
        (2, "mbw_mr", "-R 0 -c -u 0 -z"),
        (2, "mbw_mr", "-V"),
        (2, "allreduce", "-f -c -u 0 -z -T all"),
        (2, "alltoall", "-f -D cont"),
        (2, "gather", "-l -k rotate"),
        (2, "barrier", "-f -z"),
        (2, "barrier", "-c"),
        (2, "ialltoall", "-f -c -u 0 -z -t 2"),
        (2, "ibarrier", "-f -z"),
        (3, "neighbor_alltoall", ""),
        (2, "put_bw", "-z -s fence -w create"),
        (2, "get_latency", "-s lock_all -w dynamic"),
        (2, "acc_latency", "-s pscw -T mpi_int"),
        (2, "put_latency", "-s flush_local -z"),
    ] {
        let arguments = format!("-m 4:8 -i 2 -x 1 {flags}");
        let ours = observe(Job::osu(ranks, &format!("{name} {arguments}")));
        assert_eq!(layout(&ours), layout(&omb.run(ranks, name, &arguments)), "{name} {flags}");
    }
}
