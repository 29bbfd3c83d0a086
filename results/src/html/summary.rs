//! The top of the page: a few lines on each topic, which lead into the sections.

use maud::{Markup, html};

use super::markup::folded;
use super::{Files, Labelled, differences, links, performance};
use crate::experiment::Experiment;
use crate::groups::grouped;
use crate::write::links::caveats;
use crate::write::{counted, first_few, standings};
use crate::{Measured, Status};

/// The lines of a topic. With these, all topics together fit a laptop's screen.
const LINES: usize = 3;
const FINDINGS: usize = 5;
/// The names in one line.
const NAMES: usize = 6;

#[derive(Clone, Copy)]
enum Tone {
    Good,
    Doubtful,
    Bad,
    Neutral,
}

struct Topic {
    title: &'static str,
    /// The id of the section that has it all.
    section: &'static str,
    badge: (Tone, String),
    lines: Vec<Markup>,
}

pub fn section(
    files: &Files,
    findings: &[String],
    experiments: &[Labelled<Experiment>],
    contradictions: &[Markup],
) -> Markup {
    let topics = [
        suspects(files),
        odd_hosts(files),
        limits(files),
        checks(files),
        benchmarks(&files.runs),
        winners(experiments),
        (!contradictions.is_empty()).then(|| Topic {
            title: "Contradictions",
            section: "contradictions",
            badge: (Tone::Doubtful, contradictions.len().to_string()),
            lines: contradictions.to_vec(),
        }),
        features(files),
        largest_differences(&files.runs),
    ];
    let (first, rest) = findings.split_at(findings.len().min(FINDINGS));
    let list = |lines: &[String]| html! { @for line in lines { li { (line) } } };
    html! {
        div.summary {
            @if !findings.is_empty() {
                div {
                    div { b { "Findings" } (badge(&(Tone::Bad, findings.len().to_string()))) }
                    div {
                        ul { (list(first)) }
                        @if !rest.is_empty() { (folded(format!("{} more", rest.len()), html! { ul { (list(rest)) } })) }
                    }
                }
                "\n"
            }
            @for topic in topics.iter().flatten() { (row(topic)) "\n" }
        }
    }
}

fn badge((tone, text): &(Tone, String)) -> Markup {
    let class = match tone {
        Tone::Good => "good",
        Tone::Doubtful => "some",
        Tone::Bad => "bad",
        Tone::Neutral => "none",
    };
    html! { span class=(class) { (text) } }
}

fn row(topic: &Topic) -> Markup {
    let (target, more) = (format!("#{}", topic.section), topic.lines.len().saturating_sub(LINES));
    html! {
        div {
            div { a href=(target) { b { (topic.title) } } (badge(&topic.badge)) }
            ul.brief { @for line in topic.lines.iter().take(LINES) { li { (line) } } }
            @if more > 0 { a.more href=(target) { (more) " more" } }
        }
    }
}

/// A file that is incomplete cannot show that all is well.
fn clean(is_whole: bool, text: &str) -> (Tone, String) {
    if is_whole { (Tone::Good, text.into()) } else { (Tone::Doubtful, format!("{text} so far")) }
}

/// A line about one of several files begins with its name.
fn of_file<T>(files: &[Labelled<T>], file: &Labelled<T>, line: Markup) -> Markup {
    html! { @if files.len() > 1 { span.file { (file.label) ": " } } (line) }
}

fn suspects(Files { links: files, .. }: &Files) -> Option<Topic> {
    let (mut lines, mut notes) = (Vec::new(), Vec::new());
    for file in files {
        let line = |text: String| of_file(files, file, html! { (text) });
        lines.extend(links::findings(file.contents).map(|(finding, _)| line(finding)));
        notes.push(line(links::outline(file.contents)));
        notes.extend(caveats(file.contents).into_iter().map(line));
    }
    let is_whole = files.iter().all(|file| file.contents.run.complete);
    let badge = match lines.len() {
        0 => clean(is_whole, "no suspect"),
        count => (Tone::Bad, counted(count, "suspect")),
    };
    // Notes fill the room that the suspects leave.
    lines.extend(notes.into_iter().take(if lines.is_empty() {
        usize::MAX
    } else {
        LINES.saturating_sub(lines.len())
    }));
    (!files.is_empty()).then_some(Topic { title: "Links", section: "links", badge, lines })
}

fn odd_hosts(files: &Files) -> Option<Topic> {
    let runs = files.runs.iter().map(|file| &file.contents.results.run);
    let all = runs.chain(files.links.iter().map(|file| &file.contents.run)).flat_map(|run| &run.differences);
    let distinct = grouped(all.map(ToString::to_string), String::clone);
    let lines = Vec::from_iter(distinct.iter().map(|uses| html! { (uses[0]) }));
    let badge = (Tone::Doubtful, counted(lines.len(), "difference"));
    (!lines.is_empty()).then_some(Topic { title: "Odd hosts", section: "files", badge, lines })
}

fn limits(files: &Files) -> Option<Topic> {
    let line = |(label, breach)| html! { span.file { (label) ": " } (breach) };
    let lines = Vec::from_iter(files.breaches().map(line));
    let badge = (Tone::Bad, format!("{} broken", lines.len()));
    (!lines.is_empty()).then_some(Topic { title: "Limits", section: "limits", badge, lines })
}

/// Checks are named like paths. Many failures are given by their first part: `windows (12)`.
fn by_topic(names: Vec<&str>) -> String {
    let name = |names: Vec<&str>| match names[..] {
        [only] => only.into(),
        _ => format!("{} ({})", names[0].split('/').next().unwrap_or_default(), names.len()),
    };
    let is_few = names.len() <= LINES;
    let mut topics = grouped(names, |name| if is_few { Some(*name) } else { name.split('/').next() });
    topics.sort_by_key(|names| std::cmp::Reverse(names.len()));
    first_few(&Vec::from_iter(topics.into_iter().map(name)), NAMES)
}

