//! What each step of `accept` does, and what the steps pass on to each other.

use std::path::{Path, PathBuf};

use mpimark_probe::Format;
use mpimark_results::commands::Compare;
use mpimark_results::limits::Limits;
use mpimark_results::write::steps::Ending;
use mpimark_results::write::{self, counted};
use mpimark_results::{Status, Stored, Verdict};

use super::folder::Folder;
use crate::cli::{AcceptRequest, CheckRequest, LinksRequest, RunRequest};
use crate::commands::{check, hosts, links, run};
use crate::error::{Error, JobResult, Result, warn, worst};
use crate::{built, output};

pub struct Steps<'a> {
    request: &'a AcceptRequest,
    pub folder: Folder,
    limits: Option<Limits>,
    baseline_launches: usize,
    /// The hosts on which ranks run, and those that later steps leave out.
    hosts: usize,
    cut_off: Vec<String>,
    /// The files for the page.
    pub stored: Vec<PathBuf>,
}

fn baseline_launches(path: &Path) -> Result<usize> {
    let refusal = match mpimark_results::read(path)? {
        Stored::Measured(old) if old.results.run.complete => {
            return Ok(old.results.results.iter().map(|row| row.launches.len()).fold(1, usize::max));
        }
        Stored::Measured(_) => "it is incomplete, since its run was cut short; take the baseline again",
        _ => "it has no timings; give --baseline the results.json of an earlier run",
    };
    Err(Error::usage(refusal).about(path.display()))
}

impl<'a> Steps<'a> {
    /// Refuses a mistake in any step's flags or files before the first step.
    pub fn new(request: &'a AcceptRequest) -> Result<Self> {
        let limits = request.limits.as_deref().map(Limits::read).transpose()?;
        let baseline_launches = request.baseline.as_deref().map_or(Ok(1), baseline_launches)?;
        let launcher = request.hosts.launcher.command()?;
        let named =
            [&request.limits, &request.expect, &request.baseline].into_iter().filter_map(Option::as_deref);
        let folder = Folder::claim(&request.output, &Vec::from_iter(named.chain(launcher.host_file())))?;
        let steps = Self {
            request,
            folder,
            limits,
            baseline_launches,
            hosts: 0,
            cut_off: Vec::new(),
            stored: Vec::new(),
        };
        check::check_request(&steps.check_request()?)?;
        links::check_request(&steps.links_request()?)?;
        run::check_request(&steps.survey_request()?)?;
        Ok(steps)
    }

    fn has_link_limits(&self) -> bool {
        self.limits.as_ref().is_some_and(Limits::has_links)
    }

    fn check_request(&self) -> Result<CheckRequest> {
        self.request.check(&self.folder.file("check.json"), &self.cut_off)
    }

    fn links_request(&self) -> Result<LinksRequest> {
        self.request.links(&self.folder.file("links.json"), &self.cut_off, self.has_link_limits())
    }

    fn survey_request(&self) -> Result<RunRequest> {
        let limited = self.limits.as_ref().map(Limits::names).unwrap_or_default();
        self.request.survey(
            &self.folder.file("results.json"),
            &self.cut_off,
            &limited,
            self.baseline_launches,
        )
    }

    pub fn launches(&self) -> Result<usize> {
        Ok(self.survey_request()?.launches())
    }

    /// An earlier run's files stay until the launcher is known to work.
    pub fn hosts(&mut self) -> Result<Ending> {
        let survey = hosts::supervise(&self.request.hosts, false)?;
        self.folder.clear()?;
        self.folder.write("hosts.json", &write::json(&survey)?)?;
        self.folder.write("hosts.txt", &survey.text())?;
        (self.hosts, self.cut_off) = (survey.host_count(), survey.cut_off.clone());
        let odd = survey.differences.iter().map(|difference| format!("odd host {difference}"));
        let findings = Vec::from_iter(survey.cut_off().into_iter().chain(odd));
        Ok(match findings.is_empty() {
            true => Ending::Passed(format!(
                "{} on {}",
                counted(survey.rank_count(), "rank"),
                counted(self.hosts, "host")
            )),
            false => Ending::Finding(findings.join("\n")),
        })
    }

