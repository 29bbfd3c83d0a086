//! With `-c`, the timed round has OMB's traffic, since sites' reference values are taken in that mode.

use std::collections::BTreeSet;

use crate::harness::{Job, Outcome};

/// What the `buffers` shim saw of a rank's messages in one direction, and the readings of the clock among them.
fn messages(outcome: &Outcome, rank: usize, direction: &str) -> Vec<String> {
    let lines = outcome.succeeds().file(&format!("buffers-{rank}")).unwrap();
    let wanted = lines.lines().filter(|line| line.starts_with(direction) || *line == "clock");
    wanted.map(String::from).collect()
}

/// How many different lines each round has, with `*` if it is timed. Readings of the clock come in pairs.
fn variety(lines: &[String], window: usize) -> String {
    let spans = lines.split(|line| line == "clock").enumerate();
    let rounds =
        spans.flat_map(|(index, span)| span.chunks(window).map(move |round| (index % 2 == 1, round)));
    let describe = |(is_timed, round)| {
        format!("{}{}", BTreeSet::<&String>::from_iter(round).len(), if is_timed { "*" } else { "" })
    };
    rounds.map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_timed_window_shares_one_buffer_and_an_untimed_one_does_not() {
    for (hosts, command, sent, received) in [
        ("aa", "bw", "4 1 1 1 1 1*", "4 1 1 1 1 1"),
        ("aa", "bibw", "4 1 1 1 1 1*", "4 1 1 1 1 1"),
        ("aa", "mbw_mr -u 1", "4 1*", "4 1"),
        ("aa", "bw -m 4M:4M -u 1", "3 1*", "4 1"),
        ("aa", "bw -u 1 -i 2", "4 1* 4 1*", "4 1 4 1"),
        // A window of 64 MiB has separate buffers in every second iteration.
        ("aa", "bw -m 16M:16M -u 1 -i 3", "3 1* 1 1* 3 1*", "4 1 1 1 4 1"),
        ("aa", "bw -u 1 -b multiple", "4 4*", "4 4"),
        // No other round could look at each message.
        ("aa", "bw -u 0", "4*", "4"),
        // The hub sends to two hosts.
        ("abc", "bw_fan_out -u 1", "4 4 1* 1*", "4 1"),
    ] {
        let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
        let job = Job::osu(hosts.len(), &format!("{name} -c -W 4 -m 64:64 -i 1 -x 0 {flags}"));
        let outcome = job.hosts(hosts).shim("buffers").run();
        assert_eq!(variety(&messages(&outcome, 0, "send"), 4), sent, "{command}");
        assert_eq!(variety(&messages(&outcome, 1, "receive"), 4), received, "{command}");
    }
}

#[test]
fn one_lost_message_in_a_window_is_still_caught() {
    for command in ["bw -m 4M:4M", "bibw -m 64:64", "mbw_mr -m 64:64"] {
        let job = Job::osu(2, &format!("{command} -c -W 8 -i 1 -x 0")).shim("buffers").env("DIVERT_1", 5);
        job.run().exits(1).says_once("rank 1, offset 0 of the receive buffer of message 5 from rank 0");
    }
}

#[test]
fn a_timed_round_sends_what_the_round_before_it_sent_and_no_other_does() {
    let outcome = Job::osu(2, "latency -c -u 2 -m 64:64 -i 2 -x 0").shim("buffers").run();
    let mut sent = messages(&outcome, 0, "send");
    sent.retain(|line| line != "clock");
    let repeats: Vec<bool> = sent.windows(2).map(|pair| pair[0] == pair[1]).collect();
    assert_eq!(repeats, [false, true, false, false, true]);
}

#[test]
fn a_timed_round_that_delivers_nothing_is_still_caught() {
    for command in ["latency", "allreduce", "alltoall -l", "bw -W 1"] {
        let job = Job::osu(2, &format!("{command} -c -u 2 -m 64:64 -i 1 -x 0")).shim("damage");
        job.env("RECEIVED_1", "dropped").env("ONLY", 2).run().exits(1).says_once("wrong data at size 64");
    }
}
