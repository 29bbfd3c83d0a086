//! Checks that are validated benchmarks: a few starts at a few sizes, with new data each time.

use super::check::{Check, Heartbeat, symbol_in_use};
use crate::benchmarks::suite::collective::CollectiveCall;
use crate::benchmarks::suite::one_sided::{self, Call};
use crate::benchmarks::{
    self, Benchmark, Choice, Event, Listener, Plan, Settings, Sizes, Synchronization, Validation,
};
use crate::error::{Error, JobError, Kind, Result};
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
fn over_all_types(op: Op, benchmark: &Benchmark) -> Settings {
    let types = Choice { items: Element::ALL.to_vec(), by_name: false };
    let iterations = Some(if benchmark.is_sized() { 2 } else { 12 });
    Settings { types, ops: Choice::of([op]), iterations, ..at_size(256) }
}

/// Tells the supervisor that a sweep is getting on, and notes which types fail.
struct Monitor {
    heartbeat: Heartbeat,
    failed_types: Vec<String>,
}

impl Listener for Monitor {
    fn on_event(&mut self, _: &Plan, event: Event) -> Result<()> {
        let Event::Row(row) = event else { return Ok(()) };
        self.failed_types.extend(row.key.datatype.clone().filter(|_| row.validated == Some(false)));
        (self.heartbeat)()
    }
}

pub fn check(name: String, symbols: &[&str], benchmark: &'static Benchmark, settings: Settings) -> Check {
    let check = Check::collective(name, symbols, move |job, heartbeat| {
        let plan = job.world().agree(Plan::new(benchmark, settings.clone()))?;
        let mut monitor = Monitor { heartbeat, failed_types: Vec::new() };
        match (benchmarks::run(job, &plan, &mut monitor), &monitor.failed_types[..]) {
            (Err(JobError::Shared(error)), [_, also @ ..])
                if error.kind == Kind::Finding && !also.is_empty() =>
            {
                let first = error.message.lines().next().unwrap_or_default();
                Err(JobError::Shared(Error::finding(format!("{first}; also {}", also.join(", ")))))
            }
            (outcome, _) => outcome.map(|()| String::new()),
        }
    });
    if benchmark.ranks.are_linked() { check.between_two() } else { check }
}

fn bare(name: &str) -> String {
    name.trim_start_matches("MPI_").to_lowercase()
}

/// The checks between two ranks, by the benchmark that each one runs.
const TWO_SIDED: [(&str, &str); 7] = [
    ("latency", "pt2pt/latency"),
    ("latency_persistent", "pt2pt/latency_persistent"),
    ("isendrecv", "isendrecv/data"),
    ("bw", "pt2pt/bw"),
    ("bw_persistent", "pt2pt/bw_persistent"),
    ("bibw", "pt2pt/bibw"),
    ("bibw_persistent", "pt2pt/bibw_persistent"),
];

pub fn all() -> Vec<Check> {
    let find = benchmarks::find;
    let two_sided = TWO_SIDED.map(|(benchmark, name)| Some(two_sided(find(benchmark)?, name)));
    let one_sided = one_sided::LATENCIES.map(|(benchmark, call)| Some(one_sided(find(benchmark)?, call)));
    let collectives = CollectiveCall::all().map(|call| Some(collective(find(&call.name())?, call)));
    two_sided.into_iter().chain(one_sided).chain(collectives).flatten().flatten().collect()
}

fn large_count(benchmark: &'static Benchmark) -> Check {
    let symbols: Vec<String> =
        benchmark.traffic.carriers().iter().map(|symbol| format!("{symbol}_c")).collect();
    let symbols: Vec<&str> = symbols.iter().map(String::as_str).collect();
    check(
        format!("large-count/{}", benchmark.name),
        &symbols,
        benchmark,
        Settings { large_count: true, ..brief() },
    )
}

fn two_sided(benchmark: &'static Benchmark, name: &str) -> Vec<Check> {
    vec![check(name.into(), &benchmark.traffic.carriers(), benchmark, brief()), large_count(benchmark)]
}

fn collective(
    benchmark: &'static Benchmark,
    CollectiveCall { operation, form }: CollectiveCall,
) -> Vec<Check> {
    let in_use = symbol_in_use(operation.symbol(form));
    let symbol = [in_use.as_str()];
    let name = match form {
        Form::Persistent => format!("persistent/{}", operation.name),
        _ => format!("collective/{}", benchmark.name),
    };
    let mut checks = vec![check(name, &symbol, benchmark, brief())];
    if operation.flow != Flow::Nothing {
        checks.push(check(format!("zero-length/{}", benchmark.name), &symbol, benchmark, at_size(0)));
        checks.push(large_count(benchmark));
    }
    if (operation.flow, form) == (Flow::Allreduce, Form::Blocking) {
        let sweep = |&op: &Op| {
            check(format!("reduction/{}", bare(op.name())), &symbol, benchmark, over_all_types(op, benchmark))
        };
        checks.extend(Op::ALL.iter().filter(|op| ![Op::Replace, Op::NoOp].contains(op)).map(sweep));
    }
    checks
}

fn one_sided(benchmark: &'static Benchmark, call: Call) -> Vec<Check> {
    let mut checks = Vec::from_iter(call.has_count().then(|| large_count(benchmark)));
    for &(kind_name, kind) in WindowKind::NAMED {
        let within =
            |settings, mode| Settings { window_kind: Some(kind), synchronization: Some(mode), ..settings };
        let stem = format!("{}/{kind_name}", bare(call.symbol()));
        if !call.is_atomic() {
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
            let settings = within(over_all_types(op, benchmark), Synchronization::Fence);
            let suffix = if call.compares() { String::new() } else { format!("/{}", bare(op.name())) };
            if op != Op::NoOp || call.fetches() {
                checks.push(check(format!("atomics/{stem}{suffix}"), &[call.symbol()], benchmark, settings));
            }
        }
    }
    checks
}
