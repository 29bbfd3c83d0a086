//! `--expect`: failures that an earlier result has already shown.

use std::collections::HashMap;
use std::path::Path;

use mpimark_results::{CheckResults, Stored, Verdict};

use crate::error::{Error, Result, log};

#[derive(Default)]
pub struct KnownFailures(HashMap<String, Verdict>);

impl KnownFailures {
    pub fn read(path: &Path) -> Result<Self> {
        let refusal = match mpimark_results::read(path)? {
            Stored::Checks(known) if known.complete => {
                let failures = known.checks.into_iter().filter(|check| check.verdict.is_failure());
                return Ok(Self(failures.map(|check| (check.name, check.verdict)).collect()));
            }
            Stored::Checks(_) => "it is incomplete, since its check was cut short; run that check again",
            Stored::CheckSides(_) => "it holds several sides; give the result of a check with one",
            _ => "not the results of a check; write them with `mpimark check --format json`",
        };
        Err(Error::usage(refusal).about(path.display()))
    }

    /// A failure is known only if the same check failed in the same way.
    pub fn include(&self, name: &str, verdict: Verdict) -> bool {
        self.0.get(name) == Some(&verdict)
    }

    pub fn log_those_that_work(&self, results: &CheckResults) {
        let is_mended = |name, verdict| verdict == Verdict::Works && self.0.contains_key(name);
        for check in results.checks.iter().filter(|check| is_mended(&check.name, check.verdict)) {
            log(format_args!("{} was expected to fail, and works", check.name));
        }
    }
}
