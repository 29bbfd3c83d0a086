//! Absolute bounds from a user's TOML file, and the results that breach them. docs/limits.md has the format.

mod bound;
mod filter;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::contrast::named;
use crate::error::{Error, Result};
use crate::groups::grouped;
use crate::links::{Link, LinkResults, Matrix};
use crate::write::{bytes, counted, figure, plain};
use crate::{Row, Status, Unit, text_file};
use bound::Bound;
use filter::Filter;

const LIMIT_BYTES: u64 = 1 << 20;
/// The name that stands for the results of `mpimark links`.
const LINKS: &str = "links";

#[derive(Clone, Debug)]
pub struct Limits {
    path: PathBuf,
    limits: Vec<Limit>,
}

/// One table of the file.
#[derive(Clone, Debug, Default)]
struct Limit {
    line: usize,
    benchmark: String,
    size: Option<u64>,
    filters: Vec<Filter>,
    bounds: Vec<Bound>,
}

/// A result that is past a bound, or missing where a bound asks for one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    /// The row's name, or `links`.
    pub subject: String,
    /// Such as `at least 20000 MB/s`.
    pub bound: String,
    /// What was found instead, in words.
    pub found: String,
    /// The row's median or the worst link's value, if there is one.
    pub value: Option<f64>,
    /// Where the limit begins in its file.
    pub line: usize,
}

impl Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { subject, bound, found, line, .. } = self;
        f.write_str(&plain(&format!("{subject}: {found}, but the limit on line {line} is {bound}")))
    }
}

