//! Rows of the first release, which stored no parameters, get those that their command gave them.

use serde_json::{Value, json};

use crate::fixtures::{Folder, results, row, with};

fn parameters(file: &Value) -> Value {
    serde_json::to_value(&Folder::with(&[("file", file)]).rows("file")[0].key.parameters).unwrap()
}

fn released(command: &str, benchmark: &str) -> Value {
    with(results([row(benchmark, 8, 1.0, 1)]), "/run/command", json!(command))
}

#[test]
fn each_flag_counts_where_it_applies_and_is_no_default() {
    let survey =
        "mpimark run -n4 --launcher 'srun -l -c 2' -s LOCK -lk 1 --cold -b multiple -q4 -N cart:2:01";
    let cases = [
        (survey, "put_latency", json!({"cold": true, "synchronization": "lock"})),
        (survey, "get_acc_latency", json!({"cold": true})),
        (survey, "igather", json!({"cold": true, "in_place": true, "root": "fixed:1"})),
        (survey, "bw", json!({"cold": true, "separate_buffers": true})),
        (survey, "partitioned_latency", json!({"cold": true, "partitions": 4})),
        (survey, "neighbor_alltoall", json!({"cold": true, "topology": "cart:2:1"})),
        (survey, "barrier", json!({})),
        ("/opt/osu_latency -m 8 -i 5 -c -u 5 D D", "latency", json!({"omb_method": true, "validated": true})),
        ("osu_init -z -I", "init", json!({"session": true})),
        ("mpimark run -c -z", "init", json!({})),
        ("mpimark latency -u 2 -z 75 --large", "latency", json!({"unbatched": true, "large_count": true})),
        (
            "mpimark put_bw -clog -u5 --win-o=create",
            "put_bw",
            json!({"validated": true, "extra_rounds": 5, "window_kind": "create"}),
        ),
        (
            "mpimark latency_mt -t 3 -D indx:My.txt",
            "latency_mt",
            json!({"threads": "1:3", "derived": "indx:My.txt"}),
        ),
        ("mpimark latency_mp -t 3 -G tty", "latency_mp", json!({"children": "0:3", "unbatched": true})),
        (
            "mpimark ibcast -t 2 --start clock -k rotate",
            "ibcast",
            json!({"test_calls": 2, "start_by_clock": true, "root": "rotate"}),
        ),
        ("mpimark mbw_mr -p 1 -t 2 -b multiple -b single", "mbw_mr", json!({"pairs": 1})),
    ];
    for (command, benchmark, expected) in cases {
        assert_eq!(parameters(&released(command, benchmark)), expected, "{benchmark} of {command}");
    }
}

#[test]
fn a_created_window_is_the_default_for_gpu_memory() {
    let file = released("mpimark put_latency -d cuda -w create", "put_latency");
    assert_eq!(parameters(&with(file, "/results/0/memory", json!("device"))), json!({}));
}

#[test]
fn the_command_of_a_later_file_is_not_read() {
    assert_eq!(
        parameters(&with(released("mpimark run --cold", "latency"), "/run/complete", json!(true))),
        json!({})
    );
}