fn checks(Files { checks: files, lacks_checks, .. }: &Files) -> Option<Topic> {
    let (mut lines, mut failed, mut expected) = (Vec::new(), 0, 0);
    for file in files {
        let all = &file.contents.checks;
        let failures = all.iter().filter(|check| check.verdict.is_failure());
        let names =
            Vec::from_iter(failures.clone().filter(|check| !check.expected).map(|check| &*check.name));
        let (count, accepted) = (names.len(), failures.count() - names.len());
        let working = all.iter().filter(|check| check.verdict == crate::Verdict::Works).count();
        let line = html! {
            @if count > 0 { (count) " of " (all.len()) " failed: " (by_topic(names)) "." }
            @else { (working) " of " (counted(all.len(), "check")) " passed." }
            @if accepted > 0 { " " (accepted) " failed as expected." }
            @if count == 0 && working + accepted < all.len() { " The library lacks the calls of the others." }
        };
        lines.push((count == 0, of_file(files, file, line)));
        (failed, expected) = (failed + count, expected + accepted);
    }
    let badge = match (failed, expected) {
        (0, 0) => clean(!lacks_checks, "none failed"),
        (0, _) => (Tone::Doubtful, format!("{expected} expected")),
        _ => (Tone::Bad, format!("{failed} failed")),
    };
    (!files.is_empty()).then(|| Topic { title: "Checks", section: "checks", badge, lines: bad_first(lines) })
}

fn bad_first(mut lines: Vec<(bool, Markup)>) -> Vec<Markup> {
    lines.sort_by_key(|&(is_good, _)| is_good);
    lines.into_iter().map(|(_, line)| line).collect()
}

fn benchmarks(files: &[Labelled<Measured>]) -> Option<Topic> {
    let (mut lines, mut failed) = (Vec::new(), 0);
    for file in files {
        let [measured, failures, skipped] = [Status::Ok, Status::Failed, Status::Skipped].map(|status| {
            let rows = file.contents.results.results.iter().filter(|row| row.status == status);
            let benchmarks = grouped(rows, |row| &row.key.benchmark);
            Vec::from_iter(benchmarks.iter().map(|rows| rows[0].key.benchmark.clone()))
        });
        let line = html! {
            @if !failures.is_empty() { (first_few(&failures, NAMES)) " failed. " }
            (counted(measured.len(), "benchmark")) " measured"
            @if let Some(extent) = performance::extent(file.contents) { " with " (extent) }
            @if !skipped.is_empty() { "; " (skipped.len()) " skipped in whole or in part" }
            "."
        };
        lines.push((failures.is_empty(), of_file(files, file, line)));
        failed += failures.len();
    }
    let badge = match failed {
        0 => clean(files.iter().all(|file| file.contents.results.run.complete), "none failed"),
        _ => (Tone::Bad, format!("{failed} failed")),
    };
    (!files.is_empty()).then(|| Topic {
        title: "Benchmarks",
        section: "performance",
        badge,
        lines: bad_first(lines),
    })
}

fn winners(files: &[Labelled<Experiment>]) -> Option<Topic> {
    let lines = files.iter().flat_map(|file| {
        standings::summary(file.contents).into_iter().map(move |line| of_file(files, file, html! { (line) }))
    });
    let badge = (Tone::Neutral, counted(files.iter().map(|file| file.contents.sides.len()).sum(), "side"));
    (!files.is_empty()).then(|| Topic {
        title: "Experiments",
        section: "experiments",
        badge,
        lines: lines.collect(),
    })
}

fn features(Files { features: files, .. }: &Files) -> Option<Topic> {
    let names = grouped(files.iter().flat_map(|file| file.contents.features.keys()), |&name| name);
    let coverage = |name: &String| {
        Vec::from_iter(
            files.iter().map(|file| file.contents.features.get(name).map(|feature| feature.status)),
        )
    };
    let is_notable = |name: &&String| match &coverage(name)[..] {
        [only] => *only != Some(mpimark_probe::Coverage::Full),
        all => all.iter().any(|status| *status != all[0]),
    };
    let notable = Vec::from_iter(names.iter().map(|uses| uses[0]).filter(is_notable).cloned());
    let (count, listed) = (notable.len(), first_few(&notable, 2 * NAMES));
    let (badge, line) = match (files.len(), count) {
        (0, _) => return None,
        (1, 0) => ("all full".into(), "The library has every feature that was probed.".into()),
        (1, _) => (format!("{count} not full"), format!("Partial or absent: {listed}.")),
        (_, 0) => ("alike".into(), "Each feature is full, partial or absent in all files alike.".into()),
        _ => (format!("{count} differ"), format!("The files differ in {listed}.")),
    };
    let (badge, lines) = ((Tone::Neutral, badge), vec![html! { (line) }]);
    Some(Topic { title: "Features", section: "features", badge, lines })
}

fn largest_differences(files: &[Labelled<Measured>]) -> Option<Topic> {
    let gaps = differences::largest(files)?;
    let mut lines = Vec::from_iter(gaps.iter().take(LINES).map(|gap| differences::sentence(gap, files)));
    let badge = match gaps.first() {
        Some(gap) => format!("up to {}×", differences::factor(gap)),
        None => {
            lines.push(html! { (differences::NONE) });
            "small".into()
        }
    };
    Some(Topic { title: "Differences", section: "performance", badge: (Tone::Neutral, badge), lines })
}