    pub fn features(&mut self) -> Result<Ending> {
        self.folder.write("features.json", &built::report().render(Format::Json, false))?;
        self.folder.write("features.txt", &built::report().render(Format::Text, false))?;
        self.stored.push(self.folder.file("features.json"));
        Ok(Ending::Passed(built::library_name()))
    }

    pub fn check(&mut self) -> Result<Ending> {
        let request = self.check_request()?;
        self.command("check", || check::check(request))
    }

    pub fn links(&mut self) -> Result<Ending> {
        match self.hosts {
            ..2 if self.has_link_limits() => {
                Err(Error::usage("the limits on links match no link, since there is only one host"))
            }
            ..2 => Ok(Ending::Skipped("there is only one host".into())),
            _ => {
                let request = self.links_request()?;
                self.command("links", || links::links(&request))
            }
        }
    }

    pub fn survey(&mut self) -> Result<Ending> {
        let request = self.survey_request()?;
        self.command("results", || run::run(request))
    }

    pub fn baseline(&mut self, baseline: &Path) -> Result<Ending> {
        let results = self.folder.file("results.json");
        // Alone on the page, the baseline would pass for this machine's timings.
        if let Some(at) = self.stored.iter().position(|file| *file == results) {
            self.stored.insert(at, baseline.into());
        }
        let comparison = Compare::new(baseline.into(), results).comparison()?;
        self.folder.write("compare.txt", &comparison.text)?;
        comparison.warnings.iter().for_each(warn);
        let caveat = if comparison.warnings.is_empty() { "" } else { ", but see the warnings" };
        comparison
            .failure
            .map_or(Ok(Ending::Passed(format!("no regression was shown{caveat}"))), |error| Err(error.into()))
    }

    /// Runs a command that writes `NAME.json`, and puts its text and its JUnit beside that.
    fn command(&mut self, name: &str, command: impl FnOnce() -> JobResult<()>) -> Result<Ending> {
        let (outcome, text) = output::capture(command);
        let (outcome, json) =
            (outcome.map_err(|failure| failure.error().clone()), self.folder.file(&format!("{name}.json")));
        let mut summary = String::new();
        let mut store = || {
            let junit;
            (junit, summary) = self.digest(mpimark_results::read(&json)?);
            self.stored.push(json.clone());
            self.folder.write(&format!("{name}.xml"), &junit)?;
            self.folder.write(&format!("{name}.txt"), &text)
        };
        let stored = if json.exists() { store() } else { Ok(()) };
        worst([outcome, stored]).map(|()| Ending::Passed(summary))
    }

    /// A step's JUnit, and what it has covered.
    fn digest(&mut self, stored: Stored) -> (String, String) {
        match stored {
            Stored::Checks(results) => {
                let count = |verdict| results.checks.iter().filter(|check| check.verdict == verdict).count();
                let [work, absent] = [Verdict::Works, Verdict::Absent].map(count);
                let known = results.checks.len() - work - absent;
                (
                    write::checks::junit(&results),
                    format!("{work} work, {absent} absent, {known} fail as expected"),
                )
            }
            Stored::Links(results) => {
                self.cut_off.clone_from(&results.cut_off);
                (
                    write::links::junit(&results),
                    format!("no suspect among {}", counted(results.matrix.links().count(), "link")),
                )
            }
            Stored::Measured(measured) => {
                let count =
                    |status| measured.results.results.iter().filter(|row| row.status == status).count();
                let summary = format!(
                    "{} measured, {} skipped",
                    counted(count(Status::Ok), "row"),
                    count(Status::Skipped)
                );
                (write::junit(&measured.results), summary)
            }
            Stored::Features(_) | Stored::CheckSides(_) => Default::default(),
        }
    }
}
