//! Small files of each kind, and a folder in which to run the program on them.

use std::path::PathBuf;
use std::process::Command;

use mpimark_results::{Row, Stored};
use regex_lite::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &dyn ToString)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, contents) in files {
            std::fs::write(folder.path().join(name), contents.to_string()).unwrap();
        }
        Self(folder)
    }

    /// Runs `mpimark-results ARGUMENTS`, which must exit with this status.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Outcome {
        let words = shell_words::split(arguments).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_mpimark-results"))
            .args(words)
            .current_dir(&self.0)
            .output()
            .unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{stdout}\n{stderr}");
        Outcome { stdout, stderr }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The rows of a file of timings, as the commands see them.
    pub fn rows(&self, name: &str) -> Vec<Row> {
        let Stored::Measured(measured) = mpimark_results::read(&self.path(name)).unwrap() else {
            panic!("no timings")
        };
        measured.results.results
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}

impl Outcome {
    pub fn headings(&self) -> Vec<&str> {
        found(r"# (.*)\n# +size ", &self.stdout)
    }

    /// The rows of the tables, with single spaces between their cells.
    pub fn rows(&self) -> Vec<String> {
        let rows = self.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        rows.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "{text:?} is not in {:?}", self.stderr);
        self
    }
}

pub fn page(files: &[(&str, &dyn ToString)]) -> String {
    let (folder, names) = (Folder::with(files), shell_words::join(files.iter().map(|(name, _)| name)));
    let outcome = folder.run(&format!("report {names} -o page.html"), 0);
    assert_eq!(outcome.stdout + &outcome.stderr, "");
    folder.read("page.html")
}

/// The first group of each match.
pub fn found<'a>(pattern: &str, page: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(page).map(|groups| groups.get(1).unwrap().as_str()).collect()
}

pub fn csv_column(text: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let column = reader.headers().unwrap().iter().position(|heading| heading == name).unwrap();
    reader.records().map(|record| record.unwrap()[column].into()).collect()
}

/// The document with one field set, which need not have been there.
pub fn with(mut document: Value, pointer: &str, value: Value) -> Value {
    let (parent, field) = pointer.rsplit_once('/').unwrap();
    document.pointer_mut(parent).unwrap()[field] = value;
    document
}

pub fn appended(runs: impl IntoIterator<Item = Value>) -> String {
    runs.into_iter().map(|run| format!("{run}\n")).collect()
}

/// Its launches lie 0.1% apart, around `median`.
pub fn row(benchmark: &str, size: u64, median: f64, launches: u32) -> Value {
    let launch = |index: u32| median * (1.0 + (f64::from(index) - f64::from(launches - 1) / 2.0) / 1000.0);
    let (unit, window) = if benchmark.contains("bw") { ("MB/s", Some(64)) } else { ("us", None) };
    json!({
        "benchmark": benchmark, "size": size, "unit": unit, "datatype": "MPI_CHAR", "window": window,
        "mean": median, "median": median, "ci95": [median * 0.9, median * 1.1], "samples": 100,
        "launches": (0..launches).map(launch).collect::<Vec<_>>(),
    })
}

/// A row without a value; without a size, for its whole benchmark.
pub fn ended(benchmark: &str, size: Option<u64>, status: &str, detail: &str) -> Value {
    json!({
        "benchmark": benchmark, "size": size, "unit": "us", "datatype": size.map(|_| "MPI_CHAR"),
        "samples": 0, "status": status, "detail": detail,
    })
}

pub fn results(rows: impl IntoIterator<Item = Value>) -> Value {
    let run = json!({
        "library": {"vendor": "MPICH", "version": "5.0"}, "hosts": ["a", "b"], "ranks": 2,
        "command": "mpimark run", "date": "2026-01-02T03:04:05Z", "method": "adaptive", "heterogeneous": false,
    });
    json!({"schema": 1, "run": run, "results": Vec::from_iter(rows)})
}

pub fn checks(verdicts: &[(&str, &str)]) -> Value {
    let check = |&(name, verdict): &(&str, &str)| json!({"name": name, "symbols": [], "verdict": verdict, "detail": ""});
    json!({"schema": 1, "checks": verdicts.iter().map(check).collect::<Vec<_>>()})
}

pub fn features() -> Value {
    let symbol = |status| json!({"status": status, "cfg": "has_it", "since": "4.0"});
    let symbols = ["MPI_Session_init", "MPI_Session_finalize"];
    json!({
        "schema": 1, "library": {"vendor": "MPICH", "version": "5.0", "claimed_standard": "5.0"},
        "symbols": {symbols[0]: symbol("present"), symbols[1]: symbol("unlinked")}, "benchmarks": {},
        "features": {"sessions": {"status": "partial", "missing": [symbols[1]], "symbols": symbols, "about": "No world"}},
    })
}

/// One launch of an OMB program, with a row for size 8.
pub fn omb(title: &str, value: f64) -> String {
    let heading = if title.contains("Bandwidth") { "Bandwidth (MB/s)" } else { "Avg Latency(us)" };
    format!(
        "\n# OSU MPI {title} Test v7.5\n# Datatype: MPI_CHAR.\n# Size    {heading:>18}\n8         {value:>18.2}\n"
    )
}
