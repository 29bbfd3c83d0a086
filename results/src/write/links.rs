//! The links between hosts as text, as JSON and as JUnit XML.

use super::xml::{Mark, TestCase, suite};
use super::{INCOMPLETE, bytes, counted, figure, first_few, plain};
use crate::error::{Error, Result};
use crate::links::{Link, LinkResults, Matrix, Reason, Suspect, stored};

/// The matrices of up to this many hosts fit a terminal.
const FEW_HOSTS: usize = 12;
/// How many suspects, groups, and hosts of a group the text lists. The JSON has them all.
const LISTED: usize = 20;

pub fn json(results: &LinkResults) -> Result<String> {
    String::from_utf8(stored::write(results).map_err(Error::unwritable)?).map_err(Error::unwritable)
}

/// It leaves the breaches of limits to the caller.
pub fn text(results: &LinkResults) -> String {
    let LinkResults { matrix, diagnosis, .. } = results;
    let mut lines = vec![extent(results)];
    if matrix.hosts().len() <= FEW_HOSTS && matrix.links().next().is_some() {
        lines.extend(table(matrix, "Bandwidth in MB/s", |link| link.bandwidth));
        lines.extend(table(matrix, "Latency in us", |link| link.latency));
    }
    lines.push(String::new());
    lines.extend(typical(results));
    for (index, group) in diagnosis.groups.iter().enumerate().take(LISTED) {
        lines.push(format!("Group {}: {}", index + 1, first_few(group, LISTED)));
    }
    lines.extend(left_out(diagnosis.groups.len(), "group"));
    lines.extend(caveats(results));
    lines.extend([String::new(), verdict(results)]);
    let suspects = diagnosis.suspects.iter().take(LISTED);
    lines.extend(suspects.map(|suspect| format!("  {} {}", finding(suspect), advice(suspect))));
    lines.extend(left_out(diagnosis.suspects.len(), "suspect"));
    lines.iter().map(|line| plain(line) + "\n").collect()
}

fn left_out(count: usize, noun: &str) -> Option<String> {
    (count > LISTED).then(|| format!("The JSON file that -o writes has all {}.", counted(count, noun)))
}

pub(crate) fn extent(LinkResults { matrix, size, .. }: &LinkResults) -> String {
    let hosts = matrix.hosts().len();
    let retested = matrix.links().filter(|(_, _, link)| link.retested).count();
    format!(
        "Measured {} of {} between {} with messages of {} bytes, and retested {retested} alone.",
        matrix.links().count(),
        counted(hosts * hosts.saturating_sub(1), "link"),
        counted(hosts, "host"),
        bytes(*size),
    )
}

/// Columns are numbered, since names may be long.
fn table(matrix: &Matrix, title: &str, value: fn(Link) -> f64) -> Vec<String> {
    let hosts = matrix.hosts();
    let width = hosts.iter().map(|host| host.chars().count()).max().unwrap_or(0);
    let line = |label: String, cell: &dyn Fn(usize) -> String| {
        (0..hosts.len()).fold(format!("{label:0$}", width + 3), |line, to| format!("{line} {:>7}", cell(to)))
    };
    let row = |(from, host)| {
        let cell = |to| matrix.get(from, to).map_or("-".into(), |link| figure(value(link)));
        line(format!("{:>2} {host}", from + 1), &cell)
    };
    let heading = line(String::new(), &|to| (to + 1).to_string());
    let top = [String::new(), format!("{title}, from the row's host to the column's"), heading];
    top.into_iter().chain(hosts.iter().enumerate().map(row)).collect()
}

pub(crate) fn typical(results: &LinkResults) -> Option<String> {
    let [within, between] = results.medians().map(|medians| {
        medians.map(|[bandwidth, latency]| format!("{} MB/s and {} us", figure(bandwidth), figure(latency)))
    });
    Some(match (within?, between) {
        (within, None) => format!("The median link has {within}."),
        (within, Some(between)) => format!(
            "The hosts form {} groups, as under separate switches. The median link has {within} within a group, \
             and {between} between groups, where the pairs of a round share the way.",
            results.diagnosis.groups.len()
        ),
    })
}

