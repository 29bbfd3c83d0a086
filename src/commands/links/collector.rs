//! Gathers the links as they are measured, keeps the file of `-o` up to date, and gives the verdict.

use std::path::Path;

use mpimark_results::limits::Limits;
use mpimark_results::links::{LinkResults, Matrix, Placed, Reason, Suspect};
use mpimark_results::{Run, write};

use super::task::LinksTask;
use crate::cli::{LinksRequest, VerdictFormat};
use crate::commands::output_file::{OutputFile, deliver};
use crate::error::{Error, Result, warn, worst};
use crate::launch::{Casualty, LaunchFailure, Progress, Tracker};
use crate::links::{LinkSettings, Rounds};

pub struct Collector<'a> {
    request: &'a LinksRequest,
    pub settings: LinkSettings,
    limits: Option<Limits>,
    file: Option<OutputFile>,
    run: Run,
    /// The run's hosts, and then those that are cut off.
    matrix: Matrix,
    cut_off: Vec<String>,
    progress: Progress,
}

impl<'a> Collector<'a> {
    pub fn new(
        request: &'a LinksRequest,
        settings: LinkSettings,
        limits: Option<Limits>,
        run: Run,
        host_file: Option<&Path>,
    ) -> Result<Self> {
        let (cut_off, progress) = (request.hosts.placement.without.clone(), Progress::new(0));
        let inputs = Vec::from_iter(request.limits.as_deref().into_iter().chain(host_file));
        let claim = |path| OutputFile::claim(path, &inputs);
        let file = request.verdicts.output.as_deref().map(claim).transpose()?;
        Ok(Self { request, settings, limits, file, run, matrix: Matrix::default(), cut_off, progress })
    }

    /// How many are run, and how many cover every pair.
    fn rounds(&self) -> [usize; 2] {
        let all = Rounds { hosts: self.run.hosts.len().max(1) }.count();
        [self.settings.rounds.map_or(all, |most| most.min(all)), all]
    }

    /// Only whole results are held against the limits.
    fn results(&self, complete: bool) -> Result<LinkResults> {
        let (run, LinkSettings { size, tolerance, .. }) =
            (Run { complete, ..self.run.clone() }, &self.settings);
        let (matrix, cut_off) = (self.matrix.clone(), self.cut_off.clone());
        let mut results = LinkResults::new(run, *size as u64, *tolerance, matrix, cut_off, self.rounds());
        if let Some(limits) = self.limits.as_ref().filter(|_| complete) {
            results.breaches = limits.judge_links(&results)?;
        }
        Ok(results)
    }

    fn save_if_due(&mut self) {
        if let Some(mut file) = self.file.take_if(|file| file.is_due()) {
            file.save(|| render(&self.results(false)?, self.request.verdicts.format()));
            self.file = Some(file);
        }
    }

    /// Saves and prints what there is, whatever `outcome` was, and judges the links.
    pub fn finish(mut self, outcome: Result<()>) -> Result<()> {
        self.progress.clear();
        if self.matrix.hosts().is_empty() && self.cut_off.is_empty() {
            return outcome;
        }
        let results = self.results(outcome.is_ok())?;
        let [saved, printed] =
            deliver(self.file.take(), self.request.verdicts.format(), |format| render(&results, format));
        worst([outcome, verdict(&results), saved, printed])
    }
}

fn render(results: &LinkResults, format: VerdictFormat) -> Result<String> {
    Ok(match format {
        VerdictFormat::Text => write::links::text(results) + &write::breaches(&results.breaches, ""),
        VerdictFormat::Json => write::links::json(results)?,
        VerdictFormat::Junit => write::links::junit(results),
    })
}

fn verdict(LinkResults { diagnosis, cut_off, breaches, .. }: &LinkResults) -> Result<()> {
    let others = diagnosis.suspects.iter().filter(|suspect| suspect.reason != Reason::CutOff);
    let names = Vec::from_iter(
        cut_off.iter().map(|host| format!("{host} (cut off)")).chain(others.map(Suspect::name)),
    );
    let findings = [
        (!names.is_empty())
            .then(|| format!("{}: {}", write::counted(names.len(), "suspect"), write::first_few(&names, 8))),
        (!breaches.is_empty()).then(|| write::counted(breaches.len(), "broken limit")),
    ];
    let findings = Vec::from_iter(findings.into_iter().flatten());
    if findings.is_empty() { Ok(()) } else { Err(Error::finding(findings.join("; "))) }
}

impl Tracker<LinksTask> for Collector<'_> {
    fn started(&mut self, run: Run) -> Result<()> {
        self.matrix = Matrix::new([&run.hosts[..], &self.cut_off].concat());
        self.run = Run { command: self.run.command.clone(), ..run };
        self.progress = Progress::new(self.rounds()[0]);
        Ok(())
    }

    fn begun(&mut self, _: &LinksTask) {
        self.progress.show("rounds");
    }

    fn links(&mut self, links: &[Placed]) {
        links.iter().for_each(|&(from, to, link)| self.matrix.set(from, to, link));
        if links.iter().any(|(.., link)| link.retested) {
            self.progress.show("rounds; retesting");
        } else {
            self.progress.advance();
            self.progress.show("rounds");
        }
        self.file.iter_mut().for_each(OutputFile::mark_outdated);
        self.save_if_due();
    }

    fn done(&mut self, _: &LinksTask, outcome: Result<String>) -> Result<()> {
        outcome.map(drop)
    }

    fn lost(&mut self, _: &LinksTask, casualty: Casualty) -> Result<()> {
        Err(casualty.into())
    }

    fn launch_failed(&mut self, failure: &LaunchFailure) {
        self.cut_off.extend(failure.unreachable.iter().cloned());
    }

    fn idle(&mut self) {
        self.save_if_due();
    }

    fn warning(&mut self, text: &str) {
        self.progress.clear();
        warn(text);
    }
}
