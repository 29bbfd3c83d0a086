//! `mpimark check` and `mpimark run` outlive their ranks.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::harness::library::LAUNCHER;
use crate::harness::{Job, Outcome, shim};

/// One check before the one that calls `MPI_Bcast`, and one after.
pub const THREE: &str = "check collective/allreduce collective/bcast collective/gather";

pub fn with_casualty(command: &str, casualty: &str) -> Job {
    Job::alone(command).shim("casualty").env("CASUALTY_1", casualty)
}

pub fn verdicts(outcome: &Outcome) -> Vec<String> {
    let checks = outcome.json()["checks"].as_array().unwrap().clone();
    checks.iter().map(|check| check["verdict"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_casualty_gets_its_verdict_and_costs_one_check() {
    let cases = [
        ("", "works"),
        ("corrupt", "wrong-data"),
        ("error", "error"),
        ("crash", "crash"),
        ("exit", "crash"),
        ("hang", "hang"),
    ];
    for (casualty, verdict) in cases {
        let outcome = with_casualty(&format!("{THREE} --timeout 3 --format json"), casualty).run();
        outcome.exits(i32::from(verdict != "works"));
        assert_eq!(verdicts(&outcome), ["works", verdict, "works"], "{outcome}");
        assert_eq!(outcome.stragglers, 0, "{outcome}");
    }
}

/// Launches with these words, among which `relay` is a file that holds the script.
pub fn with_relay(command: &str, launcher: &[&str], script: &str) -> Job {
    let preload = format!("LD_PRELOAD={}", shim::build("casualty").display());
    let launcher = shell_words::join([launcher, &["env", &preload]].concat());
    Job::alone(&format!("{command} --format json --launcher {}", shell_words::quote(&launcher)))
        .file("relay", script)
}

const AROUND_RANKS: &[&str] = &[LAUNCHER, "-n", "2", "bash", "relay"];
const AROUND_LAUNCHER: &[&str] = &["bash", "relay", LAUNCHER, "-n", "2"];

/// Starts a rank whose output is read late and passed on later, and dropped if the rank has ended by then.
const LOSSY_RELAY: &str = r#"
await() { sleep 0.05 && kill -0 $$ 2>/dev/null; }
exec "$@" > >(while await && read -r line && await; do echo "$line"; done)
"#;

#[test]
fn a_launcher_that_drops_unread_output_at_a_crash_shifts_no_blame_and_loses_no_row() {
    let crashing = |command| with_relay(command, AROUND_RANKS, LOSSY_RELAY).env("CASUALTY", "crash").run();
    let checked = crashing(THREE);
    assert_eq!(verdicts(checked.exits(1)), ["works", "crash", "works"], "{checked}");
    let ran = crashing("run allreduce bcast -m 4:8 -i 2");
    assert_eq!(statuses(&ran.exits(1).rows()), ["allreduce ok", "allreduce ok", "bcast failed"], "{ran}");
}

/// Runs a launcher, and passes on all of the second rank's output before any of the first's.
const REVERSING_RELAY: &str = r#"
"${@:1:3}" sh -c 'exec "$@" >"said-${PMI_RANK:-$OMPI_COMM_WORLD_RANK}"' rank "${@:4}"
cat said-1 said-0
"#;

#[test]
fn a_casualty_that_overtakes_another_ranks_reports_shifts_no_blame_and_loses_no_row() {
    for casualty in ["error", "crash"] {
        let failing =
            |command| with_relay(command, AROUND_LAUNCHER, REVERSING_RELAY).env("CASUALTY_1", casualty).run();
        let checked = failing(THREE);
        assert_eq!(verdicts(checked.exits(1)), ["works", casualty, "works"], "{checked}");
        let ran = failing("run allreduce bcast -m 4:4 -i 2");
        assert_eq!(statuses(&ran.exits(1).rows()), ["allreduce ok", "bcast failed"], "{ran}");
    }
}

#[test]
fn a_launcher_that_lingers_after_an_error_is_not_given_the_whole_timeout() {
    let lingering = format!("{REVERSING_RELAY}exec sleep 600");
    let job = with_relay("run bcast -m 4:4 -i 2 --timeout 600", AROUND_LAUNCHER, &lingering);
    let outcome = job.env("CASUALTY_1", "error").run();
    assert_eq!(statuses(&outcome.exits(1).rows()), ["bcast failed"], "{outcome}");
    assert_eq!(outcome.stragglers, 0, "{outcome}");
}

#[test]
fn an_error_after_the_last_benchmark_is_a_warning() {
    let job = Job::alone("run bcast -m 4:4 -i 2").shim("casualty").env("CASUALTY_0", "error at the end");
    job.run().succeeds().says_once("after its last task, bcast, the job failed: ");
}

#[test]
fn a_crash_in_finalize_fails_the_check_of_finalize_alone() {
    let outcome = with_casualty("check collective/bcast startup --format json", "crash at the end").run();
    assert_eq!(verdicts(outcome.exits(1)), ["works", "crash"], "{outcome}");
}

#[test]
fn a_failure_names_its_symbol_and_the_command_that_repeats_it() {
    let outcome = with_casualty(&format!("{THREE} -n 3 --format json"), "error").run();
    let check = &outcome.json()["checks"][1];
    assert_eq!(check["symbols"], serde_json::json!(["MPI_Bcast"]));
    assert!(check["detail"].as_str().unwrap().contains("rank 1: size 4: MPI_Bcast failed"), "{outcome}");

    let words = shell_words::split(check["command"].as_str().unwrap()).unwrap();
    assert_eq!(words[1..6], ["check", "collective/bcast", "-n", "3", "--launcher"]);
}

#[test]
fn known_failures_are_accepted_and_news_is_not() {
    let known =
        with_casualty(&format!("{THREE} --format json"), "corrupt").run().stdout.replace('\n', "\r\n");
    let against_known = |casualty| {
        with_casualty(&format!("{THREE} --expect known.json"), casualty).file("known.json", &known).run()
    };
    assert!(against_known("corrupt").succeeds().stdout.contains("wrong-data (expected): collective/bcast"));
    against_known("error").exits(1);
    against_known("").succeeds().says_once("collective/bcast was expected to fail, and works");

    Job::alone("check --expect cut.json")
        .file("cut.json", &known[..100])
        .run()
        .exits(2)
        .says_once("cut.json");
}

#[test]
fn junit_counts_the_failures_and_keeps_details_as_text() {
    let launcher = format!("env 'X=<&>' {LAUNCHER}");
    let shim = shim::build("casualty");
    let outcome = Job::alone(&format!("{THREE} -o checks.xml --launcher {}", shell_words::quote(&launcher)))
        .env("LD_PRELOAD", shim.display())
        .env("CASUALTY_1", "corrupt")
        .run();
    let xml = outcome.exits(1).file("checks.xml").unwrap();
    assert!(xml.contains(r#"tests="3" failures="1" errors="0" skipped="0""#), "{xml}");
    assert!(xml.contains("X=&lt;&amp;&gt;") && !xml.contains("<&>"), "{xml}");
}

#[test]
fn a_launcher_that_starts_nothing_is_an_error_and_no_verdict() {
    for launcher in ["true", "false", "/nonexistent/mpiexec"] {
        let outcome = Job::alone(&format!("{THREE} --launcher {launcher}")).run();
        assert_eq!(outcome.exits(2).says_once("--launcher").stdout, "");
    }
    Job::alone("check hybrid --launcher false").run().exits(2).says_once("--launcher");
    Job::alone("check persistent/bcats").run().exits(2).says_once("--list");
    Job::mpimark(2, THREE).run().exits(2).says_once("starts its own ranks");
}

/// Waits until this holds. Only a fault makes it wait long.
#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits until a rank hangs or pauses, and gives the job's folder.
pub fn await_hang(job: &Child) -> PathBuf {
    let folder = std::fs::read_link(format!("/proc/{}/cwd", job.id())).unwrap();
    eventually(|| folder.join("hanging").exists());
    folder
}

pub fn send(signal: &str, process: &Child) {
    Command::new("sh").args(["-c", "kill -$0 $1", signal, &process.id().to_string()]).status().unwrap();
}

/// The entries under /proc of the processes that work in this folder.
pub fn processes_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    entries.filter(|process| std::fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd == folder)).collect()
}

/// Sends SIGINT to the supervisor alone, once a rank hangs.
pub fn interrupt(supervisor: &mut Child) {
    await_hang(supervisor);
    send("INT", supervisor);
}

#[test]
fn an_interrupted_check_leaves_no_rank_and_shows_what_it_has() {
    let outcome = with_casualty(&format!("{THREE} --timeout 60 --format json"), "hang").run_while(interrupt);
    assert_eq!((verdicts(outcome.exits(130)), outcome.stragglers), (vec!["works".to_owned()], 0));
}

pub fn statuses(rows: &[Value]) -> Vec<String> {
    rows.iter().map(|row| format!("{} {}", row["benchmark"], row["status"]).replace('"', "")).collect()
}

#[test]
fn an_interrupted_run_keeps_what_was_measured() {
    let outcome =
        with_casualty("run allreduce bcast gather -m 4:4 -i 2 -o kept.json", "hang").run_while(interrupt);
    let kept: Value = serde_json::from_str(&outcome.exits(130).file("kept.json").unwrap()).unwrap();
    assert_eq!(
        (statuses(kept["results"].as_array().unwrap()), outcome.stragglers),
        (vec!["allreduce ok".to_owned()], 0)
    );
}

#[test]
fn an_interrupt_that_overtakes_a_row_does_not_lose_it() {
    let holding = r#""$@" | { until test -e go-on; do sleep 0.01; done; cat; }"#;
    let job = with_relay("run allreduce bcast -m 4:4 -i 2", AROUND_LAUNCHER, holding);
    let outcome = job.env("CASUALTY_1", "hang").run_while(|supervisor| {
        let folder = await_hang(supervisor);
        send("INT", supervisor);
        std::thread::sleep(Duration::from_millis(100));
        std::fs::write(folder.join("go-on"), "").unwrap();
    });
    assert_eq!(statuses(&outcome.exits(130).rows()), ["allreduce ok"], "{outcome}");
}

#[test]
fn a_run_survives_a_crash_or_hang_and_records_it_as_a_row() {
    for (casualty, word) in [("crash", "crashed"), ("hang", "hung"), ("error", "MPI_Bcast failed")] {
        let command = "run allreduce bcast gather -m 4:4 -i 2 --launches 2 --timeout 3 --format json";
        let outcome = with_casualty(command, casualty).run();
        let rows = outcome.exits(1).rows();
        assert_eq!(statuses(&rows), ["allreduce ok", "bcast failed", "gather ok"], "{outcome}");
        assert!(rows[1]["detail"].as_str().unwrap().contains(word), "{outcome}");
        assert_eq!((rows[2]["launches"].as_array().unwrap().len(), outcome.stragglers), (2, 0));
    }
}
