//! What one report has and another lacks. It serves `mpimark-probe diff`, and is no part of the API.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::render::{markdown, wrap};
use crate::{Coverage, Error, Report, input};

/// Reports side by side, in the order given.
pub struct Diff {
    /// The file and the library of each report.
    titles: Vec<String>,
    /// Only those on which the reports disagree.
    rows: Vec<Row>,
}

struct Row {
    kind: &'static str,
    name: String,
    /// One a report. A report from another catalogue may have no verdict, which is neither gain nor loss.
    verdicts: Vec<Option<Cell>>,
}

#[derive(Clone)]
struct Cell {
    /// `None` for a size, a value or the launcher, whose change is neither gain nor loss.
    available: Option<bool>,
    status: String,
}

impl Diff {
    /// Reads the reports, or names the file that is none.
    pub fn of_files(files: &[PathBuf]) -> Result<Self, Error> {
        let (mut titles, mut reports) = (Vec::new(), Vec::new());
        for file in files {
            let report = read(file).map_err(|error| error.about(file.display()))?;
            titles.push(format!("{} ({} {})", file.display(), report.library.vendor, report.library.version));
            reports.push(report);
        }
        // A report without sizes is from a prober that did not look for null datatypes either.
        let all_know_null = reports.iter().all(|report| !report.sizes.is_empty());
        let columns: Vec<_> = reports.iter().map(|report| verdicts(report, all_know_null)).collect();
        let subjects: BTreeSet<_> = columns.iter().flat_map(BTreeMap::keys).collect();
        let rows = subjects.into_iter().map(|subject| Row {
            kind: subject.0,
            name: subject.1.clone(),
            verdicts: columns.iter().map(|column| column.get(subject).cloned()).collect(),
        });
        Ok(Self { titles, rows: rows.filter(Row::differs).collect() })
    }

    /// Whether a report lacks something that an earlier one has.
    pub fn has_loss(&self) -> bool {
        self.rows.iter().any(Row::is_lost)
    }

    /// Lists for two reports, and a Markdown table for more.
    pub fn render(&self) -> String {
        let lines = match &self.titles[..] {
            _ if self.rows.is_empty() => vec!["Nothing was gained or lost.".into()],
            [old, new] => self.lists(old, new),
            _ => self.matrix(),
        };
        lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
    }

    fn lists(&self, old: &str, new: &str) -> Vec<String> {
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            let (change, item) = match &row.verdicts[..] {
                [Some(then), Some(now)] if now.available.is_none() => {
                    ("Changed", format!("{} ({} to {})", row.name, then.status, now.status))
                }
                [Some(_), Some(now)] if now.available == Some(true) => ("Gained", row.name.clone()),
                [Some(_), Some(now)] => ("Lost", format!("{} ({})", row.name, now.status)),
                _ => ("Probed in only one", row.name.clone()),
            };
            lists.entry((change, row.kind)).or_default().push(item);
        }
        let mut lines = vec![format!("From {old} to {new}")];
        for ((change, kind), items) in lists {
            let plural = if items.len() == 1 { "" } else { "s" };
            lines.extend([String::new(), format!("{change}: {} {kind}{plural}", items.len())]);
            lines.extend(wrap(2, items.into_iter()));
        }
        lines
    }

    fn matrix(&self) -> Vec<String> {
        let heads = ["Kind", "Name"].into_iter().chain(self.titles.iter().map(String::as_str));
        let rows = self.rows.iter().map(|row| {
            let statuses = row.verdicts.iter().map(|it| it.as_ref().map_or("not probed", |it| &it.status));
            markdown::row([row.kind, &row.name].into_iter().chain(statuses))
        });
        [markdown::row(heads), markdown::rule(2 + self.titles.len())].into_iter().chain(rows).collect()
    }
}

impl Row {
    fn differs(&self) -> bool {
        let answers = self.verdicts.iter().map(|it| it.as_ref().map(|it| it.available.ok_or(&it.status)));
        answers.collect::<BTreeSet<_>>().len() > 1
    }

    fn is_lost(&self) -> bool {
        !self.verdicts.iter().flatten().is_sorted_by_key(|it| it.available)
    }
}

fn read(path: &Path) -> Result<Report, Error> {
    let refusal = |cause| Error::new(format!("{cause}; name what `mpimark-probe --format json` wrote"));
    Report::from_json(&input::text(path, input::JSON_LIMIT_MIB).map_err(refusal)?)
}

/// By kind and name.
fn verdicts(report: &Report, all_know_null: bool) -> BTreeMap<(&'static str, String), Cell> {
    let mut verdicts = BTreeMap::new();
    let mut add = |kind, name: &str, available, status: String| {
        verdicts.insert((kind, name.to_owned()), Cell { available, status });
    };
    for (name, symbol) in &report.symbols {
        let status = if symbol.is_null { "null".into() } else { symbol.status.to_string() };
        let is_usable = report.has(name) && !(symbol.is_null && all_know_null);
        add("symbol", name, Some(is_usable), status);
    }
    for (name, feature) in &report.features {
        add("feature", name, Some(feature.status == Coverage::Full), feature.status.to_string());
    }
    for (name, it) in &report.benchmarks {
        add("benchmark", name, Some(it.enabled), if it.enabled { "enabled" } else { "off" }.into());
    }
    for (kind, builds) in [("snippet", &report.snippets), ("binding", &report.bindings)] {
        builds.iter().for_each(|(name, it)| add(kind, name, Some(it.available), it.to_string()));
    }
    for (kind, numbers) in [("size", &report.sizes), ("value", &report.values)] {
        numbers.iter().for_each(|(name, it)| add(kind, name, None, it.to_string()));
    }
    if let Some(launcher) = &report.launcher {
        add("launcher", "mpiexec", None, launcher.path.clone());
    }
    verdicts
}
