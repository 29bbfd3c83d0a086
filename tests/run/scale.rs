//! What a rank other than 0 receives does not grow with the job. `cargo xtask bench scale` goes on to 64 ranks.

use crate::harness::Job;

#[test]
fn only_rank_0_receives_more_bookkeeping_in_a_larger_job() {
    let command = "run init latency multi_lat allreduce ibcast neighbor_allgather -N graph:ring \
                   --start clock -c -u 0 -i 2 -x 0 -m 8:8";
    let [few, many] = [3, 6].map(|ranks| {
        let job = Job::mpimark(ranks, command).file("ring", "0, 1\n1, 0\n");
        let outcome = job.shim("bookkeeping").shim("take_turns").run();
        let bytes = |rank| outcome.succeeds().file(&format!("bookkeeping-{rank}")).unwrap().parse().unwrap();
        (0..ranks).map(bytes).collect::<Vec<u64>>()
    });
    assert!(many[0] > few[0] + 500, "{few:?} {many:?}");
    // With 6 ranks, rank 1 also answers 16 times for each of two children's clocks, in each of four passes.
    let most = few[1] + 2 * 16 * 8 * 4;
    assert!(many[1..].iter().all(|&bytes| bytes <= most) && many[3] <= few[1], "{few:?} {many:?}");
}

#[test]
fn a_job_past_the_limit_is_refused() {
    let outcome = Job::mpimark(2, "barrier").shim("foreign").env("RANKS", (1 << 20) + 1).run();
    outcome.exits(2).says_once("at most 1048576 ranks");
}
