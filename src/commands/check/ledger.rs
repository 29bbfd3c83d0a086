//! Turns what becomes of each check into a verdict, and keeps the file of `-o` up to date.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mpimark_results::{CheckResult, CheckResults, Fault, Observation, Run, SCHEMA, Verdict, write};

use super::known::KnownFailures;
use super::reproducers::Reproducers;
use super::task::CheckTask;
use crate::checks::generated::{Failure, Finding};
use crate::checks::reproducer::{Listing, Report};
use crate::checks::{Check, Reproduction, newer_than_claimed};
use crate::cli::{CheckRequest, VerdictFormat};
use crate::commands::output_file::{OutputFile, deliver};
use crate::error::{Error, Kind, Result, worst};
use crate::job;
use crate::launch::{Casualty, Progress, Tracker};

#[derive(Clone)]
struct Outcome {
    verdict: Verdict,
    detail: String,
    faults: Vec<Fault>,
    /// The last round of a search in which it found a fault.
    round: u64,
}

pub struct Ledger<'a> {
    request: &'a CheckRequest,
    checks: &'a [&'a Check],
    /// For each, what makes it run in the same way when it is run alone.
    flags: HashMap<&'a str, Vec<String>>,
    reproducers: Option<Reproducers>,
    known: KnownFailures,
    file: Option<OutputFile>,
    run: Run,
    /// Those of the launch under way, where `run` has the most of any launch.
    ranks: usize,
    outcomes: HashMap<String, Outcome>,
    /// Why a casualty of the check under way would not be the library's fault.
    excuse: String,
    pub progress: Progress,
}

impl<'a> Ledger<'a> {
    pub fn new(
        request: &'a CheckRequest,
        checks: &'a [&'a Check],
        flags: impl Fn(&Check) -> Vec<String>,
        host_file: Option<&Path>,
    ) -> Result<Self> {
        let known = request.expect.as_deref().map(KnownFailures::read).transpose()?.unwrap_or_default();
        let inputs = Vec::from_iter(request.expect.as_deref().into_iter().chain(host_file));
        let file =
            request.verdicts.output.as_deref().map(|path| OutputFile::claim(path, &inputs)).transpose()?;
        let (run, progress) = (job::planned_run(String::new()), Progress::new(0));
        let flags = checks.iter().map(|&check| (&*check.name, flags(check))).collect();
        let reproducers = request.reproducers.as_deref().map(Reproducers::create).transpose()?;
        let (outcomes, excuse) = Default::default();
        Ok(Self {
            request,
            checks,
            flags,
            reproducers,
            known,
            file,
            run,
            ranks: 0,
            outcomes,
            excuse,
            progress,
        })
    }

    pub fn has_users_timeout(&self) -> bool {
        self.request.launch.launcher.timeout.is_some()
    }

    fn has_started(&self) -> bool {
        self.run.ranks > 0
    }

    fn check(&self, name: &str) -> Option<&'a Check> {
        self.checks.iter().copied().find(|check| check.name == name)
    }

    /// The verdict of a check that has a body.
    fn enter(&mut self, task: &CheckTask, verdict: Verdict, detail: String) -> Result<()> {
        let (name, mut faults) = (task.to_string(), Vec::new());
        if let Some(check) = self.check(&name).filter(|check| verdict.is_failure() && !check.is_observation) {
            let mut fault = fault_of(check, check.cause.as_ref().unwrap_or(&name), verdict, &detail);
            if let Reproduction::Written(listing) = &check.reproduction {
                // If MPI did not start, the count is that of the launch before.
                fault.reproducer = self.write(&name, 1, check.ranks_among(self.ranks), &fault, listing)?;
            }
            faults.push(fault);
        }
        self.excuse.clear();
        if self.outcomes.insert(name, Outcome { verdict, detail, faults, round: 0 }).is_none() {
            self.progress.advance();
        }
        self.note_change();
        Ok(())
    }

    /// A pool keeps any failure that it has had.
    pub fn end_pool(&mut self, name: &str, outcome: Result<(), Failure>) {
        let Failure { verdict, detail } =
            outcome.err().unwrap_or(Failure { verdict: Verdict::Works, detail: String::new() });
        let is_news = |known: &Outcome| verdict.is_failure() && !known.verdict.is_failure();
        if self.outcomes.get(name).is_none_or(is_news) {
            self.outcomes.insert(name.into(), Outcome { verdict, detail, faults: Vec::new(), round: 0 });
        }
        self.progress.advance();
        self.note_change();
    }

    pub fn enter_finding(&mut self, finding: &Finding) -> Result<()> {
        let (name, verdict) = (&finding.check, finding.cause.verdict);
        let mut faults = self.outcomes.get(name).map(|outcome| outcome.faults.clone()).unwrap_or_default();
        let Some(check) = self.check(name) else { return Ok(()) };
        let mut fault = fault_of(check, &finding.cause.name(), verdict, &finding.detail);
        if faults.iter().any(|known| (&known.cause, known.verdict) == (&fault.cause, verdict)) {
            return Ok(());
        }
        if let Some(listing) = finding.listing() {
            fault.reproducer = self.write(name, faults.len() + 1, finding.setting.ranks, &fault, &listing)?;
        }
        faults.push(fault);
        let (verdict, detail) = (faults[0].verdict, faults[0].detail.clone());
        self.outcomes.insert(name.clone(), Outcome { verdict, detail, faults, round: finding.round });
        self.note_change();
        Ok(())
    }

    pub fn awaits_reproducer(&self, name: &str) -> bool {
        let fault = self.outcomes.get(name).and_then(|outcome| outcome.faults.first());
        self.reproducers.is_some() && fault.is_some_and(|fault| fault.reproducer.is_none())
    }

    /// Gives a check that has failed the reproducer of a generated case.
    pub fn reproduce_by(&mut self, finding: &Finding) -> Result<()> {
        let Some((mut outcome, listing)) = self.outcomes.get(&finding.check).cloned().zip(finding.listing())
        else {
            return Ok(());
        };
        for fault in &mut outcome.faults {
            let shown =
                Fault { verdict: finding.cause.verdict, detail: finding.detail.clone(), ..fault.clone() };
            fault.reproducer = self.write(&finding.check, 1, finding.setting.ranks, &shown, &listing)?;
        }
        self.outcomes.insert(finding.check.clone(), outcome);
        Ok(())
    }

    fn write(
        &self,
        check: &str,
        number: usize,
        ranks: usize,
        fault: &Fault,
        listing: &Listing,
    ) -> Result<Option<String>> {
        let report = Report { check, library: &self.run.library.name(), ranks, fault };
        self.reproducers.as_ref().map(|folder| folder.write(number, &report, listing)).transpose()
    }

    fn note_change(&mut self) {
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
            let Some(outcome) = self.outcomes.get(&check.name) else { continue };
            let (name, verdict, detail) = (check.name.clone(), outcome.verdict, outcome.detail.clone());
            if check.is_observation {
                let detail = if verdict == Verdict::Works { detail } else { verdict.name().into() };
                observations.push(Observation { name, detail });
                continue;
            }
            // Absent for want of a GPU or of threads, it says nothing about symbols that the library has.
            let is_untested = verdict == Verdict::Absent && check.is_present().is_ok();
            let symbols = if is_untested { Vec::new() } else { check.symbols.clone() };
            // The seed of a later round draws that round's cases at once.
            let seed = check
                .pool()
                .map(|_| ["--seed".into(), self.request.seed.wrapping_add(outcome.round).to_string()]);
            let flags = seed.iter().flatten().chain(&self.flags[&*name]);
            let alone = [&program, "check", &name].into_iter().chain(flags.map(String::as_str));
            let command = verdict.is_failure().then(|| shell_words::join(alone));
            let expected = self.known.include(&name, verdict, &outcome.faults);
            checks.push(CheckResult {
                name,
                symbols,
                verdict,
                detail,
                command,
                expected,
                faults: outcome.faults.clone(),
            });
        }
        let (hosts, job_id) = (self.run.hosts.clone(), self.run.job_id.clone());
        CheckResults {
            schema: SCHEMA,
            side: None,
            complete,
            library,
            ranks,
            hosts,
            job_id,
            checks,
            observations,
        }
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
        let [saved, printed] =
            deliver(self.file.take(), self.request.verdicts.format(), |format| self.render(&results, format));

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

