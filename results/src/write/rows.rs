//! Benchmark results as JUnit XML.

use super::xml::{Mark, TestCase, suite};
use crate::contrast::named;
use crate::{Results, Row, Status};

/// A test case for each row, and a failure for each breach of a limit.
pub fn junit(results: &Results) -> String {
    let case = |(row, name): (&Row, String)| {
        let mark = match row.status {
            Status::Ok => None,
            Status::Failed => Some((Mark::Failure, "failed")),
            Status::Skipped => Some((Mark::Skipped, "skipped")),
        };
        TestCase {
            class: row.key.benchmark.clone(),
            name,
            mark: mark.map(|(mark, word)| (mark, word, row.detail.clone().unwrap_or_default())),
        }
    };
    let cases = named(&results.results).map(case);
    let name = format!("mpimark run: {}", results.run.library.name());
    suite(&name, cases.chain(results.breaches.iter().map(TestCase::from)), results.run.complete, "")
}
