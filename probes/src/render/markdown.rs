//! The report as Markdown tables.

use crate::Report;

pub(super) fn lines(report: &Report, verbose: bool) -> Vec<String> {
    let library = &report.library;
    let claim = escape(&library.claimed_standard);
    let mut lines = vec![
        format!("# {} {}", escape(&library.vendor), escape(&library.version)),
        String::new(),
        format!("Claims MPI {claim}. New symbols found: {}.", report.found_by_standard()),
    ];

    let features = report.features.iter();
    let rows = features.map(|(name, it)| [name.clone(), it.status.to_string(), it.tally(), it.about.clone()]);
    lines.extend(table("Features", ["Feature", "Status", "Symbols", "Purpose"], rows));

    let rows =
        report.disabled_benchmarks().into_iter().map(|(name, missing)| [name.clone(), missing.join(", ")]);
    lines.extend(table("Benchmarks that are off", ["Benchmark", "For want of"], rows));

    let rows = report
        .listed_symbols(verbose)
        .map(|(name, it)| [name.clone(), it.since.clone(), it.status.to_string(), report.remarks(name, it)]);
    lines.extend(table("Symbols", ["Symbol", "Since", "Status", "Reason"], rows));

    let rows = report.listed_answers(verbose).into_iter();
    lines.extend(table("Other answers", ["Question", "Answer", "Reason"], rows));
    lines
}

/// A titled table, or nothing if it has no rows.
fn table<const N: usize>(
    title: &str,
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    let mut lines: Vec<_> = rows.map(row).collect();
    if !lines.is_empty() {
        let heading = format!("\n## {title}\n\n{}\n{}", row(heads), rule(N));
        lines.insert(0, heading);
    }
    lines
}

pub(crate) fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells: Vec<_> = cells.into_iter().map(|cell| escape(cell.as_ref())).collect();
    format!("| {} |", cells.join(" | "))
}

/// The line between a table's heads and its rows.
pub(crate) fn rule(columns: usize) -> String {
    format!("|{}", "---|".repeat(columns))
}

/// Keeps text from being read as markup. An underscore inside a word is none.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let inside_word = escaped.ends_with(char::is_alphanumeric)
            && characters.peek().is_some_and(|next| next.is_alphanumeric());
        if "\\`*[]<>|&~#$".contains(c) || (c == '_' && !inside_word) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
