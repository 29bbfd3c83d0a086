//! The MPI calls that a profiler sees.

use std::collections::BTreeSet;

use crate::harness::{Job, Outcome, library, shim};
use crate::survey::{SURVEY, on_fewest_ranks};

/// A benchmark, a rank, and its calls at one size with two iterations. `[` and `]` read the clock, and `|` ends
/// what is done once before the iterations and begins what is done once after them.
#[rustfmt::skip]
const METHODS: &[(&str, usize, &str)] = &[
    ("latency", 0, "Barrier | [ Send Recv ] |"),
    ("latency", 1, "Barrier | Recv Send |"),
    ("latency -c -u 1", 0, "Barrier | Send Recv Barrier [ Send Recv ] |"),
    ("latency_persistent", 0, "Send_init Recv_init Barrier | [ Start Wait Start Wait ] | Request_free Request_free"),
    ("multi_lat", 0, "Barrier | Barrier [ Send Recv ] |"),
    ("latency_mp", 0, "Barrier | Barrier [ Send Recv ] |"),
    ("bw -W 2", 0, "Barrier | [ Isend Isend Waitall Recv ] |"),
    ("bw -W 2", 1, "Barrier | Irecv Irecv Waitall Send |"),
    ("bibw -W 1", 0, "Barrier | [ Irecv Isend Waitall Waitall ] |"),
    ("mbw_mr -W 1", 0, "Barrier | Barrier Barrier [ Isend Waitall Recv ] |"),
    ("allreduce", 1, "Barrier | [ Allreduce ] Barrier |"),
    ("allreduce -c -u 1", 1, "Barrier | Barrier Allreduce Barrier [ Allreduce ] Barrier |"),
    ("bcast", 0, "| [ Bcast ] Barrier |"),
    ("barrier", 0, "| [ Barrier ] |"),
    ("put_latency", 0, "Win_allocate Win_lock | [ Put Win_flush ] | Win_unlock Barrier Win_free"),
    ("put_latency", 1, "Win_allocate | | Barrier Win_free"),
    ("get_latency -s lock_all", 0, "Win_allocate | [ Win_lock_all Get Win_unlock_all ] | Barrier Win_free"),
    ("acc_latency -s fence -w create", 1,
     "Win_create Barrier | Win_fence Win_fence Accumulate Win_fence | Barrier Win_free"),
    ("put_bw -W 2 -s pscw", 0, "Win_allocate Barrier | [ Win_start Put Put Win_complete ] | Barrier Win_free"),
];

#[test]
fn each_family_makes_the_calls_of_its_method() {
    for &(command, rank, method) in METHODS {
        let [before, each, after] = method.split('|').collect::<Vec<_>>()[..] else { panic!("{method}") };
        let sizes = if command == "barrier" { 1 } else { 2 };
        let expected = [before, each, each, after].repeat(sizes).join(" ").replace(['[', ']'], "Wtime");

        let outcome = Job::osu(2, &format!("{command} -m 8:16 -i 2 -x 0")).shim("trace").run();
        let trace = outcome.succeeds().trace(rank);
        // The readings that measure the clock's own cost come in a run with no call among them.
        let runs =
            trace.split(|name| name == "allocation").filter(|run| run.iter().any(|name| name != "Wtime"));
        assert_eq!(
            runs.flatten().collect::<Vec<_>>(),
            expected.split_whitespace().collect::<Vec<_>>(),
            "{command}"
        );
    }
}

#[test]
fn each_benchmark_is_gated_by_the_symbols_that_it_calls_and_no_others() {
    let calls = |outcome: &Outcome| -> BTreeSet<String> {
        let all = [0, 1].into_iter().flat_map(|rank| outcome.succeeds().trace(rank));
        all.filter(|call| call != "Wtime" && call != "allocation").collect()
    };
    let mut wrong = Vec::new();
    for (&name, outcome) in SURVEY.iter() {
        let needs = &library::report().benchmarks[name].needs;
        let chosen = needs.iter().filter_map(|any_of| any_of.iter().find(|symbol| library::has(symbol)));
        let chosen = chosen.filter(|symbol| !shim::is_left_alone(symbol));
        let gated = chosen.map(|symbol| symbol.trim_start_matches("MPI_").into()).collect();
        let mut called = calls(outcome);
        if !called.is_superset(&gated) {
            // Some calls serve validation alone.
            called.extend(calls(&on_fewest_ranks(name, "-c")));
        }
        wrong
            .extend((called != gated).then(|| format!("{name} calls {called:?}, and is gated by {gated:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_timed_loop_allocates() {
    let mut broken = Vec::new();
    for (&name, outcome) in SURVEY.iter().filter(|(name, _)| !["init", "hello"].contains(name)) {
        let trace = outcome.trace(usize::from(name == "bw_fan_in"));
        let is_loop = |run: &&[String]| {
            let timed = |pair: &[String]| pair[0] == "Wtime" && pair[1] != "Wtime";
            run.windows(2).any(timed) && !run.contains(&"Dist_graph_create_adjacent".into())
        };
        // One unbroken stretch for the warm-up and one for the iterations, in each pass.
        let passes = match name {
            _ if name.ends_with("_setup") || name == "partitioned_bw" => 3,
            _ if ["match_", "file_", "put_passive"].iter().any(|start| name.starts_with(start)) => 2,
            _ => 1 + usize::from(["Pure Comm.", "Alone"].iter().any(|it| outcome.stdout.contains(it))),
        };
        let stretches = trace.split(|call| call == "allocation").filter(is_loop).count();
        broken.extend((stretches != 2 * passes).then(|| format!("{name}: {}", trace.join(" "))));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn memory_does_not_grow_with_the_iterations() {
    let peak = |iterations: u64| -> u64 {
        let outcome = Job::osu(2, &format!("put_latency -m 1:1 -z -i {iterations}")).shim("machine").run();
        outcome.succeeds().file("memory-0").unwrap().parse().unwrap()
    };
    // One copy of the added samples alone would take 9 MiB.
    assert!(peak(1_300_000) < peak(130_000) + 3 * 1024);
}
