//! Runs a plan over its types, operations and sizes, and gives a listener each row as it is measured.

use std::collections::BTreeMap;

use mpimark_results::{Row, SlowestPair, Status, stats};

use super::benchmark::Measure;
use super::cases::Case;
use super::listener::{Event, Listener, Preamble};
use super::metric::Metric;
use super::plan::Plan;
use super::ranks::Ranks;
use super::settings::Method;
use super::setup::Setup;
use super::trial::{Context, Measurement, Trial};
use super::validation::CaseValidation;
use crate::error::{Error, JobError, JobResult, survive, warn};
use crate::job::Job;
use crate::measure::Timing;
use crate::mpi::Op;

/// Collective. Wrong data gives an error after the rows that show it.
pub fn run(job: &Job, plan: &Plan, listener: &mut dyn Listener) -> JobResult<()> {
    let setup = Setup::new(job, plan)?;
    let context = setup.context();
    let outcome = survive(plan.benchmark.traffic.around(&context, &mut |measure| {
        Sweeper { plan, setup: &setup, context, listener, measure }.cases()
    }))?;
    setup.free()?;
    outcome.map_err(JobError::Shared)
}

/// The same on as many of the job's ranks as the benchmark can use. Collective.
pub fn run_on_part(job: &Job, plan: &Plan, listener: &mut dyn Listener) -> JobResult<()> {
    job.in_part(plan.benchmark.part(&plan.settings), |part| run(part, plan, listener))
}

struct Sweeper<'a> {
    plan: &'a Plan,
    setup: &'a Setup<'a>,
    context: Context<'a>,
    listener: &'a mut dyn Listener,
    measure: &'a mut Measure<'a>,
}

