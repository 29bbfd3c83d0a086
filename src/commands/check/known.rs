//! `--expect`: failures that an earlier result has already shown.

use std::collections::HashMap;
use std::path::Path;

use crate::error::{Error, Result, log};
use mpimark_results::{CheckResults, Stored, Verdict};

pub fn read(path: &Path) -> Result<CheckResults> {
    match mpimark_results::read(path)? {
        Stored::Checks(known) => Ok(known),
        _ => Err(Error::usage("not the results of a check; write them with `mpimark check --format json`")
            .about(path.display())),
    }
}

/// A failure is known only if the same check failed in the same way.
pub fn accept(results: &mut CheckResults, known: &CheckResults) {
    let known: HashMap<&str, Verdict> =
        known.checks.iter().map(|check| (check.name.as_str(), check.verdict)).collect();
    for check in &mut results.checks {
        let before = known.get(check.name.as_str()).filter(|verdict| verdict.is_failure());
        check.expected = before == Some(&check.verdict);
        if before.is_some() && check.verdict == Verdict::Works {
            log(format_args!("{} was expected to fail, and works", check.name));
        }
    }
}
