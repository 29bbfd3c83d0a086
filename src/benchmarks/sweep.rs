//! Runs a plan over its types, operations and sizes, and tells a listener of each row as it is measured.

use super::cases::Case;
use super::family::Family;
use super::metric::Metric;
use super::one_sided::Windows;
use super::plan::Plan;
use super::pt2pt::Company;
use super::settings::Method;
use super::setup::Setup;
use super::trial::{Outcome, Trial};
use super::verdict::CaseVerdict;
use crate::error::{Error, Result, warn};
use crate::job::Job;
use crate::measure::Timing;
use crate::mpi::Op;
use crate::mpi::process::Sleepers;
use crate::results::{Row, SlowestPair, Status};

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Begin(Preamble<'a>),
    Section(Case),
    Row(&'a Row),
    SectionEnd,
    /// One verdict for each validated pair of type and operation.
    End(&'a [CaseVerdict]),
}

/// What is known of a run only once its ranks have met.
#[derive(Clone, Copy, Default)]
pub struct Preamble<'a> {
    pub ranks: usize,
    pub pairs: usize,
    /// The sides of a neighbourhood's grid, if it is one, and the seconds that its communicator took.
    pub topology: Option<(&'a [usize], f64)>,
}

/// Hears the events on rank 0.
pub trait Listener {
    fn hear(&mut self, plan: &Plan, event: Event) -> Result<()>;
}

struct Sweep<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    listener: &'a mut dyn Listener,
    windows: Windows<'a>,
}

/// Collective. Wrong data gives an error after the rows that show it.
pub fn run(job: &Job, plan: &Plan, listener: &mut dyn Listener) -> Result<()> {
    let mut sweep = Sweep { job, plan, listener, windows: Windows::new(job.world(), plan) };
    if plan.family().is_startup() {
        return sweep.startup();
    }
    let setup = Setup::new(job, plan)?;
    let children =
        if matches!(plan.family(), Family::Forked) { plan.helpers()[job.world().rank()] } else { 0 };
    let outcome = job.world().agree(Sleepers::fork(children)).and_then(|_sleepers| sweep.cases(&setup));
    match outcome {
        Err(error) if !error.shared => Err(error),
        _ => sweep.windows.free().and_then(|()| setup.free()).and(outcome),
    }
}

impl Sweep<'_> {
    /// If rank 0 cannot write, all ranks stop.
    fn tell(&mut self, event: Event) -> Result<()> {
        let heard = if self.job.is_speaker() { self.listener.hear(self.plan, event) } else { Ok(()) };
        self.job.world().agree(heard)
    }

    fn warn(&self, message: impl std::fmt::Display) {
        if self.job.is_speaker() {
            warn(format_args!("{}: {message}", self.plan.benchmark.name));
        }
    }

    fn blank_row(&self, size: usize) -> Row {
        Row { size: Some(size as u64), ..Row::of(self.plan.benchmark) }
    }

    fn startup(&mut self) -> Result<()> {
        let world = self.job.world();
        self.tell(Event::Begin(Preamble { ranks: world.size(), ..Preamble::default() }))?;
        if matches!(self.plan.family(), Family::Init) {
            let rank_means = world.all_gather(&Some(self.job.runtime.startup_time().as_secs_f64()))?;
            let mut timing =
                Timing { samples: Vec::new(), rank_means, iterations: 1, batch: 1, settled: None };
            timing.samples.push(timing.mean());
            let row = Metric::Latency { operations: 1 }.fill(self.blank_row(0), &timing, &self.plan.settings);
            self.tell(Event::Row(&row))?;
        }
        self.tell(Event::End(&[]))
    }

    fn cases(&mut self, setup: &Setup) -> Result<()> {
        let plan = self.plan;
        plan.cases.refusals.iter().for_each(|refusal| self.warn(format_args!("left out: {refusal}")));
        let topology = setup.graph.as_ref().map(|graph| (&graph.sides[..], graph.seconds));
        self.tell(Event::Begin(Preamble { ranks: setup.comm().size(), pairs: setup.links.len(), topology }))?;

        let mut verdicts = Vec::new();
        let told = match self.sections(setup, &mut verdicts) {
            Err(error) if !error.shared => return Err(error),
            swept => swept.and_then(|()| self.tell(Event::End(&verdicts))),
        };

        // Wrong data counts even if the reader of stdout has gone since.
        let failures: Vec<String> = verdicts.iter().filter_map(CaseVerdict::failure).collect();
        let separator = format!("\nmpimark: {}: ", plan.benchmark.name);
        self.job.world().agree(if failures.is_empty() {
            told
        } else {
            Err(Error::finding(failures.join(&separator)))
        })
    }

    fn sections(&mut self, setup: &Setup, verdicts: &mut Vec<CaseVerdict>) -> Result<()> {
        let plan = self.plan;
        // A sweep goes on to complete its table. OMB has no such thing, and stops at the first failure.
        let goes_on = plan.settings.method == Method::Own || plan.cases.ops.len() > 1;
        for &case in &plan.cases.allowed {
            self.tell(Event::Section(case))?;
            verdicts.extend(self.sizes(setup, case)?);
            self.tell(Event::SectionEnd)?;
            if !goes_on && !verdicts.iter().all(CaseVerdict::passed) {
                break;
            }
        }
        Ok(())
    }

    /// Gives the verdict of the last size, if it was validated.
    fn sizes(&mut self, setup: &Setup, case: Case) -> Result<Option<CaseVerdict>> {
        let (plan, family) = (self.plan, self.plan.family());
        let mut verdict = None;
        for size in plan.sizes(case) {
            for window in plan.windows() {
                let row = Row {
                    datatype: family.moves_data().then(|| case.element.name.into()),
                    op: case.op.map(|op| op.name().into()),
                    memory: plan.memory(),
                    window: family.has_window().then_some(window as u64),
                    ..self.blank_row(size)
                };
                if let Some(reason) = setup.reason_to_drop(size) {
                    self.warn(format_args!("size {size} is skipped: {reason}"));
                    self.tell(Event::Row(&row.ended(Status::Skipped, reason)))?;
                    continue;
                }
                let measured = self.trial(setup, case, size, window, row);
                let (row, found) = measured.map_err(|error| error.about(format_args!("size {size}")))?;
                let told = self.tell(Event::Row(&row));
                verdict = found;
                if row.status == Status::Failed {
                    return Ok(verdict);
                }
                told?;
            }
        }
        Ok(verdict)
    }

    fn trial(
        &mut self,
        setup: &Setup,
        case: Case,
        size: usize,
        window: usize,
        row: Row,
    ) -> Result<(Row, Option<CaseVerdict>)> {
        let (plan, comm, payload) = (self.plan, setup.comm(), setup.payload(case, size)?);
        let trial =
            Trial { setup, plan, comm, payload: &payload, op: case.op.unwrap_or(Op::Sum), size, window };
        let Outcome { timing, metric, findings, overlap } = trial.run(&mut self.windows)?;

        let transmitted = payload.transmitted_bytes();
        payload.free()?;
        let mut row = metric.fill(row, &timing, &plan.settings);
        row.transmitted = (setup.is_shaped() || transmitted != size).then_some(transmitted as u64);
        row.overlap = overlap;
        row.slowest_pair = self.slowest_pair(setup, &timing, metric);
        row.ranks = row.ranks.filter(|_| plan.family().flow().is_some());

        let Some(validation) = &plan.settings.validation else { return Ok((row, None)) };
        let verdict = CaseVerdict::agree(comm, case, size, &findings)?;
        if let Some(Err(error)) = validation.log.as_ref().map(|folder| verdict.log(&findings, folder)) {
            warn(format_args!("cannot write the validation log: {error}"));
        }
        row.validated = Some(verdict.passed());
        if let Some(failure) = verdict.failure() {
            row = row.ended(Status::Failed, failure);
        }
        Ok((row, Some(verdict)))
    }

    fn slowest_pair(&self, setup: &Setup, timing: &Timing, metric: Metric) -> Option<SlowestPair> {
        self.plan.family().company().filter(|company| matches!(company, Company::Pairs | Company::FanIn))?;
        let (sender, seconds) = timing.slowest();
        let link = setup.links.iter().find(|link| link.sender == sender)?;
        let ranks = [link.sender, link.receiver];
        let share = if matches!(metric, Metric::Bandwidth { .. }) { setup.links.len() } else { 1 };
        let hosts = ranks.map(|rank| self.job.ranks[rank].host.clone());
        Some(SlowestPair { ranks, hosts, mean: metric.value(seconds) / share as f64 })
    }
}
