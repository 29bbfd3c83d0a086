//! Reads the TOML of a limits file, in the spellings that people type. Every error names its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::bound::{self, Bound};
use super::filter::Filter;
use super::{LINKS, Limit};
use crate::Unit;
use crate::error::{Error, Result};
use crate::write::plain;

const EXAMPLE: &str =
    "a limit is the line [[limit]], then lines such as benchmark = \"bw\", size = \"4M\" and min = 20000";

/// Where in the text the fault is, and what it is.
type Parsed<T> = std::result::Result<T, (usize, String)>;

/// A key and its value.
struct Entry {
    at: usize,
    key: String,
    value: String,
}

pub(super) fn limits(text: &str) -> Result<Vec<Limit>> {
    let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    let line = |at: usize| ends.partition_point(|&end| end < at) + 1;
    let limits = document(text, &line);
    match limits.map_err(|(at, cause)| Error::bad_input(plain(&format!("line {}: {cause}", line(at)))))? {
        limits if limits.is_empty() => Err(Error::bad_input(format!("the file has no limit; {EXAMPLE}"))),
        limits => Ok(limits),
    }
}

fn word(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', ' '], "_")
}

fn document(text: &str, line: &dyn Fn(usize) -> usize) -> Parsed<Vec<Limit>> {
    let document = DeTable::parse(text).map_err(|error| {
        (error.span().map_or(0, |span| span.start), format!("not TOML ({}); {EXAMPLE}", error.message()))
    })?;
    let mut limits = Vec::new();
    for (key, value) in document.get_ref() {
        let benchmark = match &*word(key.get_ref()) {
            "limit" | "limits" | "bound" | "bounds" => "",
            LINKS => LINKS,
            _ => return Err((key.span().start, format!("{:?} is no limit; {EXAMPLE}", key.get_ref()))),
        };
        let tables = value.get_ref().as_array().map_or(std::slice::from_ref(value), |tables| &tables[..]);
        for table in tables {
            let at = table.span().start;
            let start = Limit { line: line(at), benchmark: benchmark.into(), ..Limit::default() };
            limits.push(limit(start, at, entries(table)?)?);
        }
    }
    limits.sort_by_key(|limit| limit.line);
    Ok(limits)
}

/// Parameters may stand among the other keys, or in a table of their own.
fn entries(table: &Spanned<DeValue>) -> Parsed<Vec<Entry>> {
    let mut found = Vec::new();
    for (key, value) in table.get_ref().as_table().ok_or((table.span().start, EXAMPLE.into()))? {
        let (at, key) = (key.span().start, word(key.get_ref()));
        let value = match value.get_ref() {
            DeValue::Table(_) if key == "parameters" => {
                found.extend(entries(value)?);
                continue;
            }
            DeValue::String(text) => text.trim().into(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(switch) => switch.to_string(),
            _ => return Err((at, format!("{key} takes one number or text; write a limit for each value"))),
        };
        found.push(Entry { at, key, value });
    }
    found.sort_by_key(|entry| entry.at);
    Ok(found)
}

/// For the key of a bound: whether it is a minimum, and the unit that it implies.
fn end(key: &str) -> Option<(bool, Option<Unit>)> {
    match key {
        "min" | "minimum" | "at_least" => Some((true, None)),
        "max" | "maximum" | "at_most" => Some((false, None)),
        "bandwidth" | "min_bandwidth" | "bandwidth_min" => Some((true, Some(Unit::MegabytesPerSecond))),
        "latency" | "max_latency" | "latency_max" => Some((false, Some(Unit::Microseconds))),
        _ => None,
    }
}

fn limit(mut limit: Limit, start: usize, entries: Vec<Entry>) -> Parsed<Limit> {
    let (mut unit, mut amounts) = (None, Vec::new());
    for Entry { at, key, value } in &entries {
        let here = |cause| (*at, cause);
        let is_repeated = match &**key {
            "benchmark" | "name" | "test" => {
                let name = word(value).trim_start_matches("osu_").into();
                !std::mem::replace(&mut limit.benchmark, name).is_empty()
            }
            "size" | "bytes" => limit.size.replace(bound::size(value).map_err(here)?).is_some(),
            "unit" | "units" => unit.replace(bound::unit(value).map_err(here)?).is_some(),
            _ => {
                match (end(key), Filter::new(key, value)) {
                    (Some(end), _) => amounts.push((*at, end, value)),
                    (_, Some(filter)) => limit.filters.push(filter),
                    _ => return Err(here(unknown(key))),
                }
                false
            }
        };
        if is_repeated {
            return Err(here(format!("the limit already has its {key}; begin each limit with [[limit]]")));
        }
    }
    for (at, end, text) in amounts {
        limit.bounds.push(bound(end, text, unit, limit.benchmark == LINKS).map_err(|cause| (at, cause))?);
    }
    let excludes = |low: &Bound, high: &Bound| {
        low.is_minimum && !high.is_minimum && low.unit == high.unit && low.value > high.value
    };
    let fault = match &limit {
        Limit { benchmark, .. } if benchmark.is_empty() => "names no benchmark",
        Limit { bounds, .. } if bounds.is_empty() => "has neither min nor max",
        Limit { bounds, .. } if bounds.iter().any(|low| bounds.iter().any(|high| excludes(low, high))) => {
            "has its min above its max"
        }
        Limit { benchmark, filters, .. } if benchmark == LINKS && !filters.is_empty() => {
            "is on links, and so takes only bandwidth, latency and size"
        }
        _ => return Ok(limit),
    };
    Err((start, format!("the limit {fault}")))
}

fn unknown(key: &str) -> String {
    format!(
        "unknown key {key:?}; a limit takes benchmark, size, min, max, unit, datatype, op, memory, window, ranks, \
         nodes and a row's parameters"
    )
}

fn bound(
    (is_minimum, implied): (bool, Option<Unit>),
    text: &str,
    shared: Option<(Unit, f64)>,
    is_on_links: bool,
) -> std::result::Result<Bound, String> {
    let (number, own) = bound::amount(text)?;
    let given = if own.is_empty() { shared } else { Some(bound::unit(own)?) };
    let units = Vec::from_iter([given, shared].into_iter().flatten().map(|(unit, _)| unit).chain(implied));
    if units.iter().any(|&unit| unit != units[0]) {
        return Err("the bound is given both as a time and as a bandwidth".into());
    }
    // A link has both measures, and the one that is meant is the one for which this end makes sense.
    let natural = if is_minimum { Unit::MegabytesPerSecond } else { Unit::Microseconds };
    let unit = units.first().copied().or(is_on_links.then_some(natural));
    // Through text, so that 1.1 ms is 1100 us and no hair more.
    let value =
        format!("{:.12e}", number * given.map_or(1.0, |(_, factor)| factor)).parse().unwrap_or(number);
    Ok(Bound { is_minimum, value, unit })
}
