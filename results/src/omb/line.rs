//! What one line of OMB's output is, whatever stands around it.

use crate::Parameter;

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    /// Such as `OSU MPI Latency Test`, and the version after it.
    Title(&'a str, &'a str),
    /// It begins like a title, and is none that OMB's MPI programs print.
    OtherTitle,
    Datatype(&'a str),
    Operation(&'a str),
    /// `# [ pairs: 1 ] [ window size: 64 ]`; no window if it varies.
    Pairs(u32, Option<u64>),
    /// A one-sided program's window kind or synchronization, in the words of its flag.
    Setting(Parameter, &'a str),
    /// Where the sender's and the receiver's buffers lie, such as `H` and `D`.
    Buffers([&'a str; 2]),
    /// The threads or children of one side, printed above the title.
    Helpers(u64),
    /// Only the neighbourhood collectives print this, above their title.
    Topology,
    Heading(&'a str),
    /// The heading of a table with a column for each of these windows.
    Windows(Vec<u64>),
    /// The table that follows repeats the one before it, in other units.
    RateProfile,
    /// The mean start-up time.
    Startup {
        ranks: usize,
        microseconds: f64,
    },
    /// It starts with a number and holds a decimal one, as a row does.
    Cells(Vec<&'a str>),
    Chatter(&'a str),
}

/// The calls whose names are not `MPI_Win_` and the value of `-w` or `-s`.
const CALLS: [(&str, &str); 4] = [
    ("create_dynamic", "dynamic"),
    ("lock/unlock", "lock"),
    ("lock_all/unlock_all", "lock_all"),
    ("post/start/complete/wait", "pscw"),
];

pub fn classify(line: &str) -> Line<'_> {
    // A title may end a line that a job script began. After a quote, it is only being spoken of.
    let title = line.find("# OSU ").filter(|&start| !line[..start].contains('"'));
    let line = line[title.unwrap_or(0)..].trim();
    if let Some(comment) = line.strip_prefix('#') {
        return self::comment(comment.trim_start()).unwrap_or(Line::Chatter(line));
    }
    let cells = || line.split_whitespace();
    let is_numeric = |cell: &str| cell.bytes().all(|byte| b"0123456789.,".contains(&byte));
    let is_decimal = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains(['.', ',']);
    match line {
        _ if line.starts_with("Time took to create topology graph") => Line::Topology,
        // Older releases print these two without a `#`.
        _ if line.starts_with("Overall(us)") || line.starts_with("[ pairs:") => {
            comment(line).unwrap_or(Line::Chatter(line))
        }
        _ if line.starts_with("nprocs:") => startup(line).unwrap_or(Line::Chatter(line)),
        _ if cells().next().is_some_and(is_numeric) && cells().take(2).any(is_decimal) => {
            Line::Cells(cells().collect())
        }
        _ => Line::Chatter(line),
    }
}

/// The line as OMB wrote it: without a terminal's colours, a web page's fixed spaces, a mail's quote marks or
/// a launcher's tags.
pub fn undecorated(line: &str) -> String {
    let is_parameter = |c: char| c.is_ascii_digit() || c == ';';
    let mut pieces = line.split("\u{1b}[");
    let first = pieces.next().into_iter();
    let rest = pieces.map(|piece| piece.trim_start_matches(is_parameter).get(1..).unwrap_or_default());
    let line = first.chain(rest).collect::<String>().replace('\u{a0}', " ");
    let line = line.trim_start_matches(['>', ' ', '\t']);
    // A launcher tags each write, and an unbuffered rank writes a line in several.
    tag(line).map_or_else(|| line.into(), |tag| line.replace(tag, ""))
}

/// The rank that a launcher may put first: `[1,0]<stdout>:`, `[0] ` or `0: `.
fn tag(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let up_to = |end: &str| line.find(end).map(|place| &line[..place + end.len()]);
    let is_rank = |tag: &&str| tag.trim_matches(['[', ']', ':', ' ']).parse::<u32>().is_ok();
    up_to("<stdout>:").or(up_to("] ").filter(is_rank)).or(up_to(": ").filter(is_rank))
}

fn comment(text: &str) -> Option<Line<'_>> {
    let value = |label| text.strip_prefix(label).map(|value: &str| value.trim().trim_end_matches('.'));
    if let Some((name, version)) = text.split_once(" Test").filter(|_| text.starts_with("OSU ")) {
        return Some(Line::Title(&text[..name.len() + " Test".len()], version.trim()));
    }
    if let Some((pairs, window)) = value("[ pairs:").and_then(|rest| rest.split_once(" ] [ window size:")) {
        return Some(Line::Pairs(pairs.trim().parse().ok()?, window.trim_matches([' ', ']']).parse().ok()));
    }
    let windows = text.split_whitespace().map(|window| window.parse().ok()).collect::<Option<Vec<u64>>>();
    match text {
        _ if text.starts_with("Size") && (text.contains("(us)") || text.contains("MB/s")) => {
            Some(Line::Heading(text))
        }
        _ if text.starts_with("Avg Latency") || text.starts_with("Overall(us)") => Some(Line::Heading(text)),
        _ if text.starts_with("OSU ") => Some(Line::OtherTitle),
        _ if text.starts_with("Number of ") => {
            text.rsplit(':').next()?.trim().parse().ok().map(Line::Helpers)
        }
        _ if text.starts_with("Send Buffer on") => {
            let mut placements = text.split(['(', ')']).skip(1).step_by(2);
            Some(Line::Buffers([placements.next()?, placements.next()?]))
        }
        "Message Rate Profile" => Some(Line::RateProfile),
        _ => (value("Datatype:").map(Line::Datatype))
            .or(value("Operation:").map(Line::Operation))
            .or(value("Window creation:").map(|call| setting(Parameter::WindowKind, call)))
            .or(value("Synchronization:").map(|call| setting(Parameter::Synchronization, call)))
            .or(windows.filter(|windows| windows.len() > 1).map(Line::Windows)),
    }
}

fn setting(parameter: Parameter, call: &str) -> Line<'_> {
    let call = call.trim_start_matches("MPI_Win_");
    Line::Setting(parameter, CALLS.iter().find(|(known, _)| *known == call).map_or(call, |(_, value)| value))
}

fn startup(line: &str) -> Option<Line<'_>> {
    let milliseconds: u32 = line.split_once("avg:")?.1.strip_suffix("ms")?.trim().parse().ok()?;
    let ranks = line.strip_prefix("nprocs:")?.split(',').next()?.trim().parse().ok()?;
    Some(Line::Startup { ranks, microseconds: f64::from(milliseconds) * 1e3 })
}

/// A measured value. OMB prints at least two decimals, so fewer mean that the line was cut.
pub fn value(cell: &str) -> Option<f64> {
    let (whole, decimals) = cell.split_once('.')?;
    let is_whole =
        decimals.len() >= 2 && whole.bytes().chain(decimals.bytes()).all(|byte| byte.is_ascii_digit());
    cell.parse().ok().filter(|value: &f64| is_whole && value.is_finite())
}

/// Whether a cell of the `Validation` column says that the data was right.
pub fn validation(cell: &str) -> Option<bool> {
    match cell {
        "Pass" | "passed" | "skipped" => Some(true),
        "Fail" | "failed" => Some(false),
        _ => None,
    }
}