pub fn verdict_on_casualty(task: &CheckTask, casualty: &Casualty) -> Result<Verdict> {
    match casualty {
        Casualty::Error(error) => verdict_on(task, error),
        Casualty::Crash(_) => Ok(Verdict::Crash),
        Casualty::Hang(_) => Ok(Verdict::Hang),
    }
}

fn fault_of(check: &Check, cause: &str, verdict: Verdict, detail: &str) -> Fault {
    let notes =
        check.context.map(str::to_owned).into_iter().chain(newer_than_claimed(&check.symbols)).collect();
    Fault { notes, ..Fault::new(cause, verdict, detail) }
}

impl Tracker<CheckTask> for Ledger<'_> {
    fn started(&mut self, run: Run) -> Result<()> {
        // A launcher may pick other hosts for each launch.
        let mut hosts = std::mem::take(&mut self.run.hosts);
        let known: HashSet<String> = hosts.iter().cloned().collect();
        hosts.extend(run.hosts.iter().filter(|&host| !known.contains(host)).cloned());
        self.ranks = run.ranks;
        self.run = Run { hosts, ranks: run.ranks.max(self.run.ranks), ..run };
        Ok(())
    }

    fn begun(&mut self, task: &CheckTask) {
        self.progress.show(&task.to_string());
    }

    fn note(&mut self, note: serde_json::Value) -> Result<()> {
        serde_json::from_value(note).map(|excuse| self.excuse = excuse).map_err(Error::bug)
    }

    fn done(&mut self, task: &CheckTask, outcome: Result<String>) -> Result<()> {
        match outcome {
            Ok(remark) => self.enter(task, Verdict::Works, remark),
            Err(error) => self.enter(task, verdict_on(task, &error)?, error.message),
        }
    }

    fn lost(&mut self, task: &CheckTask, casualty: Casualty) -> Result<()> {
        match verdict_on_casualty(task, &casualty)? {
            verdict if self.excuse.is_empty() => self.enter(task, verdict, casualty.to_string()),
            _ => self.enter(task, Verdict::Absent, format!("{}; the job {casualty}", self.excuse)),
        }
    }

    fn idle(&mut self) {
        self.save_if_due();
    }
}
