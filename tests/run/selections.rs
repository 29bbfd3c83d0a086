//! `mpimark run`: selection, results and sampling. Times come from a virtual clock.

use serde_json::{Value, json};

use crate::harness::Job;

fn column(rows: &[Value], field: &str) -> Value {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn patterns_select_and_what_cannot_run_is_a_row_with_its_reason() {
    let command = "run congestion 'i*scan' OSU_BW -m 4:4 -i 2 -x 0 --format json";
    for job in [Job::alone(&format!("{command} -n 3")), Job::mpimark(3, command)] {
        let rows = job.run().succeeds().rows();
        assert_eq!(column(&rows, "benchmark"), json!(["bw", "bw_fan_in", "bw_fan_out", "iexscan", "iscan"]));
        assert_eq!(column(&rows, "status"), json!(["ok", "skipped", "skipped", "ok", "ok"]));
        assert!(rows[1]["detail"].as_str().unwrap().contains("at least 2 hosts"));
    }
    Job::alone("run latnecy").run().exits(2).says_once("mpimark list");
    Job::alone("run '*write*'").run().exits(2).says_once("write files");
    Job::alone("run bw_fan_in -n 3").run().exits(2).says_once("nothing ran");
    Job::mpimark(2, "run bw --launches 2").run().exits(2).says_once("--launches");
}

#[test]
fn results_say_where_they_come_from_and_hold_only_tuning_variables() {
    let job = Job::alone("run barrier -i 20 --samples -o results.json");
    let outcome =
        job.env("MPIR_CVAR_NOTE", "1").env("UCX_SECRET_KEY", "hidden").env("MY_TOKEN", "hidden").run();
    let text = outcome.succeeds().file("results.json").unwrap();
    let results: Value = serde_json::from_str(&text).unwrap();
    let (run, row) = (&results["run"], &results["results"][0]);

    assert_eq!(
        [&results["schema"], &run["ranks"], &run["heterogeneous"]],
        [&json!(1), &json!(2), &json!(false)]
    );
    assert_eq!(run["library"]["vendor"], *crate::harness::library::report().library.vendor);
    assert!(run["command"].as_str().unwrap().ends_with("run barrier -i 20 --samples -o results.json"));
    assert_eq!(
        (run["binding"].as_array().unwrap().len(), &run["environment"]["MPIR_CVAR_NOTE"]),
        (2, &json!("1"))
    );
    assert!(!text.contains("hidden") && !text.contains("\"PATH\""), "{text}");
    assert_eq!(row["raw"][0].as_array().unwrap().len() as u64, row["samples"]);
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_run() {
    for job in [Job::alone("run barrier -o no/such.json"), Job::mpimark(2, "barrier -o no/such.json")] {
        assert_eq!(job.run().exits(2).says_once("no/such.json").stdout, "");
    }
}

#[test]
fn an_interval_says_whether_it_rests_on_launches() {
    for (launches, basis) in [(1, "blocks"), (6, "launches")] {
        let job = Job::alone(&format!("run latency -m 8:8 -i 24 --launches {launches} --format json"));
        let row = &job.shim("clock").env("MPI_Send", 10).run().succeeds().rows()[0];
        assert_eq!((&row["ci95_basis"], &row["iterations"]), (&json!(basis), &json!(24 * launches)));
        assert!(row["ci95"].as_array().unwrap().iter().all(|end| (end.as_f64().unwrap() - 5.0).abs() < 1e-6));
    }
}

#[test]
fn a_steady_row_settles_and_a_drifting_one_is_marked() {
    let settled = |costs: String| {
        let job =
            Job::mpimark(2, "latency -m 8:8 --budget 20 --format json").shim("clock").env("MPI_Send", costs);
        job.run().succeeds().rows()[0]["settled"].clone()
    };
    assert_eq!(settled("10".into()), true);
    // No run of blocks can be level: the costs grow without ever starting over within the budget.
    let drifting: Vec<String> = (1..15_000).map(|cost| cost.to_string()).collect();
    assert_eq!(settled(drifting.join(",")), false);
}

#[test]
fn a_start_by_the_clock_replaces_the_barriers_and_cold_buffers_add_them() {
    let barriers = |command: &str| {
        let outcome = Job::mpimark(2, &format!("{command} -m 4:4 -i 5 -x 0")).shim("trace").run();
        outcome.succeeds().file("trace-1").unwrap().lines().filter(|&call| call == "MPI_Barrier").count()
    };
    assert_eq!(["allreduce", "allreduce --start clock -c -u 0"].map(barriers), [6, 1]);
    assert_eq!(["latency", "latency --cold"].map(barriers), [1, 6]);
}

#[test]
fn a_send_slowed_by_a_microsecond_is_a_regression() {
    let measure = |send_cost| {
        let job = Job::alone("run latency -m 8:8 -i 12 --launches 8 --format json").shim("clock");
        job.env("MPI_Send", send_cost).run().succeeds().stdout.clone()
    };
    let (old, new) = (measure(2), measure(3));
    let compare = |command| Job::alone(command).file("old", &old).file("new", &new).run();
    compare("compare old new").exits(1);
    compare("compare old old").succeeds();
}

#[test]
fn a_refusal_leaves_earlier_results_and_logs_alone() {
    for job in [Job::mpimark(3, "latency -o old.json"), Job::alone("run bw_fan_in -n 3 -o old.json")] {
        assert_eq!(job.file("old.json", "earlier").run().exits(2).file("old.json").unwrap(), "earlier");
    }
    Job::alone("run latency -clog:logs").file("logs", "").run().exits(2).says_once("logs already exists");
}

#[test]
fn results_are_appended_to_a_stream_and_the_ranks_warnings_are_passed_on() {
    let outcome = Job::alone("run -T int,float --op band -m 4:4 -i 1 -o /dev/stdout -- allreduce").run();
    outcome.succeeds().says_once("does not define MPI_BAND on MPI_FLOAT");
    assert!(outcome.stdout.starts_with("# library") && outcome.stdout.contains("\"schema\": 1"), "{outcome}");
}
