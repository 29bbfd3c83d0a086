//! Each kind of fault against each benchmark that it can reach: none may pass.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::every_library::known_faults::{Setting, is_possible, judge};
use crate::harness::{Job, Outcome, library};

/// The size is twice the period of validation's patterns, so that the halves of a message are as alike as they
/// can be. The count is odd, because two flips of one bit can cancel in a sum and leave the right result.
pub const FLAGS: &str = "-c -u 0 -i 3 -x 0 -W 2 -T int -m 8168:8168";

/// The benchmarks that the patterns of a `run` name, by what `mpimark list` says of them.
fn selected(outcome: &Outcome) -> BTreeSet<String> {
    let words = shell_words::split(&outcome.command).unwrap();
    let patterns = words[2..].iter().take_while(|word| !word.starts_with('-'));
    let patterns: Vec<String> = patterns.map(|glob| glob.replace('*', ".*").replace('?', ".")).collect();
    let pattern = Regex::new(&format!("^({})$", patterns.join("|"))).unwrap();
    // No glob picks a family.
    let is_picked = |(name, folder): &(&String, &String)| {
        pattern.is_match(name) || patterns.iter().any(|it| folder.split('/').next() == Some(it))
    };
    library::folders().iter().filter(is_picked).map(|(name, _)| name.clone()).collect()
}

/// The only excuses: the library lacks it, its ring needs three ranks, or it needs an active target.
fn cannot_run(name: &str, ranks: usize, command: &str) -> bool {
    let is_passive = command.contains("-s lock") || command.contains("-s flush");
    !library::enables(name) || (name.contains("neighbor") && ranks < 3) || (name == "put_bibw" && is_passive)
}

/// A fault that is never put to the test is not one that was caught.
#[track_caller]
fn expect_all_to_have_run(outcome: &Outcome, ranks: usize) {
    let (rows, mut due) = (outcome.results(), selected(outcome));
    due.retain(|name| !cannot_run(name, ranks, &outcome.command));
    let ran = |name: &String| rows.iter().any(|row| row.benchmark == *name && !row.skipped());
    let missing: Vec<_> = due.iter().filter(|name| !ran(name)).collect();
    let skipped: Vec<_> = rows.iter().filter(|row| row.skipped() && due.contains(&row.benchmark)).collect();
    assert!(
        !due.is_empty() && missing.is_empty() && skipped.is_empty(),
        "`{}`\ndid not run: {missing:?}\nskipped: {skipped:?}",
        outcome.command
    );
}

/// Expects wrong data from every benchmark of the run, but for those that the fault leaves `untouched`.
#[track_caller]
pub fn expect_failures(job: Job, ranks: usize, untouched: impl Fn(&str) -> bool) {
    let outcome = job.run();
    let rows = outcome.exits(1).results();
    expect_all_to_have_run(&outcome, ranks);
    for row in rows.iter().filter(|row| !row.skipped()) {
        let is_right = match untouched(&row.benchmark) {
            _ if is_possible(row, Setting { ranks, ..Setting::PLAIN }) && row.failed() => true,
            true => row.passed(),
            false => row.failed() && row.detail.starts_with("wrong data"),
        };
        assert!(is_right, "{row:?} from `{}`", outcome.command);
    }
}

fn damaged(patterns: &str, settings: &str) -> Job {
    Job::suite(2, &format!("{patterns} {FLAGS}")).hosts("ab").shim("damage").settings(settings)
}

fn misbehaving(ranks: usize, patterns: &str, fault: &str) -> Job {
    Job::suite(ranks, &format!("{patterns} {FLAGS}")).shim("misbehave").env("FAULT", fault)
}

fn receives_nothing(name: &str) -> bool {
    name.contains("barrier") || name.starts_with("put_") || name == "acc_latency"
}

fn has_one_element(name: &str) -> bool {
    ["fop_latency", "cas_latency"].contains(&name)
}

/// A stencil's receives share one array, which this shim would damage once for each, and so repair.
pub fn whole_buffer_patterns() -> impl Iterator<Item = &'static str> {
    library::family("patterns").into_iter().filter(|name| !name.starts_with("stencil"))
}

