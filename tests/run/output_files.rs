//! The file of `-o` never misleads, and neither it nor an input is lost.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::library::LAUNCHER;
use crate::harness::{Job, Outcome, PROGRAM};
use crate::supervision::{THREE, await_hang, eventually, processes_in, send, statuses, with_casualty};

const RUN: &str = "run allreduce bcast gather -m 4:4 -i 2";

fn stored(outcome: &Outcome, name: impl AsRef<Path>) -> Value {
    let text = fs::read_to_string(outcome.path("").join(name));
    serde_json::from_str(&text.unwrap_or_else(|error| panic!("{error} after {outcome}"))).unwrap()
}

/// Whether results or checks are complete, and how many there are.
fn extent(file: &Value) -> (bool, usize) {
    let (head, list) = if file["run"].is_object() { (&file["run"], "results") } else { (file, "checks") };
    (head["complete"].as_bool().unwrap(), file[list].as_array().unwrap().len())
}

#[test]
fn a_file_is_incomplete_after_any_signal() {
    for command in [RUN, THREE] {
        for signal in ["TERM", "KILL"] {
            let outcome =
                with_casualty(&format!("{command} --timeout 60 -o out.json"), "hang").run_while(|job| {
                    let folder = await_hang(job);
                    eventually(|| folder.join("out.json").exists());
                    send(signal, job);
                    eventually(|| processes_in(&folder).is_empty());
                });
            assert_eq!(extent(&stored(&outcome, "out.json")), (false, 1), "{outcome}");
        }
    }
}

#[test]
fn a_file_is_complete_once_all_was_tried_even_if_something_failed() {
    for command in [RUN, THREE] {
        let outcome = with_casualty(&format!("{command} -o out.json"), "crash").run();
        assert_eq!(extent(&stored(outcome.exits(1), "out.json")), (true, 3), "{outcome}");
    }
}

#[test]
fn inside_a_launcher_a_file_is_incomplete_after_an_abort() {
    for command in ["bcast -T char -m 4:8 -i 2", "run bcast gather -T char -m 4:8 -i 2"] {
        let is_complete = |settings: &str| {
            let job = Job::mpimark(2, &format!("{command} -o out.json")).shim("casualty");
            extent(&stored(&job.settings(settings).run(), "out.json")).0
        };
        let settings = ["", "CASUALTY_1='crash at 8 bytes'", "CASUALTY_0=error"];
        assert_eq!(settings.map(is_complete), [true, false, false], "{command}");
    }
}