impl Sweeper<'_> {
    /// If rank 0 cannot write, all ranks stop.
    fn emit(&mut self, event: Event) -> JobResult<()> {
        self.context.job.world().on_first(|| self.listener.on_event(self.plan, event))
    }

    fn warn(&self, message: impl std::fmt::Display) {
        if self.context.job.is_leader() {
            warn(format_args!("{}: {message}", self.plan.benchmark.name));
        }
    }

    fn cases(&mut self) -> JobResult<()> {
        let (plan, Context { job, comm, link_count, .. }) = (self.plan, self.context);
        plan.cases.refusals.iter().for_each(|refusal| self.warn(format_args!("left out: {refusal}")));
        let topology = self.setup.graph.as_ref().map(|graph| (&graph.sides[..], graph.seconds));
        self.emit(Event::Begin(Preamble { ranks: comm.size(), pairs: link_count, topology }))?;

        let mut validated = Vec::new();
        let emitted =
            survive(self.sections(&mut validated).and_then(|()| self.emit(Event::End(&validated))))?;

        // Wrong data counts even if the reader of stdout has gone since.
        let failures: Vec<String> = validated.iter().filter_map(CaseValidation::failure).collect();
        let separator = format!("\nmpimark: {}: ", plan.benchmark.name);
        job.world().agree(if failures.is_empty() {
            emitted
        } else {
            Err(Error::finding(failures.join(&separator)))
        })
    }

    fn sections(&mut self, validated: &mut Vec<CaseValidation>) -> JobResult<()> {
        let plan = self.plan;
        // A sweep goes on to complete its table. OMB has no such thing, and stops at the first failure.
        let goes_on = plan.settings.method == Method::Own || plan.cases.ops.len() > 1;
        for &case in &plan.cases.allowed {
            self.emit(Event::Section(case))?;
            validated.extend(self.sizes(case)?);
            self.emit(Event::SectionEnd)?;
            if !goes_on && !validated.iter().all(CaseValidation::passed) {
                break;
            }
        }
        Ok(())
    }

    /// Gives the validation of the last size, if there was one.
    fn sizes(&mut self, case: Case) -> JobResult<Option<CaseValidation>> {
        let mut last = None;
        for size in self.plan.sizes(case) {
            for window in self.plan.windows() {
                if let Some(reason) = self.setup.reason_to_drop(size) {
                    self.warn(format_args!("size {size} is skipped: {reason}"));
                    self.emit(Event::Row(&self.plan.row(case, size, window).ended(Status::Skipped, reason)))?;
                    continue;
                }
                let measured = self.trial(case, size, window);
                let (row, validation) = measured.map_err(|error| error.about(format_args!("size {size}")))?;
                let emitted = survive(self.emit(Event::Row(&row)))?;
                last = validation;
                if row.status == Status::Failed {
                    return Ok(last);
                }
                emitted.map_err(JobError::Shared)?;
            }
        }
        Ok(last)
    }

    fn trial(&mut self, case: Case, size: usize, window: usize) -> JobResult<(Row, Option<CaseValidation>)> {
        let (plan, context, payload) = (self.plan, self.context, self.setup.payload(case, size)?);
        let schedule = plan.schedule(size, Some(context.job.clock_cost));
        let trial = Trial { context, payload: &payload, op: case.op.unwrap_or(Op::Sum), window, schedule };
        let Measurement { timing, metric, findings, overlap, congestion, beside, note, counts } =
            (self.measure)(&trial)?;

        let transmitted = payload.transmitted_bytes();
        payload.free()?;
        let mut row = plan.row(case, size, window);
        if context.job.is_leader() {
            row = metric.fill(row, &timing, &plan.settings);
        }
        row.transmitted = (self.setup.is_shaped() || transmitted != size).then_some(transmitted as u64);
        (row.overlap, row.congestion) = (overlap, congestion);
        row.beside = beside.into_iter().map(|(name, value)| (name.into(), value)).collect();
        row.note = note.map(Into::into);
        row.counters = self.counters(size, &counts, timing.iterations)?;
        row.slowest_pair = self.slowest_pair(&timing, metric);
        // Elsewhere only some of the ranks read the clock.
        row.ranks = row.ranks.filter(|_| matches!(plan.benchmark.ranks, Ranks::Any | Ranks::All));

        let Some(request) = &plan.settings.validation else { return Ok((row, None)) };
        let validation = CaseValidation::agree(context.comm, case, size, &findings)?;
        if let Some(Err(error)) = request.log.as_ref().map(|folder| validation.log(&findings, folder)) {
            warn(format_args!("cannot write the validation log: {error}"));
        }
        row.validated = Some(validation.passed());
        if let Some(failure) = validation.failure() {
            row = row.ended(Status::Failed, failure);
        }
        Ok((row, Some(validation)))
    }

    /// Each count for one iteration, averaged over the ranks that have counted. Collective.
    fn counters(&mut self, size: usize, own: &Vec<f64>, iterations: u64) -> JobResult<BTreeMap<String, f64>> {
        if self.context.counters.is_none() {
            return Ok(BTreeMap::new());
        }
        let by_rank = self.context.comm.gather(own)?;
        self.emit(Event::Counts(size, &by_rank))?;
        let mean = |(index, name): (usize, &String)| {
            let totals = Vec::from_iter(by_rank.iter().filter_map(|totals| totals.get(index).copied()));
            Some((name.clone(), stats::mean(&totals)? / iterations as f64))
        };
        Ok(self.plan.settings.counted.names().enumerate().filter_map(mean).collect())
    }

    /// The hub of a fan answers no sender before it has heard from all, so their times cannot tell them apart.
    fn slowest_pair(&self, timing: &Timing, metric: Metric) -> Option<SlowestPair> {
        let (job, links) = (self.context.job, &self.setup.all_links);
        let (sender, seconds) = timing.straggler()?;
        let are_timed_apart = match self.plan.benchmark.ranks {
            Ranks::Pairs => true,
            Ranks::FanIn => links.len() == 1,
            _ => false,
        };
        let link = links.iter().find(|link| are_timed_apart && link.sender == sender)?;
        let ranks = [link.sender, link.receiver];
        let share = if matches!(metric, Metric::Bandwidth { .. }) { links.len() } else { 1 };
        let hosts = ranks.map(|rank| job.ranks[rank].host.clone());
        Some(SlowestPair { ranks, hosts, mean: metric.value(seconds) / share as f64 })
    }
}