#[test]
fn damage_to_received_and_fetched_data() {
    let inside = ["last byte", "stale", "dropped", "tail dropped", "repeated", "swapped", "shifted"];
    // With fences, since what a passive target holds for a get never changes, and so cannot be stale.
    let families = library::families_but(&[&["startup", "network"][..], &library::BEYOND_OMB].concat());
    let all = format!("{families} {} -s fence", Vec::from_iter(whole_buffer_patterns()).join(" "));
    for damage in inside.into_iter().chain(["overrun", "byte -1"]) {
        let job = damaged(&all, "").env("RECEIVED", damage);
        expect_failures(job, 2, |name| {
            receives_nothing(name) || (damage == "shifted" && has_one_element(name))
        });
    }
}

#[test]
fn damage_across_a_bisection_and_on_rings() {
    for damage in ["last byte", "stale", "dropped", "swapped", "overrun"] {
        // Only on a rank that measures, so that the load's validation cannot stand in for that of the rings.
        let job = Job::suite(4, &format!("network {FLAGS}")).hosts("abcd").shim("damage");
        expect_failures(job.env("RECEIVED_2", damage), 4, |_| false);
    }
}

#[test]
fn damage_in_place() {
    for damage in ["'last byte'", "dropped"] {
        expect_failures(damaged("collective -l", &format!("RECEIVED={damage}")), 2, receives_nothing);
    }
}

#[test]
fn a_changed_send_buffer() {
    let job = damaged("allgather ialltoallv allreduce gather neighbor_alltoall", "RECEIVED='send buffer'");
    expect_failures(job, 2, |_| false);
}

#[test]
fn misrouted_data() {
    expect_failures(misbehaving(4, "multi_lat mbw_mr", "misrouted"), 4, |_| false);
    let patterns = "*gather *gatherv *scatter *scatterv *alltoall *alltoall? *scan *scatter_block";
    expect_failures(misbehaving(2, patterns, "misrouted"), 2, |name| name.contains("neighbor"));
}

#[test]
fn a_barrier_that_does_not_wait() {
    expect_failures(misbehaving(2, "*barrier* bcast", "no waiting"), 2, |name| name == "bcast");
}

#[test]
fn damage_on_the_way_to_a_window() {
    for damage in ["'last byte'", "stale", "repeated", "swapped", "shifted"] {
        // A passive target sees only the last put, which this shim leaves fresh.
        for mode in if damage == "stale" { &["fence"][..] } else { &["flush", "fence"] } {
            let job =
                damaged(&format!("put_* acc_latency get_acc_latency -s {mode}"), &format!("SENT={damage}"));
            expect_failures(job, 2, |_| false);
        }
    }
}

#[test]
fn accesses_of_the_wrong_extent_or_number() {
    for mode in ["flush", "pscw"] {
        let job = |fault| misbehaving(2, &format!("one-sided -s {mode}"), fault);
        expect_failures(job("one element"), 2, has_one_element);
        expect_failures(job("one too many"), 2, has_one_element);
        expect_failures(job("misplaced"), 2, |_| false);
        expect_failures(job("twice"), 2, |name| {
            !["acc", "fop", "cas"].iter().any(|part| name.contains(part))
        });
    }
}

#[test]
fn every_window_kind_and_synchronization_notices_lost_calls_and_wrong_fetches() {
    for mode in ["lock", "flush", "flush_local", "lock_all", "pscw", "fence"] {
        for window in ["create", "allocate", "dynamic"] {
            let healthy = misbehaving(2, &format!("one-sided -w {window} -s {mode}"), "").run();
            expect_all_to_have_run(&healthy, 2);
            assert!(judge(&healthy, Setting { window, ..Setting::PLAIN }).len() >= 9);
            expect_failures(
                misbehaving(2, &format!("one-sided -w {window} -s {mode}"), "dropped"),
                2,
                |_| false,
            );
        }
        expect_failures(
            damaged(&format!("one-sided -s {mode}"), "RECEIVED='last byte'"),
            2,
            receives_nothing,
        );
    }
}

#[test]
fn no_operation_on_any_type_passes_by_doing_nothing() {
    let job = Job::suite(2, "acc_latency -c -i 3 -x 0 -T all --op all -m 32:32").shim("misbehave");
    expect_failures(job.env("FAULT", "dropped"), 2, |_| false);
}