/// What the verdict does not cover, but for an incomplete run.
pub(crate) fn caveats(
    LinkResults { matrix, diagnosis, rounds: [run, all], .. }: &LinkResults,
) -> Vec<String> {
    let mut caveats = Vec::new();
    if run < all {
        let groups =
            if diagnosis.groups.is_empty() { "" } else { ", and one switch may show as several groups" };
        caveats.push(format!(
            "This is a sample of {run} of the {all} rounds, so a single slow pair may have been missed{groups}."
        ));
    }
    if diagnosis.unconfirmed > 0 {
        let links = counted(diagnosis.unconfirmed, "link");
        caveats.push(format!("No one is accused for {links} that read slow in a round but had no retest."));
    }
    if matrix.hosts().len() == 2 {
        caveats.push(
            "With 2 hosts, each direction is judged only by the other. A link that is slow both ways passes, and \
             a slow sender cannot be told from a slow receiver. Add a third host, or set --limits."
                .into(),
        );
    }
    caveats
}

fn verdict(results: &LinkResults) -> String {
    let count = results.diagnosis.suspects.len();
    match (results.run.complete, count) {
        (true, 0) => "No suspect.".into(),
        (true, _) => format!("{}:", counted(count, "suspect")),
        (false, 0) => format!("These results are {INCOMPLETE}. No suspect so far."),
        (false, _) => format!("These results are {INCOMPLETE}. {} so far:", counted(count, "suspect")),
    }
}

/// What is wrong, in a sentence.
pub(crate) fn finding(suspect: &Suspect) -> String {
    let [value, typical] = [suspect.value, suspect.typical].map(|value| value.map_or("?".into(), figure));
    let links = match suspect.hosts().count() {
        2 => String::new(),
        _ => format!(" on {}", counted(suspect.links, "link")),
    };
    let name = suspect.name();
    match suspect.reason {
        Reason::Slow => format!("{name} is slow: {value} MB/s{links}, where {typical} is typical."),
        Reason::HighLatency => {
            format!("{name} has a high latency: {value} us{links}, where {typical} is typical.")
        }
        Reason::WrongData => format!("{name} gives wrong data{links}."),
        Reason::CutOff => format!("{name} is cut off, and the run went on without it."),
    }
}

/// What to look at.
pub(crate) fn advice(suspect: &Suspect) -> &'static str {
    match (suspect.reason, &suspect.from, &suspect.to) {
        (Reason::CutOff, ..) => "Check that the host and its port are up, and its routes and firewall.",
        (Reason::WrongData, ..) => {
            "Check memory, adapters and checksum offload, and run `mpimark check` there."
        }
        (Reason::Slow, Some(_), Some(_)) => "Look at the route between the two and at its switch ports.",
        (Reason::Slow, Some(_), None) => {
            "Look at its adapter's rate, PCIe width, cable and outgoing traffic."
        }
        (Reason::Slow, ..) => "Look at its switch port, cable, adapter's drop counters and incoming traffic.",
        (Reason::HighLatency, Some(_), Some(_)) => {
            "Look at the route both ways, since a round trip takes both."
        }
        (Reason::HighLatency, ..) => "Look at its load, power saving and interrupt coalescing.",
    }
}

/// A test case for each host's sending and receiving, and a failure for each pair and each breach of a limit.
pub fn junit(results: &LinkResults) -> String {
    let suspects = &results.diagnosis.suspects;
    let failure = |suspect: &Suspect| TestCase {
        class: "links".into(),
        name: suspect.name(),
        mark: Some((
            Mark::Failure,
            suspect.reason.name(),
            format!("{} {}", finding(suspect), advice(suspect)),
        )),
    };
    let accused: std::collections::HashSet<String> = suspects.iter().map(Suspect::name).collect();
    let sides = results
        .matrix
        .hosts()
        .iter()
        .flat_map(|host| ["sending", "receiving"].map(|side| format!("{host} {side}")));
    let passes = sides.filter(|name| !accused.contains(name)).map(|name| TestCase {
        class: "links".into(),
        name,
        mark: None,
    });
    let cases = suspects.iter().map(failure).chain(results.breaches.iter().map(TestCase::from)).chain(passes);
    suite(
        &format!("mpimark links: {}", results.run.library.name()),
        cases,
        results.run.complete,
        &text(results),
    )
}
