//! What one report has and another lacks. It serves `mpimark-probe diff`, and is no part of the API.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::render::{markdown, wrap};
use crate::{Coverage, Error, Report};

/// Over a hundred times a report of the whole catalogue.
const LIMIT_BYTES: u64 = 16 << 20;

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
    verdicts: Vec<Option<Verdict>>,
}

#[derive(Clone)]
struct Verdict {
    available: bool,
    status: String,
}

impl Diff {
    /// Reads the reports, or names the file that is none.
    pub fn of_files(files: &[PathBuf]) -> Result<Self, Error> {
        let (mut titles, mut columns) = (Vec::new(), Vec::new());
        for file in files {
            let report = read(file).map_err(|error| error.about(file.display()))?;
            titles.push(format!("{} ({} {})", file.display(), report.library.vendor, report.library.version));
            columns.push(verdicts(&report));
        }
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
                [Some(_), Some(now)] if now.available => ("Gained", row.name.clone()),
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
        let answers = self.verdicts.iter().map(|it| it.as_ref().map(|it| it.available));
        answers.collect::<BTreeSet<_>>().len() > 1
    }

    fn is_lost(&self) -> bool {
        !self.verdicts.iter().flatten().is_sorted_by_key(|it| it.available)
    }
}

fn read(path: &Path) -> Result<Report, Error> {
    let refusal = |cause| Error::new(format!("{cause}; name what `mpimark-probe --format json` wrote"));
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take(LIMIT_BYTES + 1).read_to_string(&mut text))
        .map_err(|error| refusal(format!("cannot read it ({error})")))?;
    if text.len() as u64 > LIMIT_BYTES {
        return Err(refusal(format!("it is past the limit of {} MiB", LIMIT_BYTES >> 20)));
    }
    Report::from_json(text.trim_start_matches('\u{feff}'))
}

/// By kind and name.
fn verdicts(report: &Report) -> BTreeMap<(&'static str, String), Verdict> {
    let entry =
        |kind, name: &String, available, status| ((kind, name.clone()), Verdict { available, status });
    let symbols = report.symbols.iter();
    let symbols = symbols.map(|(name, it)| entry("symbol", name, report.has(name), it.status.to_string()));
    let features = report.features.iter();
    let features =
        features.map(|(name, it)| entry("feature", name, it.status == Coverage::Full, it.status.to_string()));
    let benchmarks = report.benchmarks.iter().map(|(name, it)| {
        entry("benchmark", name, it.enabled, if it.enabled { "enabled" } else { "off" }.into())
    });
    symbols.chain(features).chain(benchmarks).collect()
}