#[test]
fn an_incomplete_file_is_no_list_of_known_failures() {
    let job = Job::alone(&format!("{THREE} --expect known.json"));
    let outcome = job.file("known.json", r#"{"schema": 1, "complete": false, "checks": []}"#).run();
    assert_eq!(outcome.exits(2).says_once("known.json: it is incomplete").stdout, "");
}

#[test]
fn a_closed_stdout_stops_only_the_printing() {
    let unread = |command: &str| format!("exec > >(:); wait $!; exec \"$0\" {command}");
    let on_ranks = |command| Job::of(2, "bash", &shell_words::join(["-c", &unread(command), PROGRAM]));
    for job in [
        Job::script(&unread(&format!("{RUN} -o out.json"))),
        Job::script(&unread(&format!("{THREE} -o out.json"))),
        on_ranks(&format!("{RUN} -o out.json")),
        on_ranks("latency -m 1:4 -i 2 -o out.json"),
    ] {
        let outcome = job.run();
        assert_eq!((extent(&stored(outcome.succeeds(), "out.json")), &*outcome.stderr), ((true, 3), ""));
    }
    // With no file it ends at its first row, and so never meets the hang.
    let job = Job::script(&unread(&format!("{RUN} --timeout 600 \"$@\""))).shim("casualty");
    let outcome = job.env("CASUALTY_1", "hang").run();
    assert_eq!((&*outcome.succeeds().stderr, outcome.stragglers), ("", 0));
}

#[test]
fn a_full_disk_under_stdout_costs_no_row_of_the_file() {
    let outcome = Job::script(&format!("exec \"$0\" {RUN} -o out.json >/dev/full")).run();
    outcome.exits(2).says_once("the run goes on");
    assert_eq!(extent(&stored(&outcome, "out.json")), (true, 3));
}

#[test]
fn a_run_that_saved_nothing_says_that_the_file_is_an_earlier_one() {
    for command in [RUN, THREE] {
        let job = Job::alone(&format!("{command} --launcher false -o out.json")).file("out.json", "earlier");
        job.run().exits(2).says_once("out.json was not written");
    }
}

/// Takes the folder of `-o` away while a rank pauses. Brings it back, if at all, after the warning.
fn with_folder_away(command: &str, comes_back: bool) -> Outcome {
    let script = format!("mkdir out; exec \"$0\" {command} -o out/results.json \"$@\"");
    Job::script(&script).shim("casualty").env("CASUALTY_1", "pause").run_while(|job| {
        let folder = await_hang(job);
        fs::rename(folder.join("out"), folder.join("away")).unwrap();
        fs::remove_file(folder.join("hanging")).unwrap();
        if comes_back {
            let stderr = fs::read_link(format!("/proc/{}/fd/2", job.id())).unwrap();
            eventually(|| fs::read_to_string(&stderr).unwrap().contains("will try again"));
            fs::rename(folder.join("away"), folder.join("out")).unwrap();
        }
    })
}

#[test]
fn a_folder_that_is_away_costs_a_warning_and_no_result() {
    for command in [RUN, THREE] {
        let outcome = with_folder_away(command, true);
        outcome.succeeds().says_once("warning: cannot write out/results.json");
        assert_eq!(extent(&stored(&outcome, "out/results.json")), (true, 3), "{outcome}");

        let outcome = with_folder_away(command, false);
        let (_, rescued) = outcome.exits(2).stderr.split_once("the results are in ").unwrap();
        assert_eq!(extent(&stored(&outcome, rescued.trim())), (true, 3), "{outcome}");
    }
}

#[test]
fn results_for_a_full_disk_go_elsewhere() {
    let outcome = Job::mpimark(2, "latency -m 1:4 -i 2 -o /dev/full").run();
    let (_, rest) = outcome.exits(2).stderr.split_once("the results are in ").unwrap();
    assert_eq!(extent(&stored(&outcome, rest.lines().next().unwrap())), (true, 3), "{outcome}");
}

#[test]
fn an_input_is_not_overwritten() {
    let (pairs, checks) = ("0,1\n1,0\n", r#"{"schema": 1, "checks": []}"#);
    let with_hosts = |command| format!("\"$0\" {command} --launcher '{LAUNCHER} -hostfile in'");
    for (command, input) in [
        ("\"$0\" check startup --expect in".to_owned(), checks),
        ("\"$0\" run neighbor_alltoall -N graph:in".into(), pairs),
        (with_hosts("run latency"), "localhost\n"),
        (with_hosts("check startup"), "localhost\n"),
        (with_hosts("links"), "localhost\n"),
        (format!("'{LAUNCHER}' -n 2 \"$0\" neighbor_alltoall -N graph:in"), pairs),
        (format!("'{LAUNCHER}' -n 2 \"$0\" latency -D indx:in"), "0,1\n"),
    ] {
        let outcome = Job::script(&format!("ln -s in link; {command} -o link")).file("in", input).run();
        assert_eq!(outcome.exits(2).says_once("-o link is an input").file("in").unwrap(), input);
    }
}

#[test]
fn the_file_of_a_run_in_progress_is_refused_and_a_dangling_link_is_followed() {
    let script = "ln -s out.json link; exec \"$0\" run bcast -m 4:4 -i 2 -o link \"$@\"";
    let outcome = Job::script(script).shim("casualty").env("CASUALTY_1", "pause").run_while(|job| {
        let folder = await_hang(job);
        for command in ["run", "check"] {
            let mut second = Command::new(PROGRAM);
            second.args([command, "--launcher", "false", "-o"]).arg(folder.join("out.json"));
            let output = second.output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(2) && stderr.contains("another run"), "{stderr}");
        }
        fs::remove_file(folder.join("hanging")).unwrap();
    });
    assert_eq!(statuses(stored(outcome.succeeds(), "out.json")["results"].as_array().unwrap()), ["bcast ok"]);
    assert_eq!(
        (outcome.path("link").is_symlink(), fs::read_dir(outcome.path("")).unwrap().count()),
        (true, 2)
    );
}
