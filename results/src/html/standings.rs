//! The section of experiments: which side wins where.

use maud::{Markup, html};

use super::Labelled;
use super::figure::value;
use super::markup::{folded, table};
use crate::experiment::{Contest, Experiment, THRESHOLD};
use crate::write::bytes;
use crate::write::standings::{remark, series, summary, title};

pub fn section(files: &[Labelled<Experiment>]) -> Markup {
    html! {
        p { "The sides took turns. A winner is shown to be over " (THRESHOLD * 100.0) "% faster." }
        @for Labelled { label, contents } in files {
            h3 { (label) }
            ul.gaps { @for line in summary(contents) { li { (line) } "\n" } }
            @for series in series(contents) { (folded(title(series[0]), sizes(&series, &contents.sides))) }
        }
    }
}

fn sizes(series: &[&Contest], sides: &[&str]) -> Markup {
    let headings = ["Bytes"].iter().chain(sides).chain(&["Outcome"]).map(|heading| html! { (heading) });
    let lines = html! {
        @for contest in series {
            tr {
                th scope="row" { (bytes(contest.key.size.unwrap_or(0))) }
                @for row in &contest.rows { td { @if let Some(row) = row { (value(row)) } } }
                td { (remark(&contest.outcome)) }
            }
            "\n"
        }
    };
    table("values", headings, lines)
}
