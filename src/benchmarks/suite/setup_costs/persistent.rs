//! What a persistent collective costs to set up, and after how many starts that has paid off.

use crate::benchmarks::benchmark::{Benchmark, Counts, Traffic};
use crate::benchmarks::cases::Case;
use crate::benchmarks::settings::{Setting, Settings};
use crate::benchmarks::suite::collective::{Calling, CollectiveCall};
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::Buffer;
use crate::mpi::collective::{CallOptions, Collective, Form};
use crate::validate::{Findings, Round};

const OPERATIONS: [&str; 3] = ["allreduce", "alltoall", "bcast"];

pub fn benchmarks() -> impl Iterator<Item = Benchmark> {
    let calls = CollectiveCall::all()
        .filter(|it| it.form == Form::Persistent && OPERATIONS.contains(&it.operation.name));
    calls.map(|call| {
        let plain = call.describe();
        let settings =
            plain.settings.iter().copied().filter(|it| [Setting::Collective, Setting::Op].contains(it));
        Benchmark {
            name: format!("{}_setup", call.operation.name),
            families: Vec::new(),
            timing_rule: "freeing a persistent request, making it anew, and its first start",
            repetition: Counts::BANDWIDTH,
            passes: 3,
            settings: settings.collect(),
            traffic: Box::new(SetUp(call)),
            ..plain
        }
    })
}

struct SetUp(CollectiveCall);

/// The starts after which a persistent request has taken no longer than as many blocking calls.
fn starts_to_pay_off(first: f64, later: f64, blocking: f64) -> Option<f64> {
    match first - blocking {
        ..=0.0 => Some(1.0),
        debt => (later < blocking).then(|| 1.0 + (debt / (blocking - later) - 1e-6).ceil()),
    }
}

impl Traffic for SetUp {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let Self(call) = *self;
        let (blocking, later) =
            (CollectiveCall { form: Form::Blocking, ..call }.measure(trial)?, call.measure(trial)?);
        let options = CallOptions { op: trial.op, ..CallOptions::plain(Form::Persistent) };
        let mut renewing = Renewing(Calling::new(Collective::new(
            call.operation,
            options,
            trial.context.comm,
            trial.payload,
        )?));
        let protocol = Protocol { barrier_after: true, ..Protocol::BACK_TO_BACK };
        let mut first = trial.measure(&mut renewing, protocol, later.metric)?;

        match starts_to_pay_off(first.seconds(), later.seconds(), blocking.seconds()) {
            Some(starts) => first.beside.push(("starts_to_pay_off", starts)),
            None => first.note = Some("it never pays off"),
        }
        first.set_beside("later_start", later);
        first.set_beside("blocking_call", blocking);
        renewing.0.free().map(|()| first)
    }

    fn carriers(&self) -> Vec<&'static str> {
        [Form::Blocking, Form::Persistent].map(|form| self.0.operation.symbol(form)).into()
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        self.0.check(settings)
    }

    fn objection(&self, case: Case) -> Option<String> {
        self.0.objection(case)
    }

    fn payloads_held(&self, context: &Context, window: usize) -> usize {
        self.0.payloads_held(context, window)
    }

    fn payloads_per_buffer(&self, ranks: usize) -> usize {
        self.0.payloads_per_buffer(ranks)
    }
}

struct Renewing<'a>(Calling<'a>);

impl Workload for Renewing<'_> {
    fn run(&mut self) -> Result<()> {
        self.0.collective.renew()?;
        self.0.run()
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.0.fill(round)
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.0.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.0.buffers()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_set_up_is_paid_off_by_what_each_later_start_saves() {
        let starts = [(2.0, 9.0), (10.0, 3.0), (11.0, 3.0), (10.0, 4.0)]
            .map(|(first, later)| starts_to_pay_off(first, later, 4.0));
        assert_eq!(starts, [Some(1.0), Some(7.0), Some(8.0), None]);
    }
}
