//! Checks that are validated benchmarks: a few starts at a few sizes, with new data each time.

use super::{Check, symbol_in_use};
use crate::benchmarks::one_sided::{Synchronization, Tempo};
use crate::benchmarks::pt2pt::{self, Company, Exchange};
use crate::benchmarks::{
    self, Benchmark, Choice, Event, Family, Listener, Plan, Settings, Sizes, Validation,
};

use crate::error::{Error, Kind, Result};
use crate::launch::channel::{self, Message};
use crate::mpi::collective::{Flow, Form};
use crate::mpi::{Element, Op, WindowKind};

/// One element, an eager message and one that takes a handshake, four starts of each.
pub fn brief() -> Settings {
    Settings {
        sizes: Sizes { min: Some(4), max: Some(65_536), factor: 128 },
        iterations: Some(4),
        warmup: Some(0),
        validation: Some(Validation::default()),
        extra_rounds: Some(0),
        types: Choice::of([Element::INT]),
        window: 4,
        ..Settings::default()
    }
}

fn at_size(size: usize) -> Settings {
    Settings { sizes: Sizes { min: Some(size), max: Some(size), factor: 2 }, ..brief() }
}

/// Every type that allows the operation. A call on one element needs many rounds to meet telling values.
fn over_all_types(op: Op, family: Family) -> Settings {
    let types = Choice { items: Element::ALL.to_vec(), by_name: false };
    let iterations = Some(if family.is_sized() { 2 } else { 12 });
    Settings { types, ops: Choice::of([op]), iterations, ..at_size(256) }
}

/// Tells the supervisor that a sweep is getting on, and notes which types fail.
#[derive(Default)]
struct Heartbeat {
    failed_types: Vec<String>,
}

impl Listener for Heartbeat {
    fn hear(&mut self, _: &Plan, event: Event) -> Result<()> {
        let Event::Row(row) = event else { return Ok(()) };
        self.failed_types.extend(row.datatype.clone().filter(|_| row.validated == Some(false)));
        channel::send(&Message::Progress)
    }
}

pub fn check(name: String, symbols: &[&str], benchmark: &'static Benchmark, settings: Settings) -> Check {
    let check = Check::new(name, symbols, move |job| {
        let plan = job.world().agree(Plan::new(benchmark, settings.clone()))?;
        let mut heartbeat = Heartbeat::default();
        benchmarks::run(job, &plan, &mut heartbeat).map_err(|error| match &heartbeat.failed_types[..] {
            [_, also @ ..] if error.kind == Kind::Finding && !also.is_empty() => {
                let first = error.message.lines().next().unwrap_or_default();
                Error { message: format!("{first}; also {}", also.join(", ")), ..error.clone() }
            }
            _ => error,
        })
    });
    if benchmark.family.company().is_some() { check.between_two() } else { check }
}

fn bare(name: &str) -> String {
    name.trim_start_matches("MPI_").to_lowercase()
}

pub fn all() -> Vec<Check> {
    let checks_of = |benchmark: &'static Benchmark| match benchmark.family {
        Family::Collective(..) => collective(benchmark),
        Family::OneSided(kind) if kind.tempo == Tempo::Latency => one_sided(benchmark),
        Family::PingPong(Exchange::Partitioned, _) => Vec::new(),
        Family::PingPong(..) | Family::Stream(_) if benchmark.family.company() == Some(Company::Two) => {
            two_sided(benchmark)
        }
        _ => Vec::new(),
    };
    benchmarks::all().iter().flat_map(checks_of).collect()
}

fn large_count(benchmark: &'static Benchmark, symbols: &[&str]) -> Check {
    let symbols: Vec<String> = symbols.iter().map(|symbol| format!("{symbol}_c")).collect();
    let symbols: Vec<&str> = symbols.iter().map(String::as_str).collect();
    check(
        format!("large-count/{}", benchmark.name),
        &symbols,
        benchmark,
        Settings { large_count: true, ..brief() },
    )
}

fn two_sided(benchmark: &'static Benchmark) -> Vec<Check> {
    let symbols = pt2pt::counted_symbols(benchmark.family);
    let name = match benchmark.family {
        Family::PingPong(Exchange::Simultaneous, _) => "isendrecv/data".into(),
        _ => format!("pt2pt/{}", benchmark.name),
    };
    vec![check(name, symbols, benchmark, brief()), large_count(benchmark, symbols)]
}

fn collective(benchmark: &'static Benchmark) -> Vec<Check> {
    let Family::Collective(operation, form) = benchmark.family else { return Vec::new() };
    let standard = operation.symbol(form, false);
    let in_use = symbol_in_use(standard);
    let symbol = [in_use.as_str()];
    let name = match form {
        Form::Persistent => format!("persistent/{}", operation.name),
        _ => format!("collective/{}", benchmark.name),
    };
    let mut checks = vec![check(name, &symbol, benchmark, brief())];
    if operation.flow != Flow::Nothing {
        checks.push(check(format!("zero-length/{}", benchmark.name), &symbol, benchmark, at_size(0)));
        checks.push(large_count(benchmark, &[standard]));
    }
    if (operation.flow, form) == (Flow::Allreduce, Form::Blocking) {
        let sweep = |&op: &Op| {
            check(
                format!("reduction/{}", bare(op.name())),
                &symbol,
                benchmark,
                over_all_types(op, benchmark.family),
            )
        };
        checks.extend(Op::ALL.iter().filter(|op| ![Op::Replace, Op::NoOp].contains(op)).map(sweep));
    }
    checks
}

fn one_sided(benchmark: &'static Benchmark) -> Vec<Check> {
    let Some(call) = benchmark.family.one_sided().map(|kind| kind.call) else { return Vec::new() };
    let mut checks = Vec::from_iter(call.has_count().then(|| large_count(benchmark, &[call.symbol()])));
    let is_atomic = call.takes_op() || call.compares();
    for &(kind_name, kind) in WindowKind::NAMED {
        let within =
            |settings, mode| Settings { window_kind: Some(kind), synchronization: Some(mode), ..settings };
        let stem = format!("{}/{kind_name}", bare(call.symbol()));
        if !is_atomic {
            for &(mode_name, mode) in Synchronization::NAMED {
                let symbols = [&[call.symbol()], mode.symbols()].concat();
                checks.push(check(
                    format!("one-sided/{stem}/{mode_name}"),
                    &symbols,
                    benchmark,
                    within(brief(), mode),
                ));
            }
            continue;
        }
        for &op in if call.compares() { &[Op::Replace] } else { Op::ALL } {
            let settings = within(over_all_types(op, benchmark.family), Synchronization::Fence);
            let suffix = if call.compares() { String::new() } else { format!("/{}", bare(op.name())) };
            if op != Op::NoOp || call.fetches() {
                checks.push(check(format!("atomics/{stem}{suffix}"), &[call.symbol()], benchmark, settings));
            }
        }
    }
    checks
}
