//! From time to figures, on a virtual clock, with every value worked out by hand.

use crate::harness::{Job, library, skip};

/// Each rank's host, a command, the microseconds that calls cost, and the cells of the row.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    // Half a round trip. Neither warm-up, validation's rounds nor barriers count.
    ("aa", "latency", "MPI_Send=1000 MPI_Recv=1000", "1000.00"),
    ("aa", "latency -x 1", "MPI_Send=9000,2,6", "2.00"),
    ("aa", "latency -c -u 1", "MPI_Send=9000,8 MPI_Barrier=9000", "4.00 Pass"),
    ("aa", "latency -i 10 -z0,10,50,91", "MPI_Send=8,20,2,14,4,18,6,12,10,16", "5.50 1.00 1.00 5.00 10.00"),
    ("aa", "latency_mt -t 2:2 -i 4", "MPI_Send=4 MPI_Recv=6", "5.00"),
    ("aabb", "multi_lat -z50", "MPI_Send_0=10 MPI_Send_1=30 MPI_Barrier=9000", "10.00 10.00"),

    // 4 messages of 1000 bytes in 20 us are 200 MB/s. A percentile is that of the time.
    ("aa", "bw -W 4", "MPI_Isend=1 MPI_Waitall=10 MPI_Recv=6", "200.00"),
    ("aa", "bw -W 4 -z50,99", "MPI_Waitall=20,40", "133.33 200.00 100.00"),
    ("aa", "bw -W 4 -D vect:4:2", "MPI_Waitall=20", "100.00 500"),
    ("aa", "bibw -W 4", "MPI_Isend=1 MPI_Irecv=1 MPI_Waitall=6", "400.00"),
    ("aabb", "mbw_mr -W 4", "MPI_Waitall_0=10 MPI_Waitall_1=30 MPI_Barrier=9000", "400.00 400000.00"),
    ("aabb", "mbw_mr -W 4 -p 1", "MPI_Waitall_0=10 MPI_Waitall_1=30", "400.00 400000.00"),
    // The hub is rank 1, whose host sorts first. It is timed when it sends, and the others are when they do.
    ("bac", "bw_fan_out -W 4", "MPI_Isend=1 MPI_Recv=5 MPI_Waitall=9000 MPI_Waitall_1=2", "400.00"),
    ("bac", "bw_fan_in -W 4", "MPI_Waitall_0=5 MPI_Waitall_1=9000 MPI_Waitall_2=15", "800.00"),
    ("bac", "bw_fan_out -W 4 --hub C", "MPI_Waitall=9000 MPI_Waitall_2=20", "400.00"),
    ("abab", "bw_fan_out -W 4", "MPI_Waitall_0=10 MPI_Waitall_2=30", "400.00"),

    // The mean, least and greatest of the ranks' means. Percentiles average each iteration over the ranks.
    ("aa", "allreduce -f -z100", "MPI_Allreduce_0=5,15 MPI_Allreduce_1=40,20 MPI_Barrier=9000",
     "20.00 10.00 30.00 2 22.50"),

    // With fence and pscw both ranks take a turn, and the time is halved.
    ("aa", "put_latency", "MPI_Put=2 MPI_Win_flush=3 MPI_Win_lock=9000", "5.00"),
    ("aa", "put_latency -s lock", "MPI_Win_lock=10 MPI_Put=2 MPI_Win_unlock=8", "20.00"),
    ("aa", "get_latency -s fence", "MPI_Get=2 MPI_Win_fence=6", "10.00"),
    ("aa", "acc_latency -s pscw", "MPI_Accumulate=2 MPI_Win_start=4 MPI_Win_wait=14", "10.00"),
    ("aa", "put_bw -W 4", "MPI_Put=1 MPI_Win_flush=16", "200.00"),
    ("aa", "put_bibw -W 4", "MPI_Put=1 MPI_Win_wait=16", "400.00"),
];

fn cells(hosts: &str, command: &str, costs: &str) -> Vec<String> {
    let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
    let job = Job::osu(hosts.len(), &format!("{name} -m 1000:1000 -i 2 -x 0 {flags}"));
    let outcome = job.hosts(hosts).shim("clock").settings(costs).run();
    outcome.succeeds().table()[0][1..].iter().map(|&cell| cell.into()).collect()
}

