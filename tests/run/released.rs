//! New runs meet the files that the release fb96ce7 wrote for the same commands, and have all their fields.

#[path = "../released/fixtures.rs"]
pub mod fixtures;

use std::collections::BTreeSet;

use fixtures::{assert_none_lost, fields};
use regex_lite::Regex;

use crate::gpu::cuda;
use crate::harness::{Job, library, skip};

/// The symbols that a flag needs, in the commands of the table.
const NEEDS: [(&str, &str); 3] =
    [("-I", "MPI_Session_init"), ("--large-count", "MPI_Send_c"), ("--large-count", "MPI_Bcast_c")];

/// The first flag or benchmark of a command that this library cannot serve.
fn lacking(words: &[String]) -> Option<&String> {
    words.iter().find(|&word| {
        NEEDS.iter().any(|(flag, symbol)| flag == word && library::lacks(symbol))
            || library::report().benchmarks.get(word).is_some_and(|benchmark| !benchmark.enabled)
    })
}

/// `ranks` is their number, or a letter for the host of each. `None` for want of the stand-in GPU.
fn job(ranks: &str, words: &[String]) -> Option<Job> {
    let count = ranks.parse().unwrap_or(ranks.len());
    let command = format!("{} -o new.json {}", words[0], words[1..].join(" "));
    let mut job = match command.strip_prefix("osu_") {
        Some(command) => Job::osu(count, command),
        None if words[0] == "run" => Job::alone(&format!("{command} -n {count}")),
        None => Job::mpimark(count, &command),
    };
    if ranks.starts_with(char::is_alphabetic) {
        job = job.hosts(ranks).shim("take_turns");
    }
    if command.contains("-d cuda") {
        job = cuda()?.serve(job);
    }
    Some(job.file("pair.graph", &fixtures::text("pair.graph")))
}

#[test]
fn each_stored_row_meets_the_new_row_of_its_command() {
    let harmless =
        "too few launches|set-ups differ in (library|loaded library|hosts|binding|[A-Z][A-Z0-9]*_\\w+):";
    let harmless = Regex::new(harmless).unwrap();
    let (mut released, mut written, mut mismatches) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for line in fixtures::table("commands.txt") {
        let (file, ranks, words) = (format!("results/{}.json", line[0]), &line[1], &line[2..]);
        if let Some(word) = lacking(words) {
            skip(&format!("{file}: this library cannot serve {word}"));
            continue;
        }
        let Some(run) = job(ranks, words).map(Job::run) else { continue };
        let new = run.succeeds().file("new.json").unwrap();
        released.extend(fields(&fixtures::json(&file)));
        written.extend(fields(&serde_json::from_str(&new).unwrap()));

        // No time is judged here.
        let compare = Job::alone("compare old.json new.json --threshold 1000000");
        let compared = compare.file("old.json", &fixtures::text(&file)).file("new.json", &new).run();
        let meets = compared.status == Some(0)
            && !["only in", "newly"].iter().any(|remark| compared.stdout.contains(remark))
            && compared.stderr.lines().all(|line| harmless.is_match(line));
        mismatches.extend((!meets).then(|| format!("`{}`, then {compared}", words.join(" "))));
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert_none_lost(&released, &written);
}

#[test]
fn each_family_selects_its_benchmarks() {
    let benchmarks = fixtures::table("benchmarks.txt");
    for family in benchmarks.iter().flat_map(|line| &line[2..]).collect::<BTreeSet<_>>() {
        let members = benchmarks.iter().filter(|line| line[2..].contains(family)).map(|line| line[0].clone());
        let rows = Job::suite(2, &format!("{family} -m 4:4 -i 1 -x 0 -W 1")).run().results();
        assert_none_lost(&members.collect(), &rows.into_iter().map(|row| row.benchmark).collect());
    }
}

#[test]
fn csv_keeps_its_columns_in_their_order() {
    let outcome = Job::alone("run latency -m 4:4 -i 2 --format csv").run();
    let heading = |text: &str| text.lines().next().unwrap().split(',').map(str::to_owned).collect::<Vec<_>>();
    let (released, now) = (heading(&fixtures::text("results.csv")), heading(&outcome.succeeds().stdout));
    // A script may take a column by its number, so new ones go last.
    assert_eq!(now[..released.len().min(now.len())], released);
}

#[test]
fn hosts_keeps_its_fields() {
    let now = Job::mpimark(2, "hosts --format json").run().succeeds().json();
    assert_none_lost(&fields(&fixtures::json("hosts.json")), &fields(&now));
}

#[test]
fn check_expects_the_stored_failure_and_keeps_its_fields() {
    if !library::enables("scatter_persistent") {
        return skip("this library has no persistent collectives");
    }
    let check = |names| {
        let job = Job::alone(&format!("check {names} --expect old.json --format json"));
        job.file("old.json", &fixtures::text("check.json")).shim("damage").env("RECEIVED", "last byte").run()
    };
    let now = check("persistent/scatter waits-at-count-1/allreduce").succeeds().json();
    assert_none_lost(&fields(&fixtures::json("check.json")), &fields(&now));
    check("persistent/bcast").exits(1);
}
