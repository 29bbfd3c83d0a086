//! `links` on hosts that a shim names, and on the virtual clock. `many_hosts` has it on links that are really slow.

use serde_json::{Value, json};

use crate::harness::{Job, Outcome};

/// A message of 4000 bytes in 4000 us is 1 MB/s, and half a round trip is 5 us.
pub const HEALTHY: &str = "MPI_Waitall=4000 MPI_Send=10";

/// One rank for each letter of `hosts`.
pub fn on(hosts: &str, command: &str, costs: &str) -> Job {
    let job = Job::alone(&format!("{command} -n {}", hosts.len()));
    job.hosts(hosts).shim("clock").shim("take_turns").settings(costs)
}

fn links(hosts: &str, flags: &str, costs: &str) -> Job {
    on(hosts, &format!("links -m 4000 {flags}"), &format!("{HEALTHY} {costs}"))
}

pub fn stored(outcome: &Outcome, name: &str) -> Value {
    serde_json::from_str(&outcome.file(name).unwrap_or_else(|| panic!("no {name} from {outcome}"))).unwrap()
}

/// Each as `FROM>TO REASON`, with `*` for all others.
pub fn suspects(results: &Value) -> Vec<String> {
    let describe = |suspect: &Value| {
        let [from, to, reason] = ["from", "to", "reason"].map(|key| suspect[key].as_str().unwrap_or("*"));
        format!("{from}>{to} {reason}")
    };
    results["suspects"].as_array().unwrap().iter().map(describe).collect()
}

pub fn pairs(results: &Value) -> Vec<String> {
    let ends = |link: &Value| ["from", "to"].map(|end| link[end].as_str().unwrap()).concat();
    results["links"].as_array().unwrap().iter().map(ends).collect()
}

#[test]
fn every_ordered_pair_is_measured_by_one_rank_of_each_host() {
    let results = links("aabc", "--format json", "MPI_Waitall_1=90000").run().succeeds().json();
    assert_eq!(pairs(&results), ["ab", "ac", "ba", "bc", "ca", "cb"]);
    for link in results["links"].as_array().unwrap() {
        assert_eq!(
            [&link["bandwidth"], &link["latency"], &link["retested"]],
            [&json!(1.0), &json!(5.0), &Value::Null]
        );
    }
    assert_eq!([&results["suspects"], &results["run"]["complete"]], [&json!([]), &json!(true)]);
}

#[test]
fn short_messages_are_sent_in_windows() {
    // The first message takes 500 us, so four make a window, which takes 800 us.
    let results = links("ab", "--format json", "MPI_Isend=100 MPI_Waitall=400").run().succeeds().json();
    assert_eq!(results["links"][0]["bandwidth"], 20.0);
}

#[test]
fn a_slow_sender_is_retested_and_named_and_its_receiving_is_not() {
    let outcome = links("abcde", "-o links.json", "MPI_Waitall_2=8000").run();
    outcome.exits(1).says_once("1 suspect: c sending");
    assert!(
        outcome.stdout.contains("c sending is slow: 0.500 MB/s on 4 links, where 1.000 is typical"),
        "{outcome}"
    );
    let results = stored(&outcome, "links.json");
    assert_eq!(suspects(&results), ["c>* slow"]);
    let retested = results["links"].as_array().unwrap().iter().filter(|link| link["retested"] == true);
    assert_eq!(Vec::from_iter(retested.map(|link| &link["from"])), ["c"; 3]);

    links("abcde", "--tolerance 60", "MPI_Waitall_2=8000").run().succeeds();
}

#[test]
fn a_link_that_is_slow_only_in_its_round_accuses_no_one() {
    // A host's first link is the one on which it sends, and one slow sample uses up the time that it has in a round.
    let costs = format!("MPI_Waitall_0=50000{}", ",4000".repeat(200));
    let results = links("abcdef", "--format json", &costs).run().succeeds().json();
    let retested = results["links"].as_array().unwrap().iter().filter(|link| link["retested"] == true);
    assert_eq!(Vec::from_iter(retested.map(|link| &link["bandwidth"])), [1.0]);
}

#[test]
fn wrong_data_is_laid_on_the_host_that_receives_it() {
    for damage in ["last byte", "dropped"] {
        let job = on("abcd", "links -m 4K -o links.xml --tolerance 99", "").shim("damage");
        let outcome = job.env("RECEIVED_1", damage).run();
        outcome.exits(1).says_once("1 suspect: b receiving");
        assert!(outcome.stdout.contains("b receiving gives wrong data on 3 links"), "{outcome}");
        assert!(outcome.file("links.xml").unwrap().contains(r#"<failure message="wrong-data""#), "{outcome}");
    }
}

#[test]
fn one_wrong_reply_is_laid_on_the_way_back() {
    // The first host sends first, so its eighth receipt is the last reply of the first round trips.
    let job = on("ab", "links -m 4K --tolerance 99 --format json", "").shim("damage");
    let outcome = job.settings("RECEIVED_0='last byte' ONLY=7").run();
    assert_eq!(suspects(&outcome.exits(1).json()), ["b>a wrong-data"], "{outcome}");
}

#[test]
fn a_sample_of_rounds_covers_every_host_and_says_that_it_is_one() {
    let outcome = links("abcdef", "--rounds 3 -o links.json", "").run();
    assert!(outcome.succeeds().stdout.contains("a sample of 3 of the 5 rounds"), "{outcome}");
    let pairs = pairs(&stored(&outcome, "links.json"));
    for host in "abcdef".chars() {
        assert_eq!(pairs.iter().filter(|pair| pair.contains(host)).count(), 6, "{pairs:?}");
    }
}

#[test]
fn inside_a_launcher_it_gives_the_same_verdict() {
    let job = Job::mpimark(3, "links -m 4000 --format json").hosts("abc").shim("clock").shim("take_turns");
    let outcome = job.settings(HEALTHY).env("MPI_Waitall_1", 20000).run();
    assert_eq!(suspects(&outcome.exits(1).json()), ["b>* slow"]);
}

#[test]
fn limits_judge_links_that_are_all_alike() {
    let run = |limit: &str| on("abc", "links --limits l.toml", HEALTHY).file("l.toml", limit).run();
    run("[links]\nsize = 4000\nbandwidth = 1\nlatency = 5").succeeds();
    let outcome = run("[links]\nsize = 4000\nbandwidth = 1.5");
    outcome.exits(1).says_once("1 broken limit");
    assert!(
        outcome.stdout.contains("(the worst of 6 links), but the limit on line 1 is at least 1.5 MB/s"),
        "{outcome}"
    );
    run("[[limit]]\nbenchmark = 'bw'\nmin = 1").exits(2).says_once("it has no limit on links");
}

#[test]
fn one_host_is_refused_and_no_file_is_left() {
    let outcome = links("aa", "-o links.json", "").run();
    outcome.exits(2).says_once("needs ranks on at least 2 hosts");
    assert_eq!(outcome.file("links.json"), None);
    Job::alone("links").run().exits(2).says_once("needs ranks on at least 2 hosts");
    Job::alone("links --nodes 5000").run().exits(2).says_once("test the machine in parts");
}
