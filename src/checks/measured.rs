//! Checks that are validated benchmarks: a few starts at a few sizes, with new data each time.

use super::check::Check;
use super::context::Heartbeat;
use super::generated::{Pool, of_operation};
use super::symbols::symbol_in_use;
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
    let check = Check::collective(name, symbols, move |job, context| {
        let plan = job.world().agree(Plan::new(benchmark, settings.clone()))?;
        let mut monitor = Monitor { heartbeat: context.heartbeat, failed_types: Vec::new() };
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

/// `plain` is the check of the same calls with int counts, and `pool` has its cases.
fn large_count(benchmark: &'static Benchmark, plain: &Check, pool: Pool) -> Check {
    let symbols: Vec<String> =
        benchmark.traffic.carriers().iter().map(|symbol| format!("{symbol}_c")).collect();
    let symbols: Vec<&str> = symbols.iter().map(String::as_str).collect();
    let (name, settings) =
        (format!("large-count/{}", benchmark.name), Settings { large_count: true, ..brief() });
    let mut check = check(name, &symbols, benchmark, settings).like(pool.with("large counts", ""));
    check.cause.clone_from(&plain.cause);
    check
}

fn two_sided(benchmark: &'static Benchmark, name: &str) -> Vec<Check> {
    let carriers = benchmark.traffic.carriers();
    let pool = match carriers[..] {
        [send, receive] => Pool::standing_in("messages").with("send", send).with("receive", receive),
        _ => Pool::standing_in("shifts").with("call", carriers[0]),
    };
    let plain = check(name.into(), &carriers, benchmark, brief())
        .like(pool.clone())
        .caused_by(carriers.join(" and "));
    let large = large_count(benchmark, &plain, pool);
    vec![plain, large]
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
    let plain = check(name, &symbol, benchmark, brief()).caused_by(&in_use);
    if operation.flow == Flow::Nothing {
        return vec![plain];
    }
    let pool = Pool::of_collective(operation, form).only_varying_data();
    let empty = check(format!("zero-length/{}", benchmark.name), &symbol, benchmark, at_size(0));
    let (empty, large) =
        (empty.like(pool.clone().with("no data", "")), large_count(benchmark, &plain, pool.clone()));
    let mut checks = vec![plain.like(pool.clone()), empty.caused_by(&in_use), large];
    if (operation.flow, form) == (Flow::Allreduce, Form::Blocking) {
        let sweep = |&op: &Op| {
            check(format!("reduction/{}", bare(op.name())), &symbol, benchmark, over_all_types(op, benchmark))
                .like(pool.clone().with("operation", op.name()))
                .caused_by(of_operation(op.name(), "reductions"))
        };
        checks.extend(Op::ALL.iter().filter(|op| ![Op::Replace, Op::NoOp].contains(op)).map(sweep));
    }
    checks
}

fn one_sided(benchmark: &'static Benchmark, call: Call) -> Vec<Check> {
    let (mut checks, pool) = (Vec::new(), Pool::standing_in("one-sided calls").with("call", call.symbol()));
    for &(kind_name, kind) in WindowKind::NAMED {
        let within = |settings, mode: Synchronization| {
            let window_kind = Some(if mode.is_active() { kind } else { kind.lockable() });
            Settings { window_kind, synchronization: Some(mode), ..settings }
        };
        let stem = format!("{}/{kind_name}", bare(call.symbol()));
        let pool = pool.clone().with("window", kind.symbols()[0]);
        if !call.is_atomic() {
            for &(mode_name, mode) in Synchronization::NAMED {
                let symbols = [&[call.symbol()], mode.symbols()].concat();
                let name = format!("one-sided/{stem}/{mode_name}");
                let check = check(name, &symbols, benchmark, within(brief(), mode));
                checks.push(check.like(with_epoch(pool.clone(), mode)).caused_by(call.symbol()));
            }
            continue;
        }
        for &op in if call.compares() { &[Op::Replace] } else { Op::ALL } {
            let settings = within(over_all_types(op, benchmark), Synchronization::Fence);
            let suffix = if call.compares() { String::new() } else { format!("/{}", bare(op.name())) };
            if op != Op::NoOp || call.fetches() {
                let check = check(format!("atomics/{stem}{suffix}"), &[call.symbol()], benchmark, settings);
                let cause = if call.compares() {
                    call.symbol().into()
                } else {
                    of_operation(op.name(), "one-sided calls")
                };
                checks.push(check.like(pool.clone().with("operation", op.name())).caused_by(cause));
            }
        }
    }
    let large = call.has_count().then(|| large_count(benchmark, &checks[0], pool));
    large.into_iter().chain(checks).collect()
}

fn with_epoch(pool: Pool, mode: Synchronization) -> Pool {
    match mode.symbols() {
        [flush, lock, _] => pool.with("synchronization", lock).with("flush", flush),
        [_, start, _, _] => pool.with("synchronization", start),
        symbols => pool.with("synchronization", symbols[0]),
    }
}
