//! Turns what becomes of each check into a verdict.

use std::collections::HashMap;

use crate::checks::Check;
use crate::error::{Kind, Result};
use crate::launch::{Casualty, Progress, Tracker};
use mpimark_results::{CheckResult, CheckResults, Observation, Run, SCHEMA, Verdict};

/// The verdicts so far, with their details.
pub struct Ledger {
    pub run: Run,
    outcomes: HashMap<String, (Verdict, String)>,
    pub progress: Progress,
}

impl Tracker for Ledger {
    fn started(&mut self, run: Run) -> Result<()> {
        self.run = run;
        Ok(())
    }

    fn begun(&mut self, task: &str) {
        self.progress.show(task);
    }

    fn done(&mut self, task: &str, outcome: Result<String>) -> Result<()> {
        let verdict = match outcome.as_ref().map_err(|error| error.kind) {
            Ok(_) => Verdict::Works,
            Err(Kind::Usage | Kind::Machine) => return outcome.map(drop),
            Err(Kind::Finding) => Verdict::WrongData,
            Err(Kind::Lacking) => Verdict::Absent,
            Err(_) => Verdict::Error,
        };
        self.progress.advance();
        self.outcomes.insert(task.into(), (verdict, outcome.unwrap_or_else(|error| error.message)));
        Ok(())
    }

    fn lost(&mut self, task: &str, casualty: Casualty) -> Result<()> {
        let verdict = match &casualty {
            Casualty::Error(error) if error.kind == Kind::Lacking => Verdict::Absent,
            Casualty::Error(_) => Verdict::Error,
            Casualty::Crash(_) => Verdict::Crash,
            Casualty::Hang(_) => Verdict::Hang,
        };
        if self.outcomes.insert(task.into(), (verdict, casualty.to_string())).is_none() {
            self.progress.advance();
        }
        Ok(())
    }
}

impl Ledger {
    pub fn new() -> Self {
        Self {
            run: crate::job::planned_run(String::new()),
            outcomes: HashMap::new(),
            progress: Progress::new(0),
        }
    }

    /// Checks that an interruption kept from running are left out.
    pub fn results(mut self, checks: &[&Check], flags: &[String]) -> CheckResults {
        let program = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
        let Run { library, ranks, .. } = self.run.clone();
        let mut results = CheckResults {
            schema: SCHEMA,
            complete: true,
            library,
            ranks,
            checks: Vec::new(),
            observations: Vec::new(),
        };
        for check @ Check { name, symbols, is_observation, .. } in checks {
            let Some((verdict, detail)) = self.outcomes.remove(name) else { continue };
            // Absent for want of a GPU or of threads, it says nothing about symbols that the library has.
            let is_untested = verdict == Verdict::Absent && check.is_present().is_ok();
            let (name, symbols) = (name.clone(), if is_untested { Vec::new() } else { symbols.clone() });
            let alone =
                [program.clone(), "check".into(), name.clone()].into_iter().chain(flags.iter().cloned());
            if *is_observation {
                let detail = if verdict == Verdict::Works { detail } else { verdict.name().into() };
                results.observations.push(Observation { name, detail });
            } else {
                let command = verdict.is_failure().then(|| shell_words::join(alone));
                results.checks.push(CheckResult { name, symbols, verdict, detail, command, expected: false });
            }
        }
        results
    }
}
