//! Unusual but valid requests, and the files of `-N graph:` and `-D indx:`.

use crate::harness::{Job, Outcome};

#[test]
fn wide_windows_suffixes_and_size_zero() {
    for (command, sizes) in [
        ("bw -W 5000 -m 1:1", vec![1]),
        ("put_bw -W 5000 -m 1:1 -c", vec![1]),
        ("latency -m 1k:4M", (10..=22).map(|power| 1 << power).collect()),
        ("latency -m 0:0", vec![0]),
        ("allreduce -m 0:8 -c", vec![0, 4, 8]),
        ("latency -m 3:20", vec![3, 6, 12]),
    ] {
        assert_eq!(Job::osu(2, &format!("{command} -i 1 -x 0")).run().succeeds().sizes(), sizes, "{command}");
    }
}

#[test]
fn a_name_with_a_distributions_suffix_is_still_ombs() {
    let outcome = Job::osu(2, "latency.openmpi -m 8:8 -i 1 -x 0").run();
    assert!(
        outcome.succeeds().stdout.contains("# OSU MPI Latency Test") && outcome.sizes() == [8],
        "{outcome}"
    );
}

#[test]
fn a_detached_value_does_not_swallow_the_flags_after_it() {
    let outcome = Job::osu(2, "latency -m 8:8 -i 1 -x 0 -z 75 -c").run();
    assert!(outcome.succeeds().stdout.contains("Validation  P75 Tail Lat(us)"), "{outcome}");
}

#[test]
fn each_size_past_the_memory_limit_is_named() {
    let outcome = Job::osu(2, "alltoall -M 1M -m 512K:2M -i 1 -x 0 -o rows.csv").run();
    assert_eq!(outcome.succeeds().sizes(), [512 << 10]);
    let rows = outcome.file("rows.csv").unwrap();
    for size in ["1048576", "2097152"] {
        outcome.says_once(&format!("size {size} is skipped"));
        assert!(
            rows.lines().any(|row| row.contains(&format!(",{size},")) && row.contains("skipped")),
            "{rows}"
        );
    }
}

fn reading(flags: &str, contents: &str) -> Outcome {
    Job::osu(3, &format!("{flags}:input -m 8:8 -i 1 -x 0 -c -u 0")).file("input", contents).run()
}

#[test]
fn an_untidy_index_file_reads_as_the_clean_one() {
    let outcome = reading("bcast -D indx", "# blocks\r\n\r\n4,\t3\r\n\r\n  0 , 2");
    assert_eq!(outcome.succeeds().table()[0][2..], ["Pass", "5"]);
}

#[test]
fn every_edge_of_an_untidy_graph_file_carries_data() {
    // Rank 2 only receives, from both others: damage to its second block shows that the last line was read.
    let job = Job::osu(3, "neighbor_alltoall -N graph:input -m 8:8 -i 1 -x 0 -c").shim("damage");
    let outcome = job.file("input", "# edges\r\n0,\t2\r\n\r\n 1 , 2").env("RECEIVED", "last byte").run();
    outcome.exits(1).says_once("rank 2, offset 15 of the receive buffer");
}

#[test]
fn a_bad_line_is_named_by_file_and_number() {
    for (flags, contents, refusal) in [
        ("neighbor_allgather -N graph", "0, 1\n\n1, 99\n", "input:3: there is no rank 99"),
        ("neighbor_allgather -N graph", "0, 1\n1\n", "input:2: expected `SOURCE, DEST`"),
        ("neighbor_allgather -N graph", "", "input: no line of the form"),
        ("bcast -D indx", "0,2\n#DIV/0!,2\n", "input:2: expected `DISPLACEMENT, BLOCKLENGTH`"),
        ("bcast -D indx", "0, 4\n2, 4\n", "input:2: this block overlaps another"),
        (
            "bcast -D indx",
            &(0..10_001).map(|at| format!("{at}, 1\n")).collect::<String>(),
            "input:10001: more than",
        ),
    ] {
        assert_eq!(reading(flags, contents).exits(1).says_once(refusal).stdout, "");
    }
}
