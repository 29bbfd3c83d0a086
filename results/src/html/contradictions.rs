//! A library's own contradictions, in words.

use maud::{Markup, html};

use super::Labelled;
use super::figure::{anchor, extent};
use crate::Measured;
use crate::contradictions::{Contradiction, among};
use crate::write::bytes;

/// The largest first.
pub fn lines(files: &[Labelled<Measured>]) -> Vec<Markup> {
    let of_file = |file: &Labelled<Measured>| {
        let line = |Contradiction { row, factor, alternative }| {
            let (key, size) = (&row.key, bytes(row.key.size.unwrap_or(0)));
            let sentence = html! {
                @if files.len() > 1 { span.file { (file.label) ": " } }
                a href={ "#" (anchor(key)) } { (key.series()) } " at " (size) " bytes takes "
                (format!("{factor:.1}")) " times as long as " (alternative)
                @if let Some(extent) = extent([&*key.setup]) { " (" (extent) ")" } "."
            };
            (factor, sentence)
        };
        Vec::from_iter(among(&file.contents.results.results).into_iter().map(line))
    };
    let mut lines = Vec::from_iter(files.iter().flat_map(of_file));
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    lines.into_iter().map(|(_, line)| line).collect()
}

pub fn section(lines: &[Markup]) -> Markup {
    html! {
        p { "Here the library is slower than another way of calling it, by more than the noise." }
        ul.gaps { @for line in lines { li { (line) } "\n" } }
    }
}
