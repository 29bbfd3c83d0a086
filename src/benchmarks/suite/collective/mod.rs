//! Each collective operation in its three forms.

mod calling;
mod layout;

pub(super) use calling::Calling;
use calling::METRIC;

use super::overlap;
use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Traffic};
use crate::benchmarks::cases::Case;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::settings::{Setting, Settings};
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, Result};
use crate::measure::Protocol;
use crate::mpi::collective::{CallOptions, Collective, Flow, Form, OPERATIONS, Operation, Root};
use crate::mpi::{Comm, Element, Op, usable};

pub fn benchmarks() -> Vec<Benchmark> {
    CollectiveCall::all().map(CollectiveCall::describe).collect()
}

#[derive(Clone, Copy)]
pub struct CollectiveCall {
    pub operation: &'static Operation,
    pub form: Form,
}

impl CollectiveCall {
    pub fn all() -> impl Iterator<Item = Self> {
        Form::ALL
            .into_iter()
            .flat_map(|form| OPERATIONS.iter().map(move |operation| Self { operation, form }))
    }

    /// That of its benchmark.
    pub fn name(self) -> String {
        let name = self.operation.name;
        match self.form {
            Form::Blocking => name.into(),
            Form::Nonblocking => format!("i{name}"),
            Form::Persistent => format!("{name}_persistent"),
        }
    }

    pub(super) fn describe(self) -> Benchmark {
        let (flow, is_nonblocking) = (self.operation.flow, self.form == Form::Nonblocking);
        let timing_rule = match flow {
            _ if is_nonblocking => "post, compute for as long as the bare call takes, wait",
            Flow::Nothing => "barriers back to back",
            _ => "one operation between untimed barriers, averaged over the ranks",
        };
        let family = ["blocking", "nonblocking", "persistent"][self.form as usize];
        let settings = [
            (Setting::Collective, true),
            (Setting::Op, flow.reduces()),
            (Setting::Derived, !flow.reduces() && flow != Flow::Nothing),
            (Setting::InPlace, flow.works_in_place()),
            (Setting::Root, flow.has_root()),
            (Setting::Topology, flow.among_neighbors()),
            (Setting::Groups, !flow.among_neighbors()),
            (Setting::TestCalls, is_nonblocking),
        ];
        let datatype = if flow.reduces() { Element::INT } else { Element::CHAR };
        Benchmark {
            folder: "collective",
            families: [family].into_iter().chain(flow.among_neighbors().then_some("neighbor")).collect(),
            ranks: Ranks::All,
            messages: if flow == Flow::Nothing { Messages::None } else { Messages::UpTo(1 << 20) },
            computes: flow.reduces(),
            repetition: Counts::by_size((1000, 100), (100, 10)),
            // Alone, and then beside computation.
            passes: if is_nonblocking { 2 } else { 1 },
            settings: settings.into_iter().filter_map(|(setting, takes)| takes.then_some(setting)).collect(),
            defaults: Defaults { datatype, ..Defaults::USUAL },
            ..Benchmark::new(&self.name(), timing_rule, self)
        }
    }
}

pub(super) fn objection_to_reduction(case: Case) -> Option<String> {
    let op = case.op.filter(|op| [Op::Replace, Op::NoOp].contains(op))?;
    Some(format!("{} is for one-sided calls, not for reductions", op.name()))
}

impl Traffic for CollectiveCall {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (Context { comm, settings, .. }, flow) = (trial.context, self.operation.flow);
        let options =
            CallOptions { form: self.form, op: trial.op, root: settings.root, in_place: settings.in_place };
        let number = comm.rank() * settings.groups / comm.size();
        let group = (settings.groups > 1).then(|| comm.split_in_order(number, 0)).transpose()?;
        let collective =
            Collective::new(self.operation, options, group.as_ref().unwrap_or(comm), trial.payload)?;
        let mut calling = Calling::new(collective);
        calling.group = number as u64;

        if !matches!(flow, Flow::Broadcast | Flow::Nothing) {
            comm.barrier()?;
        }
        let protocol = Protocol { timer: true, barrier_after: flow != Flow::Nothing, ..Protocol::default() };
        let mut measurement = trial.measure(&mut calling, protocol, METRIC)?;
        if self.form == Form::Nonblocking {
            // As in OMB, even a barrier is followed by one in this pass.
            let protocol = Protocol { barrier_after: true, ..protocol };
            measurement = overlap::measure(trial, &mut calling, protocol, measurement)?;
        }
        if flow == Flow::Nothing && settings.validation.is_some() {
            calling.validate_barrier(&mut measurement.findings)?;
        }
        calling.free()?;
        group.map_or(Ok(()), Comm::free)?;
        Ok(measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec![self.operation.symbol(self.form)]
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        if self.form == Form::Persistent && settings.root == Root::Rotating {
            return Err(Error::usage("the root of a persistent collective cannot rotate; use -k fixed:RANK"));
        }
        usable::require((settings.test_calls > 0).then_some("MPI_Test"))
    }

    fn objection(&self, case: Case) -> Option<String> {
        objection_to_reduction(case)
    }

    fn payloads_held(&self, Context { comm, settings, .. }: &Context, _window: usize) -> usize {
        let place = comm.rank() % (comm.size() / settings.groups);
        let mut peers =
            self.operation.peers(comm, [Root::Fixed(place), Root::Rotating].contains(&settings.root));
        (peers.sources, peers.destinations) =
            (peers.sources / settings.groups, peers.destinations / settings.groups);
        let (sent, received) = self.operation.flow.payloads(peers);
        sent + received
    }

    fn payloads_per_buffer(&self, ranks: usize) -> usize {
        if self.operation.flow.per_peer() { ranks } else { 1 }
    }

    fn displacement_step(&self, items: usize, bytes: usize) -> usize {
        self.operation.spacing.step(items, bytes)
    }
}
