//! What a reader should know before trusting a comparison.

use std::collections::BTreeSet;

use super::correction::{can_tell, launches_needed, rows_needed};
use super::{Finding, Pair};
use crate::Run;
use crate::{Measured, Origin};

/// A slower call moves about as many sizes of one benchmark. A test that needs more would miss it.
const ROWS_OF_A_REAL_CHANGE: usize = 10;

type Aspect = (&'static str, fn(&Run) -> String);
const ASPECTS: [Aspect; 6] = [
    ("library", |run| format!("{} {}", run.library.vendor, run.library.version)),
    ("loaded library", |run| run.library.loaded.clone()),
    ("hosts", |run| {
        run.hosts
            .iter()
            .map(String::as_str)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
            .join(",")
    }),
    ("ranks", |run| run.ranks.to_string()),
    ("binding", |run| run.binding.iter().map(|rank| &*rank.cpus).collect::<Vec<_>>().join(" ")),
    ("method", |run| run.method.clone()),
];

/// A sentence for each way in which the two set-ups differ.
pub fn differences(old: &Measured, new: &Measured, findings: &[Finding]) -> Vec<String> {
    let runs = [old, new].map(|side| &side.results.run);
    let differ = |name: &str, [old, new]: [String; 2]| {
        (old != new).then(|| format!("the set-ups differ in {name}: {old:.200} (old), {new:.200} (new)"))
    };
    let mut sentences = Vec::new();
    if old.origin == new.origin {
        sentences.extend(ASPECTS.iter().filter_map(|(name, of)| differ(name, runs.map(of))));
        for name in runs.iter().flat_map(|run| run.environment.keys()).collect::<BTreeSet<_>>() {
            let value =
                |run: &Run| run.environment.get(name).map_or("unset".into(), |text| format!("{text:?}"));
            sentences.extend(differ(name, runs.map(value)));
        }
    } else {
        let side = if old.origin == Origin::OmbText { "old" } else { "new" };
        sentences.push(format!(
            "the set-ups differ in method: the {side} file is OMB's text, which gives means and names no library \
             or host, and the other gives medians; to compare like with like, keep the stdout of the osu_* names"
        ));
    }
    let guess = |finding: &Finding| match finding.pair {
        Pair::Both(old, new) if old.key.series() != new.key.series() => Some(format!(
            "{} (old) is compared with {} (new), since OMB's text does not tell them apart",
            old.key.series(),
            new.key.series()
        )),
        _ => None,
    };
    sentences.extend(findings.iter().filter_map(guess).collect::<BTreeSet<_>>());
    sentences
}

/// How small a change the launches could have shown.
pub enum Power {
    /// Even that of one row.
    Full,
    /// Only that of a few rows at once.
    Limited(String),
    TooLow(String),
}

impl Power {
    pub fn of(findings: &[Finding]) -> Self {
        let mut launches: Vec<[usize; 2]> =
            findings.iter().filter_map(|finding| Some(finding.change.as_ref()?.launches)).collect();
        launches.sort_by_key(|&[old, new]| old * new);
        let (rows, untested) = (launches.len(), launches.iter().filter(|&&counts| !can_tell(counts)).count());
        let needed = launches_needed(rows.max(1));
        let advice =
            format!("{needed} launches a side would do for a single row (`mpimark run --launches {needed}`)");
        let Some(&[old, new]) = launches.get(if untested > 0 { 0 } else { rows / 2 }) else {
            return Self::Full;
        };

        let together = rows_needed([old, new], rows);
        let limit = format!(
            "with {old} old and {new} new, a change shows only if {together} of the {rows} rows share it"
        );
        match together {
            _ if untested > 0 => Self::TooLow(format!(
                "too few launches to tell: with {old} old and {new} new, {untested} of the {rows} rows cannot be \
                 tested; {advice}"
            )),
            0 | 1 => Self::Full,
            _ if together > ROWS_OF_A_REAL_CHANGE.min(rows / 10) => {
                Self::TooLow(format!("too few launches to tell: {limit}; {advice}"))
            }
            _ => Self::Limited(format!("launches: {limit}; {advice}")),
        }
    }
}
