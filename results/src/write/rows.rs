//! Benchmark results as JUnit XML.

use super::xml::{Mark, TestCase, suite};
use crate::contrast::labels;
use crate::groups::grouped;
use crate::{Key, Results, Row, Status};

/// A test case for each row, and a failure for each breach of a limit.
pub fn junit(results: &Results) -> String {
    let case = |(row, label): (&Row, String)| {
        let mark = match row.status {
            Status::Ok => None,
            Status::Failed => Some((Mark::Failure, "failed")),
            Status::Skipped => Some((Mark::Skipped, "skipped")),
        };
        TestCase {
            class: row.key.benchmark.clone(),
            name: if label.is_empty() { row.key.name() } else { format!("{}, {label}", row.key.name()) },
            mark: mark.map(|(mark, word)| (mark, word, row.detail.clone().unwrap_or_default())),
        }
    };
    let cases = grouped(&results.results, |row| row.key.name()).into_iter().flat_map(|namesakes| {
        let keys: Vec<&Key> = namesakes.iter().map(|row| &row.key).collect();
        namesakes.into_iter().zip(labels(&keys)).map(case)
    });
    let name = format!("mpimark run: {}", results.run.library.name());
    suite(&name, cases.chain(results.breaches.iter().map(TestCase::from)), results.run.complete, "")
}
