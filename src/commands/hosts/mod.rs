//! `mpimark hosts`: a survey of the ranks, under a launcher that it starts or one that started it.

mod survey;

use std::time::Duration;

use mpimark_results::{Run, write};
pub use survey::Survey;

use super::reachable::Reachable;
use super::worker;
use crate::cli::{HostOptions, HostsFormat, HostsRequest};
use crate::error::{Error, JobResult, Result, worst};
use crate::launch::{Casualty, LaunchFailure, Tracker};
use crate::mpi::Startup;
use crate::{job, output, surroundings};

const PATIENCE: Duration = Duration::from_secs(20);
const TASK: &str = "hosts";
const VERBOSE_TASK: &str = "hosts --verbose";

pub fn hosts(HostsRequest { format, verbose, hosts }: &HostsRequest) -> JobResult<()> {
    if let Some(assignment) = &hosts.launcher.worker {
        return worker::serve(assignment, perform);
    }
    let print = |survey: &Survey| {
        output::print(&if *format == HostsFormat::Json { write::json(survey)? } else { survey.text() })
    };
    let has_hosts = || hosts.launcher.command().is_ok_and(|launcher| launcher.hosts().len() > 1);
    if hosts.names_a_launch() || (!surroundings::is_inside_launcher() && has_hosts()) {
        let survey = supervise(hosts, *verbose)?;
        let verdict = survey.cut_off().map_or(Ok(()), |finding| Err(Error::finding(finding)));
        return Ok(worst([verdict, print(&survey)])?);
    }
    job::with_mpi(Startup::PLAIN, |job| job.world().on_first(|| print(&Survey::of(job, *verbose)?)))
}

pub fn supervise(options: &HostOptions, is_verbose: bool) -> Result<Survey> {
    let launcher = options.launcher.command()?;
    let placement = options.placement.placements(&launcher)?.remove(0);
    let patience = options.launcher.timeout.unwrap_or(PATIENCE);
    let mut answer = Answer::default();
    Reachable { subcommand: TASK, launcher, placement, patience, fewest_hosts: 1 }
        .perform(if is_verbose { VERBOSE_TASK } else { TASK }, &mut answer)?;
    let survey = serde_json::from_str::<Survey>(&answer.json).map_err(Error::bug)?;
    Ok(survey.without(answer.cut_off))
}

/// The survey travels as the task's remark.
fn perform(tasks: &[String]) -> JobResult<()> {
    let survey = |job: &job::Job, task: &String| {
        job.world()
            .on_first(|| serde_json::to_string(&Survey::of(job, task == VERBOSE_TASK)?).map_err(Error::bug))
    };
    worker::perform_all(Startup::PLAIN, String::new(), |_| Ok(()), tasks, survey)
}

#[derive(Default)]
struct Answer {
    json: String,
    cut_off: Vec<String>,
}

impl Tracker<&str> for Answer {
    fn started(&mut self, _: Run) -> Result<()> {
        Ok(())
    }

    fn begun(&mut self, _: &&str) {}

    fn done(&mut self, _: &&str, outcome: Result<String>) -> Result<()> {
        outcome.map(|json| self.json = json)
    }

    fn lost(&mut self, _: &&str, casualty: Casualty) -> Result<()> {
        Err(casualty.into())
    }

    fn launch_failed(&mut self, failure: &LaunchFailure) {
        self.cut_off.extend(failure.unreachable.iter().cloned());
    }
}