impl Limits {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text_file::read(path, LIMIT_BYTES, "is it a file of limits?")?;
        let limits = parse::limits(&text).map_err(|error| error.about(path.display()))?;
        Ok(Self { path: path.into(), limits })
    }

    /// The benchmarks that have a limit, each once, in lower case and without `osu_`. `links` is not among them.
    pub fn names(&self) -> Vec<&str> {
        let names = self.on(false).map(|limit| limit.benchmark.as_str());
        grouped(names, |&name| name).into_iter().map(|uses| uses[0]).collect()
    }

    pub fn has_links(&self) -> bool {
        self.on(true).next().is_some()
    }

    /// Judges the limits on benchmarks. It is an error if there is none, or if one matches no row.
    pub fn judge_rows(&self, rows: &[Row]) -> Result<Vec<Breach>> {
        self.judge(false, |limit| limit.judge_rows(rows))
    }

    /// Judges the limits on links, with one breach for each bound. It is an error if there is no such limit.
    pub fn judge_links(&self, results: &LinkResults) -> Result<Vec<Breach>> {
        self.judge(true, |limit| limit.judge_links(results))
    }

    /// Fails before the work if [`Limits::judge_links`] would after it.
    pub fn check_links(&self, size: u64) -> Result<()> {
        self.judge(true, |limit| limit.check_link_size(size).map(|()| Vec::new())).map(drop)
    }

    /// The message size that the limits on links are for, if one names it.
    pub fn link_size(&self) -> Option<u64> {
        self.on(true).find_map(|limit| limit.size)
    }

    pub fn link_bounds(&self) -> LinkBounds {
        LinkBounds(self.on(true).flat_map(|limit| limit.bounds.clone()).collect())
    }

    fn on(&self, links: bool) -> impl Iterator<Item = &Limit> {
        self.limits.iter().filter(move |limit| (limit.benchmark == LINKS) == links)
    }

    fn judge(&self, links: bool, judge: impl Fn(&Limit) -> Judgement) -> Result<Vec<Breach>> {
        let refuse = |cause: String| Error::bad_input(plain(&cause)).about(self.path.display());
        if self.on(links).next().is_none() {
            return Err(refuse(match links {
                true => "it has no limit on links; add one with benchmark = \"links\"".into(),
                false => "it has limits only on links, which `mpimark links` judges".into(),
            }));
        }
        let judge = |limit| judge(limit).map_err(|cause| refuse(format!("line {}: {cause}", limit.line)));
        Ok(self.on(links).map(judge).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// What the ranks must know of the limits on links.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LinkBounds(Vec<Bound>);

impl LinkBounds {
    /// The links that are past a bound, worst first. A link may read low in a round, so retest these before
    /// [`Limits::judge_links`].
    pub fn breaching(&self, matrix: &Matrix) -> Vec<(usize, usize)> {
        let excess =
            |link| self.0.iter().filter_map(|bound| bound.excess(measure(bound, link))).reduce(f64::max);
        let mut links =
            Vec::from_iter(matrix.links().filter_map(|(from, to, link)| Some((excess(link)?, (from, to)))));
        links.sort_by(|a, b| b.0.total_cmp(&a.0));
        links.into_iter().map(|(_, link)| link).collect()
    }
}

/// The breaches of one limit, or why it cannot be judged.
type Judgement = std::result::Result<Vec<Breach>, String>;

fn measure(bound: &Bound, link: Link) -> f64 {
    if bound.unit == Some(Unit::Microseconds) { link.latency } else { link.bandwidth }
}

impl Limit {
    fn breach(&self, subject: &str, bound: &Bound, found: String, value: Option<f64>) -> Breach {
        Breach { subject: subject.into(), bound: bound.to_string(), found, value, line: self.line }
    }

    fn matching<'a>(&self, rows: &'a [Row]) -> std::result::Result<Vec<&'a Row>, String> {
        let own =
            Vec::from_iter(rows.iter().filter(|row| row.key.benchmark.eq_ignore_ascii_case(&self.benchmark)));
        let has_size = |row: &&Row| self.size.is_none() || row.key.size == self.size;
        let passes = |row: &&Row| self.filters.iter().all(|filter| filter.passes(&row.key));
        let mut matched = Vec::from_iter(own.iter().copied().filter(has_size).filter(passes));
        // A benchmark that crashed or was skipped as a whole has one row, which stands for those that it lacks.
        let stands_in = |row: &&Row| {
            let is_lacking = !matched.iter().any(|found| found.key.setup == row.key.setup);
            let may_pass = self.filters.iter().all(|filter| !filter.is_on_setup() || filter.passes(&row.key));
            row.key.size.is_none() && row.status != Status::Ok && is_lacking && may_pass
        };
        matched.extend(Vec::from_iter(own.iter().copied().filter(stands_in)));
        let Self { benchmark, .. } = self;
        match (own.first(), self.size) {
            _ if !matched.is_empty() => Ok(matched),
            (None, _) => Err(format!("the limit matches no row, since {benchmark} was not run")),
            (_, Some(size)) if !own.iter().any(has_size) => Err(format!(
                "the limit matches no row, since {benchmark} was not run at size {}",
                bytes(size)
            )),
            (Some(row), _) => Err(format!(
                "the limit matches no row, since none has {}; the first is {} on {}",
                Vec::from_iter(self.filters.iter().map(Filter::to_string)).join(" and "),
                row.key.name(),
                counted(row.key.setup.ranks, "rank"),
            )),
        }
    }

    fn judge_rows(&self, rows: &[Row]) -> Judgement {
        let mut breaches = Vec::new();
        for (row, subject) in named(self.matching(rows)?) {
            for bound in &self.bounds {
                breaches.extend(self.judge_row(row, &subject, bound)?);
            }
        }
        Ok(breaches)
    }

    fn judge_row(
        &self,
        row: &Row,
        subject: &str,
        bound: &Bound,
    ) -> std::result::Result<Option<Breach>, String> {
        let unit = row.key.unit;
        let Some(value) = row.typical().or(row.median).or(row.mean).filter(|_| row.status == Status::Ok)
        else {
            let found = match row.status {
                Status::Ok => "it has no value",
                Status::Failed => "it failed",
                Status::Skipped => "it was skipped",
            };
            return Ok(Some(self.breach(subject, bound, found.into(), None)));
        };
        if let Some(other) = bound.unit.filter(|&other| other != unit) {
            return Err(format!(
                "the limit is in {}, but {} is measured in {}",
                other.name(),
                self.benchmark,
                unit.name()
            ));
        }
        let bound = Bound { unit: Some(unit), ..*bound };
        Ok(bound.excess(value).map(|_| self.breach(subject, &bound, bound.beside(value), Some(value))))
    }

    fn check_link_size(&self, used: u64) -> std::result::Result<(), String> {
        let Some(size) = self.size.filter(|&size| size != used) else { return Ok(()) };
        let [size, used] = [size, used].map(bytes);
        Err(format!("the limit matches no link, since it is for size {size} and -m is {used}"))
    }

    fn judge_links(&self, results: &LinkResults) -> Judgement {
        self.check_link_size(results.size)?;
        let LinkResults { matrix, cut_off, .. } = results;
        let judge = |bound: &Bound| {
            let past = matrix.links().filter_map(|(from, to, link)| {
                let value = measure(bound, link);
                Some((bound.excess(value)?, from, to, value))
            });
            let mut count = 0;
            let worst = past.inspect(|_| count += 1).max_by(|a, b| a.0.total_cmp(&b.0));
            let found = match worst {
                Some((_, from, to, value)) => {
                    let others =
                        if count > 1 { format!(" (the worst of {count} links)") } else { String::new() };
                    format!(
                        "{} from {} to {}{others}",
                        bound.beside(value),
                        matrix.hosts()[from],
                        matrix.hosts()[to]
                    )
                }
                None if !cut_off.is_empty() => format!("nothing reached {}", cut_off.join(", ")),
                None if matrix.links().next().is_none() => "no link was measured".into(),
                None => return None,
            };
            Some(self.breach(LINKS, bound, found, worst.and_then(|worst| figure(worst.3).parse().ok())))
        };
        Ok(self.bounds.iter().filter_map(judge).collect())
    }
}
