//! Appended runs that are pooled, and yet differ.

use serde_json::{Value, json};

use crate::fixtures::{Folder, appended, results, row, with};

fn run(benchmark: &str, median: f64, method: &str, cpus: [&str; 3]) -> Value {
    let binding =
        ["a", "a", "b"].into_iter().zip(cpus).map(|(host, cpus)| json!({"host": host, "cpus": cpus}));
    let run = with(results([row(benchmark, 8, median, 1)]), "/run/method", json!(method));
    with(run, "/run/binding", binding.collect())
}

fn warnings(second: Value) -> String {
    let file = appended([run("latency", 1.0, "1 iteration", ["0-1", "2-3", "0"]), second]);
    Folder::with(&[("file", &file)]).run("report file -o page", 0).stderr
}

#[test]
fn each_difference_is_named() {
    let cases = [
        (1.0, "9 iterations", ["0-1", "2-3", "0"], "method: 1 iteration (run 1), 9 iterations (run 2)"),
        (1.0, "1 iteration", ["0-1", "2-3", "0-2,8"], "rank 2 on 4 cpus (run 2)"),
        (1.0, "1 iteration", ["0-1", "0-1", "0"], "rank 1 on 2 cpus, 2 shared by 2 ranks"),
        (1.0, "1 iteration", ["0-1", "1-2", "0"], "rank 1 on 2 cpus, 1 shared by 2 ranks"),
        (10.0, "1 iteration", ["0-1", "2-3", "0"], "tenfold apart or more (1.000 to 10.00 us)"),
    ];
    for (median, method, cpus, warning) in cases {
        let said = warnings(run("latency", median, method, cpus));
        assert!(said.contains(warning) && said.lines().count() == 1, "{said}");
    }
}

#[test]
fn other_cpus_and_runs_that_are_not_pooled_get_no_warning() {
    assert_eq!(warnings(run("latency", 9.0, "1 iteration", ["4,68", "5,69", "17"])), "");
    assert_eq!(warnings(run("put_latency", 50.0, "9 iterations", ["0", "0", "0"])), "");
}
