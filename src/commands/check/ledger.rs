//! Turns what becomes of each check into a verdict, and keeps the file of `-o` up to date.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mpimark_results::{CheckResult, CheckResults, Observation, Run, SCHEMA, Verdict, write};

use super::known::KnownFailures;
use super::task::CheckTask;
use crate::checks::Check;
use crate::cli::{CheckRequest, VerdictFormat};
use crate::commands::output_file::OutputFile;
use crate::error::{Error, Kind, Result, worst};
use crate::launch::{Casualty, Progress, Tracker};
use crate::{job, output};

pub struct Ledger<'a> {
    request: &'a CheckRequest,
    checks: &'a [&'a Check],
    /// What makes a check run in the same way when it is run alone.
    flags: Vec<String>,
    known: KnownFailures,
    file: Option<OutputFile>,
    run: Run,
    /// The verdicts so far, with their details.
    outcomes: HashMap<String, (Verdict, String)>,
    pub progress: Progress,
}

impl<'a> Ledger<'a> {
    pub fn new(
        request: &'a CheckRequest,
        checks: &'a [&'a Check],
        flags: Vec<String>,
        host_file: Option<&Path>,
    ) -> Result<Self> {
        let known = request.expect.as_deref().map(KnownFailures::read).transpose()?.unwrap_or_default();
        let inputs = Vec::from_iter(request.expect.as_deref().into_iter().chain(host_file));
        let file =
            request.verdicts.output.as_deref().map(|path| OutputFile::claim(path, &inputs)).transpose()?;
        let (run, progress) = (job::planned_run(String::new()), Progress::new(0));
        Ok(Self { request, checks, flags, known, file, run, outcomes: HashMap::new(), progress })
    }

    fn has_started(&self) -> bool {
        self.run.ranks > 0
    }

    fn enter(&mut self, task: &CheckTask, verdict: Verdict, detail: String) {
        if self.outcomes.insert(task.name.clone(), (verdict, detail)).is_none() {
            self.progress.advance();
        }
        // An earlier file is not given up until the launcher is known to work.
        if self.has_started() {
            self.file.iter_mut().for_each(OutputFile::mark_outdated);
            self.save_if_due();
        }
    }

    fn save_if_due(&mut self) {
        if let Some(mut file) = self.file.take_if(|file| file.is_due()) {
            file.save(|| self.render(&self.results(false), self.request.verdicts.format()));
            self.file = Some(file);
        }
    }

    /// Checks that have not run are left out.
    fn results(&self, complete: bool) -> CheckResults {
        let program = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
        let (library, ranks) = (self.run.library.clone(), self.run.ranks);
        let (mut checks, mut observations) = (Vec::new(), Vec::new());
        for check in self.checks {
            let Some((verdict, detail)) = self.outcomes.get(&check.name).cloned() else { continue };
            let name = check.name.clone();
            if check.is_observation {
                let detail = if verdict == Verdict::Works { detail } else { verdict.name().into() };
                observations.push(Observation { name, detail });
                continue;
            }
            // Absent for want of a GPU or of threads, it says nothing about symbols that the library has.
            let is_untested = verdict == Verdict::Absent && check.is_present().is_ok();
            let symbols = if is_untested { Vec::new() } else { check.symbols.clone() };
            let alone = [&program, "check", &name].into_iter().chain(self.flags.iter().map(String::as_str));
            let command = verdict.is_failure().then(|| shell_words::join(alone));
            let expected = self.known.include(&name, verdict);
            checks.push(CheckResult { name, symbols, verdict, detail, command, expected });
        }
        let (hosts, job_id) = (self.run.hosts.clone(), self.run.job_id.clone());
        CheckResults { schema: SCHEMA, complete, library, ranks, hosts, job_id, checks, observations }
    }

    fn render(&self, results: &CheckResults, format: VerdictFormat) -> Result<String> {
        Ok(match format {
            VerdictFormat::Text => write::checks::text(results, self.request.verbose),
            VerdictFormat::Json => write::json(results)?,
            VerdictFormat::Junit => write::checks::junit(results),
        })
    }

    /// Saves and prints what there is, whatever `outcome` was, and judges the library.
    pub fn finish(mut self, outcome: Result<()>) -> Result<()> {
        self.progress.clear();
        if outcome.is_err() && !self.has_started() {
            return outcome;
        }
        let results = self.results(outcome.is_ok());
        self.known.log_those_that_work(&results);
        let rendered = self.render(&results, self.request.verdicts.format())?;
        let (saved, on_stdout) = match self.file.take() {
            Some(mut file) => (file.finish(&rendered), self.render(&results, VerdictFormat::Text)?),
            None => (Ok(()), rendered),
        };
        let printed = output::print(&on_stdout);

        let news =
            results.checks.iter().filter(|check| check.verdict.is_failure() && !check.expected).count();
        let verdict = Error::finding(format!("{news} of {} checks failed", results.checks.len()));
        worst([outcome, if news > 0 { Err(verdict) } else { Ok(()) }, saved, printed])
    }
}

/// An error that is not the library's fault is no verdict on it, and ends the command.
fn verdict_on(task: &CheckTask, error: &Error) -> Result<Verdict> {
    match error.kind {
        Kind::Finding => Ok(Verdict::WrongData),
        Kind::Lacking => Ok(Verdict::Absent),
        Kind::Call { .. } | Kind::Driver => Ok(Verdict::Error),
        _ => Err(error.clone().about(task)),
    }
}

impl Tracker<CheckTask> for Ledger<'_> {
    fn started(&mut self, run: Run) -> Result<()> {
        // A launcher may pick other hosts for each launch.
        let mut hosts = std::mem::take(&mut self.run.hosts);
        let known: HashSet<String> = hosts.iter().cloned().collect();
        hosts.extend(run.hosts.iter().filter(|&host| !known.contains(host)).cloned());
        self.run = Run { hosts, ..run };
        Ok(())
    }

    fn begun(&mut self, task: &CheckTask) {
        self.progress.show(&task.name);
    }

    fn done(&mut self, task: &CheckTask, outcome: Result<String>) -> Result<()> {
        match outcome {
            Ok(remark) => self.enter(task, Verdict::Works, remark),
            Err(error) => self.enter(task, verdict_on(task, &error)?, error.message),
        }
        Ok(())
    }

    fn lost(&mut self, task: &CheckTask, casualty: Casualty) -> Result<()> {
        let verdict = match &casualty {
            Casualty::Error(error) => verdict_on(task, error)?,
            Casualty::Crash(_) => Verdict::Crash,
            Casualty::Hang(_) => Verdict::Hang,
        };
        self.enter(task, verdict, casualty.to_string());
        Ok(())
    }

    fn idle(&mut self) {
        self.save_if_due();
    }
}
