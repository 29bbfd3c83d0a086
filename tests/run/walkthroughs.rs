//! The manual's walk-throughs, run as they are written. `scripts/check-reframe` runs the one on packaging.

use std::fs;
use std::path::Path;

use regex_lite::Regex;

use crate::harness::cluster::{Cluster, HOSTS};
use crate::harness::{Job, PROGRAM, library, skip_for_want_of};

/// Each command must exit 0, or as its comment says. The lines below it must appear, with any numbers and any
/// text for `...`.
fn walk_through(page: &str, place: impl Fn(Job) -> Job) {
    if !library::is("Open MPI 4.1") {
        return skip_for_want_of("Open MPI 4.1, whose output the walk-throughs show");
    }
    let text =
        fs::read_to_string(format!("{}/docs/walkthroughs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let blocks = text.split("```").filter_map(|block| block.strip_prefix("console\n"));
    let (commands, shown): (Vec<_>, Vec<_>) =
        blocks.flat_map(str::lines).partition(|line| line.starts_with("$ "));
    assert!(!commands.is_empty() && !shown.is_empty(), "{page}");

    let step = |line: &&str| {
        let (command, status) = line[2..].split_once("# exits ").unwrap_or((&line[2..], "0"));
        format!("{command}\n[ $? = {status} ] || exit 3\n")
    };
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let script = format!("PATH={folder}:$PATH\nset -x\n{}", String::from_iter(commands.iter().map(step)));
    let outcome = place(Job::script(&script)).run();
    outcome.succeeds();

    let loose = Regex::new(r"(\\\.){3}|\s+|\d+(\\\.\d+)*").unwrap();
    for line in shown {
        let pattern = loose
            .replace_all(&regex_lite::escape(line.trim()), |found: &regex_lite::Captures| {
                match found[0].chars().next() {
                    Some('\\') => ".*",
                    Some(' ') => " +",
                    _ => r"[\d.]+",
                }
            })
            .into_owned();
        assert!(Regex::new(&pattern).unwrap().is_match(&outcome.stdout), "no `{line}` in {outcome}");
    }
}

#[test]
fn judging_a_library() {
    walk_through("judge", |job| job);
}

#[test]
fn accepting_a_cluster() {
    let Some(cluster) = Cluster::take() else { return };
    HOSTS.iter().for_each(|host| cluster.slow(host, "160mbit"));
    cluster.slow_sending("n3", "16mbit");
    walk_through("accept", |job| cluster.on(&HOSTS[..4]).with_host_file(job));
}

#[test]
fn tuning_a_library() {
    let Some(cluster) = Cluster::take() else { return };
    HOSTS.iter().for_each(|host| cluster.slow(host, "160mbit"));
    walk_through("tune", |job| cluster.on(&HOSTS[..6]).with_host_file(job));
}
