//! Sides that take turns: `--vary` and `--side`, for `run` and for `check`.

use crate::harness::{Job, PROGRAM, installed, skip_for_want_of};

const BRIEFLY: &str = "latency -m 8:8 -i 2 -x 0";

#[test]
fn the_faster_side_wins_by_its_factor_and_equal_sides_show_nothing() {
    let job = Job::alone(&format!("run {BRIEFLY} --vary MPI_Send=10,20,10.0 -o all.json")).shim("clock");
    let outcome = job.run();
    assert_eq!(outcome.succeeds().stdout, "PLACEHOLDER");
}

#[test]
fn too_many_sides_are_refused_before_any_launch() {
    let job =
        Job::alone("run --vary A=1,2,3,4,5 --vary B=1,2,3,4,5 --vary C=1,2,3 --launcher 'touch launched'");
    let outcome = job.run();
    assert!(outcome.exits(2).says_once("75").says_once("64").file("launched").is_none());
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
    assert_eq!(outcome.succeeds().stdout, "PLACEHOLDER");
}

#[test]
fn check_shows_which_setting_avoids_a_fault() {
    let job = Job::alone("check collective/allreduce collective/bcast --vary FAULT=,skipped").shim("damage");
    let outcome = Job::alone("check collective/allreduce collective/barrier --vary 'RECEIVED=,last byte'")
        .shim("damage")
        .run();
    assert_eq!(outcome.exits(1).stdout, "PLACEHOLDER");
}