#[test]
fn latency_bandwidth_rate_and_percentiles() {
    for &(hosts, command, costs, expected) in ROWS {
        assert_eq!(cells(hosts, command, costs).join(" "), expected, "{command} with {costs}");
    }
}

#[test]
fn a_persistent_collective_is_timed_from_start_to_wait() {
    if !library::enables("bcast_persistent") {
        return skip("this library has no persistent collectives");
    }
    let costs = "MPI_Bcast_init=9000 MPIX_Bcast_init=9000 MPI_Start=3 MPI_Wait=4";
    assert_eq!(cells("aa", "bcast_persistent", costs), ["7.00"]);
}

#[test]
fn overlap_is_the_share_of_the_bare_time_that_computing_hides() {
    // The computation reads the clock until enough time has passed, so a reading must cost something.
    let costs = "MPI_Wtime=2 MPI_Iallreduce=1000 MPI_Wait=9000,9000,3000,3000 MPI_Test=500";
    // Overall, compute, post, tests, wait, pure, its least and greatest, and 100 - 100 * (15 - 10) / 10.
    let expected = [15_000.0, 10_000.0, 1000.0, 1000.0, 3000.0, 10_000.0, 10_000.0, 10_000.0, 50.0];
    let cells = cells("aa", "iallreduce -f -t 2", costs);
    let is_near = |(cell, value): (&String, f64)| (cell.parse::<f64>().unwrap() / value - 1.0).abs() < 0.005;
    assert!(cells.len() == expected.len() && cells.iter().zip(expected).all(is_near), "{cells:?}");
}

#[test]
fn batches_keep_the_clock_out_of_the_result() {
    let job = Job::mpimark(2, "latency -m 8:8 -i 288 -x 4 --format json").shim("clock");
    let row = &job.settings("MPI_Wtime=1 MPI_Send=10 MPI_Recv=10").run().succeeds().rows()[0];
    // A reading may take 0.2% of a sample: 1 / (0.002 * 21) rounds up to 24 iterations.
    assert_eq!([&row["batch"], &row["samples"]], [24, 12]);
    assert!((row["mean"].as_f64().unwrap() - (24.0 * 20.0 + 1.0) / 48.0).abs() < 1e-6, "{row}");
}

/// On the real clock, where a slow machine can only add.
#[test]
fn a_send_that_sleeps_a_millisecond_reads_as_no_less() {
    let job = Job::osu(2, "latency -m 8:8 -i 5 -x 1").shim("misbehave");
    let outcome = job.settings("FAULT=slow CALL=MPI_Send").run();
    assert!(outcome.succeeds().table()[0][1].parse::<f64>().unwrap() >= 1000.0, "{outcome}");
}

#[test]
fn no_pair_is_named_unless_it_is_timed_apart_and_stands_out() {
    for (name, costs) in
        [("bw_fan_in", "MPI_Recv_1=40"), ("mbw_mr", "MPI_Recv_1=11"), ("multi_lat", "MPI_Recv_1=11")]
    {
        let job =
            Job::mpimark(4, &format!("{name} -m 8:8 -i 2 -x 0 --format json")).hosts("abcd").shim("clock");
        let row = &job.env("MPI_Recv", 10).settings(costs).run().succeeds().rows()[0];
        assert!(row["mean"].is_number() && row["slowest_pair"].is_null(), "{row}");
    }
}

#[test]
fn the_slowest_pair_is_named_with_its_hosts() {
    let job = Job::mpimark(4, "mbw_mr -m 1000:1000 -W 4 -i 2 -x 0 --format json").hosts("abcd").shim("clock");
    let pair = &job.settings("MPI_Waitall=10 MPI_Waitall_1=40").run().succeeds().rows()[0]["slowest_pair"];
    assert_eq!([&pair["hosts"][0], &pair["hosts"][1]], ["b", "d"]);
    assert!((pair["mean"].as_f64().unwrap() - 100.0).abs() < 1e-6, "{pair}");
}
