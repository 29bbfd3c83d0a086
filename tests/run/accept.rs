//! `accept`, with few checks and one small benchmark, on hosts that a shim names and on the virtual clock.

use std::fs;

use crate::harness::{Job, Outcome};
use crate::links::{HEALTHY, on, stored, suspects};
use crate::supervision::interrupt;

pub const BRIEFLY: &str = "--checks info,collective/gather --survey bcast -m 8:8";

fn accept(hosts: &str, flags: &str, costs: &str) -> Job {
    on(hosts, &format!("accept -o out {BRIEFLY} {flags}"), &format!("{HEALTHY} MPI_Bcast=1000 {costs}"))
}

/// Each step's name and the word for how it ended.
pub fn endings(outcome: &Outcome) -> Vec<String> {
    let steps = outcome.stdout.lines().filter(|line| line.starts_with(char::is_lowercase));
    steps.map(|line| Vec::from_iter(line.split(':').next().unwrap().split_whitespace()).join(" ")).collect()
}

fn files(outcome: &Outcome) -> String {
    let entries = fs::read_dir(outcome.path("out")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().display().to_string()));
    names.sort();
    names.join(" ")
}

#[test]
fn a_sound_machine_is_accepted_with_every_file_and_an_estimate() {
    let outcome = accept("abc", "", "").run();
    assert_eq!(endings(outcome.succeeds()), ["hosts ok", "features ok", "check ok", "links ok", "survey ok"]);
    assert_eq!(
        files(&outcome),
        "accept.xml check.json check.txt check.xml features.json features.txt hosts.json hosts.txt links.json \
         links.txt links.xml report.html results.json results.txt results.xml"
    );
    assert_eq!(stored(&outcome, "out/results.json")["run"]["hosts"], serde_json::json!(["a", "b", "c"]));
    assert!(outcome.file("out/accept.xml").unwrap().contains(r#"tests="5" failures="0" errors="0""#));
    assert!(
        outcome.stderr.lines().any(|line| line.contains("survey: ") && line.ends_with(" left")),
        "{outcome}"
    );
}

#[test]
fn each_finding_is_reported_and_stops_no_later_step() {
    let job = accept("abc", "--limits l.toml", "MPI_Waitall_1=40000");
    let outcome = job.file("l.toml", "[[limit]]\nbenchmark = 'bcast'\nmax = 999").run();
    outcome.exits(1).says_once("not accepted: findings in links, survey");
    assert_eq!(endings(&outcome)[2..], ["check ok", "links FAILED", "survey FAILED"]);
    assert_eq!(suspects(&stored(&outcome, "out/links.json")), ["b>* slow"]);
    let page = outcome.file("out/report.html").unwrap();
    assert!(page.contains("b sending is slow") && page.contains("at most 999 us"));
    assert!(outcome.file("out/results.xml").unwrap().contains("at most 999 us"));
    assert!(outcome.file("out/accept.xml").unwrap().contains(r#"failures="2""#));
}

#[test]
fn on_one_host_links_is_skipped_and_an_earlier_file_of_it_goes() {
    let script = format!("mkdir out; touch out/links.json out/notes.txt; $0 accept -o out {BRIEFLY}");
    let outcome = Job::script(&script).run();
    assert_eq!(endings(outcome.succeeds())[3], "links skipped");
    assert!(!files(&outcome).contains("links") && files(&outcome).contains("notes.txt"));
}

#[test]
fn a_regression_from_the_baseline_is_a_finding() {
    let earlier = on("aa", "run bcast -m 8:8 --launches 6 --format json", "MPI_Bcast=1000").run();
    let against =
        |costs| accept("aa", "--baseline old.json", costs).file("old.json", &earlier.succeeds().stdout).run();
    assert_eq!(endings(against("").succeeds())[5], "baseline ok");
    let slower = against("MPI_Bcast=2000");
    assert_eq!(endings(slower.exits(1))[5], "baseline FAILED");
    assert!(slower.file("out/compare.txt").unwrap().contains("bcast"));
}

#[test]
fn a_host_file_with_the_name_of_a_steps_file_is_kept() {
    let job = Job::script("$0 accept -o . --launcher 'false -hostfile hosts.txt'");
    let outcome = job.file("hosts.txt", "localhost\n").run();
    outcome.exits(2).says_once("hosts.txt is an input");
    assert_eq!(outcome.file("hosts.txt").unwrap(), "localhost\n");
}

#[test]
fn mistakes_are_refused_before_anything_is_launched_or_replaced() {
    for (flags, cause) in [
        ("--survey nosuch", "nosuch"),
        ("--checks nosuch", "nosuch"),
        ("--limits absent.toml", "absent.toml"),
        ("--expect out/check.json", "would replace it"),
        ("-m 9:x", "9:x"),
    ] {
        let script =
            format!("mkdir out; echo kept >out/check.json; $0 accept -o out --launcher false {flags}");
        let outcome = Job::script(&script).run();
        outcome.exits(2).says_once(cause);
        assert_eq!((&*files(&outcome), &*outcome.file("out/check.json").unwrap()), ("check.json", "kept\n"));
    }
}

#[test]
fn an_interrupt_gives_no_verdict_and_marks_the_summary() {
    let job = Job::alone(&format!("accept -o out {BRIEFLY}")).shim("casualty").env("CASUALTY", "hang");
    let outcome = job.run_while(interrupt);
    assert_eq!(endings(outcome.exits(130)).last().unwrap(), "survey NOT FINISHED");
    assert!(outcome.file("out/accept.xml").unwrap().contains("incomplete"), "{outcome}");
    assert_eq!(outcome.stragglers, 0);
}
