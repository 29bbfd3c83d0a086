//! The section of the links between hosts: the suspects, the heat maps and the groups.

use maud::{Markup, html};

use super::markup::folded;
use super::{Labelled, heat_map};
use crate::links::{LinkResults, Reason};
use crate::write::links::{advice, caveats, extent, finding, typical};
use crate::write::{counted, figure};

/// Of suspects and of groups. The JSON has them all.
const LISTED: usize = 200;
/// Further ones are folded away.
const OPEN: usize = 10;

pub fn section(files: &[Labelled<LinkResults>]) -> Markup {
    html! {
        @for Labelled { label, contents: results } in files {
            @if files.len() > 1 { h3 { (label) } }
            p { (extent(results)) " " (typical(results).unwrap_or_default()) }
            @for caveat in caveats(results) { p { (caveat) } }
            (list("suspect", findings(results), |(finding, advice)| html! { b { (finding) } " " (advice) }))
            (heat_map::cards(results))
            (groups(results))
        }
    }
}

/// What is wrong with each suspect, and what to look at. A host that is cut off is named once.
pub fn findings(results: &LinkResults) -> impl Iterator<Item = (String, &'static str)> {
    results.diagnosis.suspects.iter().filter_map(|suspect| {
        match (suspect.reason, &suspect.from, &suspect.to) {
            (Reason::CutOff, Some(host), None) if results.cut_off.contains(host) => {
                Some((format!("{host} is cut off, and the run went on without it."), advice(suspect)))
            }
            (Reason::CutOff, None, Some(host)) if results.cut_off.contains(host) => None,
            _ => Some((finding(suspect), advice(suspect))),
        }
    })
}

/// The cluster in one line.
pub fn outline(results: &LinkResults) -> String {
    let mut line = counted(results.matrix.hosts().len(), "host");
    let [within, between] = results.medians();
    if let groups @ 1.. = results.diagnosis.groups.len() {
        line += &format!(" in {}", counted(groups, "group"));
    }
    if let Some([bandwidth, latency]) = within.map(|medians| medians.map(figure)) {
        line += &format!(". The median link has {bandwidth} MB/s and {latency} µs");
        if let Some([bandwidth, _]) = between {
            line += &format!(" within a group, and {} MB/s between groups", figure(bandwidth));
        }
    }
    line + "."
}

fn groups(results: &LinkResults) -> Markup {
    list("group", results.diagnosis.groups.iter().enumerate(), |(index, hosts)| {
        let (name, names) = (html! { b { "Group " (index + 1) } }, html! { (hosts.join(", ")) });
        match hosts.len() {
            ..=16 => html! { (name) " " (names) },
            count => folded(html! { (name) " " (count) " hosts" }, names),
        }
    })
}

fn list<T>(noun: &str, mut items: impl Iterator<Item = T>, show: impl Fn(T) -> Markup) -> Markup {
    let shown = Vec::from_iter(items.by_ref().take(LISTED).map(show));
    let ((open, rest), left_out) = (shown.split_at(shown.len().min(OPEN)), items.count());
    let lines = |items: &[Markup]| html! { @for item in items { li { (item) } "\n" } };
    let folded_away = html! {
        ul { (lines(rest)) @if left_out > 0 { li { "The JSON file has the other " (left_out) "." } } }
    };
    html! {
        @if !shown.is_empty() {
            ul.gaps {
                (lines(open))
                @if !rest.is_empty() {
                    li { (folded(counted(rest.len() + left_out, &format!("more {noun}")), folded_away)) }
                }
            }
        }
    }
}
