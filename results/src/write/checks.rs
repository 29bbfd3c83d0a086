//! Check results as text and as JUnit XML.

use std::collections::BTreeMap;

use super::xml::{Mark, TestCase, suite};
use super::{INCOMPLETE, first_few};
use crate::faults::{Group, by_cause};
use crate::{CheckResult, CheckResults, Verdict};

/// Up to this many checks are listed one by one.
pub(super) const FEW: usize = 30;

fn group(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

pub(super) fn tally<'a>(checks: impl IntoIterator<Item = &'a CheckResult>) -> String {
    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    checks.into_iter().for_each(|check| *counts.entry(check.verdict).or_default() += 1);
    counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.name())).collect::<Vec<_>>().join(", ")
}

/// A line with the hosts and the scheduler's job. None for a lone machine.
fn whereabouts(CheckResults { hosts, job_id, .. }: &CheckResults) -> String {
    const SHOWN: usize = 8;

    if hosts.is_empty() || (hosts.len() == 1 && job_id.is_none()) {
        return String::new();
    }
    let job = job_id.as_ref().map(|id| format!("; job {id}")).unwrap_or_default();
    format!("hosts: {}{job}\n", first_few(hosts, SHOWN))
}

pub fn text(results: &CheckResults, verbose: bool) -> String {
    let CheckResults { library, ranks, checks, .. } = results;
    let mut text = library.name();
    if let Some(built) = library.replaced() {
        text += &format!(" (loaded in place of {built})");
    }
    text += &if *ranks > 0 { format!(", {ranks} ranks\n") } else { "\n".into() };
    text += &(whereabouts(results) + "\n");

    if verbose || checks.len() <= FEW {
        text.extend(checks.iter().map(|check| format!("{:48} {}\n", check.name, check.verdict.name())));
    } else {
        let groups = checks.chunk_by(|a, b| group(&a.name) == group(&b.name));
        text.extend(groups.map(|checks| format!("{:16} {}\n", group(&checks[0].name), tally(checks))));
    }
    text += &observations(results);
    text.extend(by_cause(results).iter().map(paragraph));
    if !checks.is_empty() {
        text += &format!("\n{} checks: {}\n", checks.len(), tally(checks));
    }
    if results.complete { text } else { text + &format!("This list is {INCOMPLETE}.\n") }
}

/// A fault as its first check shows it, and the names of the others.
fn paragraph(group: &Group) -> String {
    const NAMES_PER_LINE: usize = 2;

    let Group { fault, checks } = group;
    let (first, known) = (checks[0], if group.is_expected() { " (expected)" } else { "" });
    let mut lines = Vec::from_iter((fault.cause != first.name).then(|| format!("cause: {}", fault.cause)));
    lines.extend(fault.detail.lines().map(str::to_owned));
    lines.extend(fault.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(first.command.iter().map(|command| format!("repeat: {command}")));
    lines.extend(fault.reproducer.iter().map(|path| format!("reproducer: {path}")));
    let is_news = |check: &CheckResult| !check.expected && checks.iter().any(|other| other.expected);
    let name = |check: &&CheckResult| format!("{}{}", check.name, if is_news(check) { " (new)" } else { "" });
    let names = |some: &[&CheckResult]| Vec::from_iter(some.iter().map(name)).join(", ");
    lines.extend(checks[1..].chunks(NAMES_PER_LINE).map(|some| format!("also: {}", names(some))));
    let title = format!("\n{}{known}: {} [{}]\n", fault.verdict.name(), first.name, first.symbols.join(", "));
    lines.iter().fold(title, |text, line| format!("{text}    {line}\n"))
}

/// For each question, the operations that gave each answer.
fn observations(results: &CheckResults) -> String {
    let mut text = String::new();
    for asked in results.observations.chunk_by(|a, b| group(&a.name) == group(&b.name)) {
        let mut answers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for observation in asked {
            answers.entry(&observation.detail).or_default().extend(observation.name.rsplit('/').next());
        }
        text += &format!("\nobserved, {}:\n", group(&asked[0].name));
        text.extend(
            answers.iter().map(|(answer, operations)| format!("    {answer}: {}\n", operations.join(" "))),
        );
    }
    text
}

/// An expected failure counts as skipped, so that the XML and the exit status agree.
pub(super) fn test_case(check: &CheckResult) -> TestCase {
    let mark = match check.verdict {
        Verdict::Works => None,
        verdict if verdict == Verdict::Absent || check.expected => Some(Mark::Skipped),
        Verdict::WrongData => Some(Mark::Failure),
        _ => Some(Mark::Error),
    };
    let repeat = check.command.iter().map(|command| format!("\nrepeat: {command}")).collect::<String>();
    TestCase {
        class: group(&check.name).into(),
        name: check.name.clone(),
        mark: mark.map(|mark| (mark, check.verdict.name(), format!("{}{repeat}", check.detail))),
    }
}

pub fn junit(results: &CheckResults) -> String {
    let name = format!("mpimark check: {}", results.library.name());
    suite(
        &name,
        results.checks.iter().map(test_case),
        results.complete,
        &(whereabouts(results) + &observations(results)),
    )
}
