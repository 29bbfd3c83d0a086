//! What each launch of `mpimark run` and `mpimark check` costs, and whose its results are.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use crate::harness::library::LAUNCHER;
use crate::harness::{Job, Outcome, shim};
use crate::supervision::{THREE, statuses, verdicts, with_casualty, with_relay};

#[test]
fn a_casualty_costs_a_benchmark_one_launch() {
    let outcome =
        with_casualty("run bcast -m 4:4 -i 2 --launches 4 --format json", "crash in one launch").run();
    let rows = outcome.exits(1).rows();
    assert_eq!(statuses(&rows), ["bcast failed", "bcast ok"], "{outcome}");
    assert!(rows[0]["detail"].as_str().unwrap().starts_with("launch 1 of 4: crashed"), "{outcome}");
    assert_eq!(rows[1]["launches"].as_array().unwrap().len(), 3);
}

#[test]
fn a_benchmark_that_always_fails_is_given_up() {
    let outcome = with_casualty("run bcast -m 4:4 -i 2 --launches 10000", "crash").run();
    outcome.exits(1).says_once("bcast keeps failing, and is left out after launch 3 of 10000");
}

#[test]
fn each_launch_keeps_its_own_hosts() {
    let (machine, alternate) = (shim::build("machine"), "rm b 2>/dev/null && HOST=b || { HOST=a; touch b; }");
    let relay =
        format!("{alternate}; HOST=$HOST exec '{LAUNCHER}' -n 2 env LD_PRELOAD={machine:?} \"${{@:3}}\"");
    let run = |format| {
        let command = format!("run barrier -i 2 --launches 3 --launcher 'bash relay' {format}");
        Job::alone(&command).file("relay", &relay).run()
    };
    let outcome = run("--format json");
    let (results, rows) = (outcome.succeeds().says_once("other hosts").json(), outcome.rows());
    assert_eq!([&results["run"]["hosts"], &results["setups"][0]["hosts"]], [&json!(["a"]), &json!({"b": 2})]);
    let launches: Vec<_> = rows.iter().map(|row| json!([row["setup"], row["iterations"]])).collect();
    assert_eq!(launches, [json!([null, 4]), json!([0, 2])], "{outcome}");

    let table = run("").stdout;
    let hosts: Vec<&str> = table.lines().filter(|line| line.starts_with("# hosts")).collect();
    assert_eq!(hosts, ["# hosts    a; 2 ranks", "# hosts    b; 2 ranks"]);
}

#[test]
fn results_say_when_another_library_was_loaded() {
    let usual = Job::alone("check startup --format json").run().succeeds().json()["library"].clone();
    assert_eq!(usual["substituted"], false);
    let file = Path::new(usual["loaded_file"].as_str().unwrap());
    for (command, library) in
        [("check startup", "/library"), ("run barrier -i 2 --launches 2", "/run/library")]
    {
        let launcher = format!("--launcher \"'{LAUNCHER}' -n 2 env LD_PRELOAD=$PWD/copy.so\"");
        let job = Job::script(&format!("cp {file:?} copy.so; \"$0\" {command} --format json {launcher}"));
        let outcome = job.env("LD_LIBRARY_PATH", file.parent().unwrap().display()).run();
        let library =
            outcome.succeeds().says_once("but was built against").json().pointer(library).cloned().unwrap();
        assert!(
            library["substituted"] == true && library["loaded_file"].as_str().unwrap().ends_with("/copy.so")
        );
    }
}

#[test]
fn a_mistake_in_the_request_is_refused_and_is_no_skipped_row() {
    for (command, refusal, needs_rank_count) in [
        ("run barrier neighbor_alltoall -N graph:typo.txt", "typo.txt", false),
        ("run blocking -k fixed:5", "-k names rank 5", true),
        ("run latency mbw_mr -p 2", "-p 2 needs 4 ranks", true),
    ] {
        let outcome =
            Job::alone(&format!("{command} --launcher 'sh launch'")).file("launch", "touch launched").run();
        assert_eq!((&*outcome.exits(2).says_once(refusal).stdout, outcome.file("launched")), ("", None));

        let counted_by_launcher = Job::alone(&format!("{command} --launcher \"'{LAUNCHER}' -n 2\""));
        for job in
            [Job::mpimark(2, command)].into_iter().chain(needs_rank_count.then_some(counted_by_launcher))
        {
            let outcome = job.run();
            assert_eq!((&*outcome.exits(2).says_once(refusal).stdout, outcome.stragglers), ("", 0));
        }
    }
}

#[test]
fn a_launcher_that_stops_working_accuses_no_check() {
    let relay = "test -e used && { echo no such allocation >&2; exit 1; }; touch used; exec \"$@\"";
    let outcome =
        with_relay("check collective/bcast startup", &["bash", "relay", LAUNCHER, "-n", "2"], relay).run();
    outcome.exits(2).says_once("started no ranks").says_once("no such allocation");
    assert_eq!((verdicts(&outcome), &outcome.json()["complete"]), (vec!["works".into()], &json!(false)));
}

/// Runs a command, and keeps what the ranks and the launcher print.
fn with_copy_of_output(command: &str, ranks: usize, casualty: &str) -> Outcome {
    let launcher = ["bash", "relay", LAUNCHER, "-n", &ranks.to_string()];
    let relay = "\"$@\" 2>>stderr | tee -a stdout";
    with_relay(&format!("{command} --timeout 60"), &launcher, relay).env("CASUALTY", casualty).run()
}

/// The frames in a launcher's output, counted by the kind of record that each belongs to.
fn frames_by_kind(output: &str) -> BTreeMap<String, usize> {
    let (mut unfinished, mut counts) = (BTreeMap::new(), BTreeMap::new());
    for frame in output.lines().filter_map(|line| line.strip_prefix('{')?.strip_suffix('}')) {
        let digits = Vec::from_iter(frame.chars().map(|sign| "!#$%()*+/;=?^`|~".find(sign).unwrap() as u8));
        let bytes = Vec::from_iter(digits.chunks(2).map(|pair| pair[0] << 4 | pair[1]));
        let (sender, part) = (&bytes[..8], String::from_utf8_lossy(&bytes[12..bytes.len() - 4]));
        let kind = unfinished.remove(sender).unwrap_or_else(|| part.split('"').nth(1).unwrap().to_owned());
        *counts.entry(kind.clone()).or_default() += 1;
        if !part.ends_with('\n') {
            unfinished.insert(sender.to_vec(), kind);
        }
    }
    counts
}

#[test]
fn after_the_start_no_more_passes_through_the_launcher_with_more_ranks() {
    for (command, casualty, status) in
        [("check collective/bcast", "", 0), (THREE, "", 0), ("check collective/bcast", "error", 1)]
    {
        let [few, many] = [2, 6].map(|ranks| {
            let outcome = with_copy_of_output(command, ranks, casualty);
            let complaints = outcome.exits(status).file("stderr").unwrap().matches("mpimark: ").count();
            let mut frames = frames_by_kind(&outcome.file("stdout").unwrap());
            // Signs of progress come with the time that a task takes, whatever its ranks.
            frames.remove("Progress");
            assert_eq!((frames.remove("Alive"), complaints), (Some(ranks), status as usize), "{outcome}");
            (frames.remove("Started").unwrap(), frames)
        });
        assert!(!few.1.is_empty() && few.1 == many.1, "{few:?} {many:?}");
        // Each of the four further ranks has an entry of less than a frame in the list of ranks.
        assert!(many.0 <= few.0 + 4, "{few:?} {many:?}");
    }
}
