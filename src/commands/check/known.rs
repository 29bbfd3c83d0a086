//! `--expect`: failures that an earlier result has already shown.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mpimark_results::{CheckResult, CheckResults, Fault, Stored, Verdict};

use crate::error::{Error, Result, log};

#[derive(Default)]
pub struct KnownFailures {
    verdicts: HashMap<String, Verdict>,
    /// Those that the generated checks found.
    causes: HashSet<String>,
}

impl KnownFailures {
    pub fn read(path: &Path) -> Result<Self> {
        let refusal = match mpimark_results::read(path)? {
            Stored::Checks(known) if known.complete => return Ok(Self::among(&known.checks)),
            Stored::Checks(_) => "it is incomplete, since its check was cut short; run that check again",
            Stored::CheckSides(_) => "it holds several sides; give the result of a check with one",
            _ => "not the results of a check; write them with `mpimark check --format json`",
        };
        Err(Error::usage(refusal).about(path.display()))
    }

    fn among(checks: &[CheckResult]) -> Self {
        let failures = checks.iter().filter(|check| check.verdict.is_failure());
        let faults =
            failures.clone().filter(|check| is_generated(&check.name)).flat_map(|check| &check.faults);
        Self {
            verdicts: failures.map(|check| (check.name.clone(), check.verdict)).collect(),
            causes: faults.map(|fault| fault.cause.clone()).collect(),
        }
    }

    /// A failure is known if the same check failed in the same way. In a generated check, known causes are enough:
    /// where a library damages memory, luck decides which check meets a fault first, and with what verdict.
    pub fn include(&self, name: &str, verdict: Verdict, faults: &[Fault]) -> bool {
        let has_known_causes = !faults.is_empty() && faults.iter().all(|it| self.causes.contains(&it.cause));
        self.verdicts.get(name) == Some(&verdict) || (is_generated(name) && has_known_causes)
    }

    pub fn log_those_that_work(&self, results: &CheckResults) {
        let is_mended = |name, verdict| verdict == Verdict::Works && self.verdicts.contains_key(name);
        for check in results.checks.iter().filter(|check| is_mended(&check.name, check.verdict)) {
            log(format_args!("{} was expected to fail, and works", check.name));
        }
    }
}

fn is_generated(check: &str) -> bool {
    check.starts_with("generated/")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_generated_cause_is_known_in_any_generated_check_and_with_any_verdict() {
        let faults =
            |causes: &[&str]| Vec::from_iter(causes.iter().map(|it| Fault::new(it, Verdict::Crash, "")));
        let checks = [("generated/a", "old"), ("written", "other")].map(|(name, cause)| {
            let check = json!({"name": name, "verdict": "crash", "faults": faults(&[cause])});
            serde_json::from_value(check).unwrap()
        });
        let known = KnownFailures::among(&checks);
        for (name, causes, is_known) in [
            ("generated/a", &["old"][..], true),
            ("generated/b", &["old"], true),
            ("generated/b", &["old", "new"], false),
            ("generated/b", &["other"], false),
            ("generated/b", &[], false),
            ("written", &["old"], false),
        ] {
            assert_eq!(known.include(name, Verdict::Error, &faults(causes)), is_known, "{name} {causes:?}");
        }
    }
}
