//! What a job left behind. A failed expectation shows all of it.

use std::fmt;

use serde_json::Value;
use tempfile::TempDir;

use super::Row;

pub struct Outcome {
    pub command: String,
    /// None after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// Processes that outlived the command, and that the harness had to end.
    pub stragglers: usize,
    pub(super) folder: TempDir,
}

impl Outcome {
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert!(self.status == Some(status), "expected exit status {status} of {self}");
        assert!(!self.stderr.contains("panicked"), "{self}");
        self
    }

    #[track_caller]
    pub fn succeeds(&self) -> &Self {
        self.exits(0)
    }

    /// Expects `text` on exactly one line of stderr, however many ranks there are.
    #[track_caller]
    pub fn says_once(&self, text: &str) -> &Self {
        let lines = self.stderr.lines().filter(|line| line.contains(text)).count();
        assert!(lines == 1, "expected {text:?} on one line of stderr, not {lines}, of {self}");
        self
    }

    /// The cells of each line of stdout that begins with a number.
    pub fn table(&self) -> Vec<Vec<&str>> {
        let lines = self.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        lines.filter(|cells| cells.first().is_some_and(|first| first.parse::<f64>().is_ok())).collect()
    }

    /// The first column of [`Self::table`].
    pub fn sizes(&self) -> Vec<u64> {
        self.table().iter().map(|cells| cells[0].parse().unwrap()).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in the stdout of {self}"))
    }

    /// The rows of `--format json`.
    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        self.json()["results"].as_array().unwrap_or_else(|| panic!("no results from {self}")).clone()
    }

    /// The same rows, typed.
    #[track_caller]
    pub fn results(&self) -> Vec<Row> {
        serde_json::from_value(self.rows().into()).unwrap()
    }

    /// What the `trace` shim saw of a rank, without `MPI_`.
    #[track_caller]
    pub fn trace(&self, rank: usize) -> Vec<String> {
        let trace = self.file(&format!("trace-{rank}")).unwrap_or_else(|| panic!("no trace from {self}"));
        trace.lines().map(|name| name.trim_start_matches("MPI_").into()).collect()
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    /// A file in the job's working folder, if it is there.
    pub fn file(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.folder.path().join(name)).ok()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, status, stdout, stderr, .. } = self;
        write!(f, "`{command}`, which gave {status:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}
