//! One-sided benchmarks. Rank 0 is the origin; where the target takes part, it may answer in kind.

mod accesses;
mod call;
mod epochs;
mod validator;

pub use call::Call;
use call::{Load, OneSided};
pub use epochs::WINDOW_GRANULE;
use mpimark_results::Unit;

use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Sweep, Traffic};
use crate::benchmarks::cases::Case;
use crate::benchmarks::settings::{Method, Setting, Settings};
use crate::benchmarks::synchronization::Synchronization;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, JobError, JobResult, Result, survive};
use crate::mpi::{Class, Op, Window, WindowKind, usable};

/// The benchmark that times each call by itself.
pub const LATENCIES: [(&str, Call); 6] = [
    ("put_latency", Call::Put),
    ("get_latency", Call::Get),
    ("acc_latency", Call::Accumulate),
    ("get_acc_latency", Call::GetAccumulate),
    ("fop_latency", Call::FetchAndOp),
    ("cas_latency", Call::CompareAndSwap),
];

pub fn benchmarks() -> Vec<Benchmark> {
    let bandwidths = [
        ("put_bw", Call::Put, Load::Window),
        ("get_bw", Call::Get, Load::Window),
        ("put_bibw", Call::Put, Load::WindowEachWay),
    ];
    let rows = LATENCIES.map(|(name, call)| (name, call, Load::OneCall)).into_iter().chain(bandwidths);
    rows.map(|(name, call, load)| OneSided { call, load }.describe(name)).collect()
}

pub fn both_way_get(name: &str) -> Benchmark {
    OneSided { call: Call::Get, load: Load::WindowEachWay }.describe(name)
}

impl OneSided {
    fn describe(self, name: &str) -> Benchmark {
        let plain = match self.load {
            Load::OneCall => Benchmark::new(name, "one call and its synchronization", self),
            Load::Window | Load::WindowEachWay => Benchmark {
                unit: Unit::MegabytesPerSecond,
                repetition: Counts::BANDWIDTH,
                settings: vec![Setting::Window],
                ..Benchmark::new(name, "a window of calls and their synchronization", self)
            },
        };
        let benchmark = Benchmark {
            folder: "one-sided",
            messages: if self.call.has_count() { plain.messages } else { Messages::OneElement },
            computes: self.call.is_atomic(),
            defaults: self.defaults(),
            ..plain
        };
        benchmark.taking([Setting::OneSided]).taking(self.call.takes_op().then_some(Setting::Op))
    }

    fn defaults(self) -> Defaults {
        let usual = Defaults { extra_rounds: 0, ..Defaults::USUAL };
        match (self.call, self.load) {
            (Call::GetAccumulate, _) => {
                Defaults { window_kind: WindowKind::Create, synchronization: Synchronization::Lock, ..usual }
            }
            (_, Load::WindowEachWay) => Defaults { synchronization: Synchronization::Pscw, ..usual },
            _ => usual,
        }
    }
}

/// Collective.
fn new_window<'a>(context: &Context<'a>, trial: &Trial) -> Result<Window<'a>> {
    Window::placed(
        context.comm,
        context.choices.window_kind,
        epochs::window_len(trial),
        1 - context.comm.rank(),
        trial.payload.place(),
    )
}

impl Traffic for OneSided {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let window = new_window(&trial.context, trial)?;
        let measurement = epochs::measure(trial, *self, &window)?;
        window.free().map(|()| measurement)
    }

    /// OMB makes a new window for every size. A validated sweep over types and operations needs thousands of
    /// equal ones, and some libraries take 60 ms for each, so there a window serves until its size changes.
    fn around(&self, context: &Context, sweep: &mut Sweep) -> JobResult<()> {
        if context.settings.method == Method::Omb || context.settings.validation.is_none() {
            return sweep(&mut |trial| self.measure(trial));
        }
        let mut kept: Option<Window> = None;
        let outcome = survive(sweep(&mut |trial| {
            kept.take_if(|window| window.memory().len() != epochs::window_len(trial))
                .map_or(Ok(()), Window::free)?;
            let window = kept.take().map_or_else(|| new_window(context, trial), Ok)?;
            epochs::measure(trial, *self, kept.insert(window))
        }))?;
        kept.map_or(Ok(()), Window::free)?;
        outcome.map_err(JobError::Shared)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec![self.call.symbol()]
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        let choices = self.defaults().overridden_by(settings);
        usable::require(choices.window_kind.symbols().iter().chain(choices.synchronization.symbols()))?;
        if self.load == Load::WindowEachWay && !choices.synchronization.is_active() {
            return Err(Error::usage("both ranks must take part in each epoch: use -s pscw or -s fence"));
        }
        if settings.uses_gpu_memory() && choices.window_kind == WindowKind::Allocate {
            return Err(Error::usage(
                "MPI_Win_allocate gives host memory; use -w create or -w dynamic with -d",
            ));
        }
        Ok(())
    }

    fn objection(&self, Case { element, op }: Case) -> Option<String> {
        match self.call {
            Call::Accumulate if op == Some(Op::NoOp) => {
                Some("MPI_NO_OP is only for calls that fetch: try get_acc_latency or fop_latency".into())
            }
            Call::CompareAndSwap if matches!(element.class, Class::Real | Class::Complex) => Some(format!(
                "MPI_Compare_and_swap takes integer and logical types only, not {}",
                element.name
            )),
            _ => None,
        }
    }

    fn payloads_held(&self, _: &Context, window: usize) -> usize {
        window * (1 + self.call.buffers())
    }
}
