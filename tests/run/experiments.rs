//! Sides that take turns: `--vary` and `--side`, for `run` and for `check`.

use crate::harness::{Job, PROGRAM, installed, skip_for_want_of};

const BRIEFLY: &str = "latency -m 8:8 -i 2 -x 1";

#[test]
fn the_faster_side_wins_by_its_factor_in_the_table_the_file_and_the_page() {
    let outcome = Job::alone(&format!("run {BRIEFLY} --vary MPI_Send=30,10 -o all.json")).shim("clock").run();
    let row = outcome.succeeds().table()[0].join(" ");
    assert!(
        row.starts_with("8 15.00 5.000 ") && row.contains("MPI_Send=10") && row.contains("3.00"),
        "{outcome}"
    );
    assert!(outcome.stdout.contains("medians of 12 turns"), "{outcome}");

    let page =
        Job::alone("report all.json -o page.html").file("all.json", &outcome.file("all.json").unwrap()).run();
    let page = page.succeeds().file("page.html").unwrap();
    assert!(page.contains("MPI_Send=10") && page.contains("3.00"), "{page}");
}

#[test]
fn equal_sides_have_no_winner() {
    let outcome = Job::alone(&format!("run {BRIEFLY} --vary MPI_Send=10,10")).shim("clock").run();
    assert!(outcome.succeeds().table()[0].join(" ").starts_with("8 5.000 5.000 no"), "{outcome}");
}

#[test]
fn too_many_sides_are_refused_before_any_launch() {
    let job =
        Job::alone("run --vary A=1,2,3,4,5 --vary B=1,2,3,4,5 --vary C=1,2,3 --launcher 'touch launched'");
    let outcome = job.run();
    assert!(outcome.exits(2).says_once("75").says_once("64").file("launched").is_none());
}

#[test]
fn sides_cannot_share_a_log() {
    Job::alone("run latency -clog:log --vary A=1,2").run().exits(2).says_once("one side at a time");
}

#[test]
fn another_build_and_a_folder_of_omb_are_sides() {
    let omb = installed("mvapich-4.1/libexec/osu-micro-benchmarks");
    if !omb.exists() {
        return skip_for_want_of("OMB: run scripts/matrix --install-only mvapich-4.1");
    }
    let sides = shell_words::join([
        "--side",
        &format!("ours={PROGRAM}"),
        "--side",
        &format!("omb={}", omb.display()),
    ]);
    let outcome = Job::alone(&format!("run {BRIEFLY} {sides} --launches 3 --format json")).run();
    let rows = outcome.succeeds().rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["parameters"]["variant"])), ["ours", "omb"]);
    assert!(rows.iter().all(|row| row["launches"].as_array().unwrap().len() == 3), "{outcome}");
    assert_eq!(outcome.json()["standings"].as_array().unwrap().len(), 1, "{outcome}");
}

#[test]
fn check_shows_which_setting_avoids_a_fault() {
    let job = Job::alone("check collective/allreduce collective/barrier --vary 'RECEIVED=,last byte'");
    let outcome = job.shim("damage").run();
    let lines = outcome.exits(1).stdout.lines().filter(|line| line.starts_with("collective/"));
    assert_eq!(
        Vec::from_iter(lines.map(|line| Vec::from_iter(line.split_whitespace()))),
        [["collective/allreduce", "works", "wrong-data"], ["collective/barrier", "works", "works"]]
    );
}
