//! The flags of the benchmarks: who takes each, its help with the real default, and what it sets.

use super::options::{Options, Subject};
use super::values::{self, Parsed, named, names, number};
use crate::benchmarks::{
    Benchmark, Counts, Messages, Method, Processors, Setting, Settings, Synchronization, limits,
};
use crate::mpi::{Element, Op, WindowKind};
use crate::output::Format;

pub enum Takes {
    Nothing,
    Value(&'static str),
    Optional(&'static str),
}

#[derive(Clone, Copy)]
pub enum Reach {
    Everywhere,
    /// Not for a selection of benchmarks, to which it would mean different things.
    OneBenchmark,
    /// Not under an `osu_*` name, which keeps OMB's method.
    OwnMethod,
}

pub struct Flag {
    pub short: Option<char>,
    pub long: &'static str,
    pub takes: Takes,
    pub reach: Reach,
    /// What a benchmark must take to have this flag, unless all have it.
    pub setting: Option<Setting>,
    /// Empty for a flag that is accepted only because OMB accepts it.
    pub help: fn(Subject) -> String,
    pub set: fn(&mut Options, &str) -> Parsed<()>,
}

/// `set!(settings.cold = true)`, or with the flag's value `set!(|text| settings.window = parse(text)?)`.
macro_rules! set {
    (|$text:pat_param| $($field:ident).+ = $value:expr) => {
        |options, $text| {
            options.$($field).+ = $value;
            Ok(())
        }
    };
    ($($field:ident).+ = $value:expr) => { set!(|_| $($field).+ = $value) };
}

/// The help of a flag that the startup benchmarks accept and ignore, as OMB's do.
fn unless_startup(subject: Subject, help: String) -> String {
    if subject.benchmark.is_none_or(Benchmark::is_iterated) { help } else { String::new() }
}

fn counted_default(subject: Subject, adaptive: &str, count: fn(Counts) -> u64) -> String {
    let by_size = |benchmark: &Benchmark| match [0, usize::MAX].map(|size| count(benchmark.counts(size))) {
        [small, large] if small == large || !benchmark.is_sized() => small.to_string(),
        [small, large] => format!("{small}, or {large} above {} bytes", Counts::SMALL),
    };
    let fixed = subject.benchmark.map_or("OMB's".into(), by_size);
    if subject.method == Method::Omb { fixed } else { format!("{adaptive} {fixed}") }
}

/// A default that depends on the benchmark.
fn own<T: ToString>(subject: Subject, default: impl Fn(&Benchmark) -> T) -> String {
    subject.benchmark.map_or("each benchmark's own".into(), |benchmark| default(benchmark).to_string())
}

fn helpers(benchmark: &Benchmark) -> String {
    benchmark.defaults.helpers.map(|count| count.to_string()).join(":")
}

const HIDDEN: fn(Subject) -> String = |_| String::new();

use Reach::{Everywhere, OneBenchmark, OwnMethod};
use Takes::{Nothing, Optional, Value};

/// Under their headings in the help.
pub static FLAGS: [(&str, &[Flag]); 6] = [
    ("Sizes and sampling", SAMPLING),
    ("Data and validation", DATA),
    ("The calls", CALLS),
    ("MPI-IO", FILES),
    ("GPUs and counters", DEVICES),
    ("Output", OUTPUT),
];

#[rustfmt::skip]
const SAMPLING: &[Flag] = &[
    Flag {
        short: Some('m'), long: "message-size", takes: Value("[MIN:]MAX[:FACTOR]"), reach: Everywhere,
        setting: None,
        help: |subject| {
            let range = match subject.benchmark.map(|it| (it.messages, it.defaults.datatype.size)) {
                Some((Messages::UpTo(max), min)) => format!("{min}:{max}"),
                Some(_) => return String::new(),
                None => "each benchmark's own".into(),
            };
            format!("Sizes in bytes, such as 8:8, 0:4K or 2^10:2^20:4 [default: {range}]")
        },
        set: set!(|text| settings.sizes = values::sizes(text)?),
    },
    Flag {
        short: Some('i'), long: "iterations", takes: Value("N"), reach: Everywhere,
        setting: None,
        help: |subject| unless_startup(subject, format!(
            "Timed iterations at each size [default: {}]",
            counted_default(subject, "until settled; with -c", |counts| counts.iterations)
        )),
        set: set!(|text| settings.iterations = Some(number(text, 1..=limits::ITERATIONS)?)),
    },
    Flag {
        short: Some('x'), long: "warmup", takes: Value("N"), reach: Everywhere,
        setting: None,
        help: |subject| unless_startup(subject, format!(
            "Untimed iterations first [default: {}]",
            counted_default(subject, "a tenth of the budget; with -i or -c", |counts| counts.warmup)
        )),
        set: set!(|text| settings.warmup = Some(number(text, 0..=limits::ITERATIONS)?)),
    },
    Flag {
        short: None, long: "budget", takes: Value("MS"), reach: OwnMethod,
        setting: Some(Setting::Sampling),
        help: |subject| format!("Longest time to sample one row for [default: {}]", subject.defaults().budget * 1e3),
        set: set!(|text| settings.budget = number(text, 0.1..=86_400_000.0)? / 1e3),
    },
    Flag {
        short: None, long: "precision", takes: Value("PERCENT"), reach: OwnMethod,
        setting: Some(Setting::Sampling),
        help: |subject| format!("Spread at which a row has settled [default: {}]", subject.defaults().precision * 100.0),
        set: set!(|text| settings.precision = number(text.trim_end_matches('%'), 0.0..=100.0)? / 100.0),
    },
    Flag {
        short: None, long: "cold", takes: Nothing, reach: OwnMethod,
        setting: Some(Setting::Data),
        help: |_| "Flush the buffers from the processor's caches before each iteration".into(),
        set: set!(settings.cold = true),
    },
    Flag {
        short: Some('M'), long: "mem-limit", takes: Value("BYTES"), reach: Everywhere,
        setting: Some(Setting::Collective),
        help: |subject| format!(
            "Skip sizes at which a collective's buffer would be larger; at least 1M [default: {}]",
            subject.defaults().memory_limit
        ),
        set: set!(|text| settings.memory_limit = values::bytes(text)?.max(1 << 20)),
    },
];

#[rustfmt::skip]
const DATA: &[Flag] = &[
    Flag {
        short: Some('c'), long: "validation", takes: Optional("log[:DIR]"), reach: Everywhere,
        setting: Some(Setting::Sampling),
        help: |_| "Check all data; with log, list mismatches in a new folder [default DIR: validation_output]".into(),
        set: set!(|text| settings.validation = Some(values::validation(text)?)),
    },
    Flag {
        short: Some('u'), long: "validation-warmup", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Sampling),
        help: |subject| format!(
            "With -c, untimed rounds before each timed one [default: {}]", own(subject, |it| it.defaults.extra_rounds)
        ),
        set: set!(|text| settings.extra_rounds = Some(number(text, 0..=10)?)),
    },
    Flag {
        short: Some('T'), long: "type", takes: Value("TYPES"), reach: Everywhere,
        setting: Some(Setting::Data),
        help: |subject| format!(
            "Datatypes, such as mpi_int, uint8,double or all [default: {}]",
            own(subject, |it| it.defaults.datatype.name.to_lowercase())
        ),
        set: |options, text| {
            let ombs = [Element::CHAR, Element::INT, Element::FLOAT, Element::DOUBLE];
            let all = if options.settings.method == Method::Omb { &ombs } else { Element::ALL };
            values::choose(&mut options.settings.types, text, Element::ALL, all, |element| element.name)
        },
    },
    Flag {
        short: None, long: "op", takes: Value("OPS"), reach: Everywhere,
        setting: Some(Setting::Op),
        help: |_| "Operations, such as max, land,bxor or all [default: sum]".into(),
        set: |options, text| values::choose(&mut options.settings.ops, text, Op::ALL, Op::ALL, Op::name),
    },
    Flag {
        short: Some('D'), long: "ddt", takes: Value("SHAPE"), reach: OneBenchmark,
        setting: Some(Setting::Derived),
        help: |_| "Send a derived datatype: cont, vect:STRIDE:BLOCK or indx:FILE".into(),
        set: set!(|text| settings.derived = Some(values::derived(text)?)),
    },
    Flag {
        short: None, long: "large-count", takes: Nothing, reach: Everywhere,
        setting: Some(Setting::LargeCount),
        help: |_| "Use the _c form of each call [default: only when a count needs it]".into(),
        set: set!(settings.large_count = true),
    },
];

#[rustfmt::skip]
const CALLS: &[Flag] = &[
    Flag {
        short: Some('I'), long: "session", takes: Nothing, reach: Everywhere,
        setting: None,
        help: |_| "Start MPI through a session in place of MPI_Init".into(),
        set: set!(settings.session = true),
    },
    Flag {
        short: None, long: "start", takes: Value("HOW"), reach: OwnMethod,
        setting: Some(Setting::Collective),
        help: |_| "Start each collective after a `barrier`, or at one instant by `clock` [default: barrier]".into(),
        set: set!(|text| settings.start_by_clock = named(text, &[("barrier", false), ("clock", true)])?),
    },
    Flag {
        short: Some('l'), long: "in-place", takes: Nothing, reach: Everywhere,
        setting: Some(Setting::InPlace),
        help: |_| "Pass MPI_IN_PLACE".into(),
        set: set!(settings.in_place = true),
    },
    Flag {
        short: Some('k'), long: "root-rank", takes: Value("ROOT"), reach: Everywhere,
        setting: Some(Setting::Root),
        help: |_| "fixed:RANK, or rotate for each rank in turn [default: fixed:0]".into(),
        set: set!(|text| settings.root = values::root(text)?),
    },
    Flag {
        short: Some('N'), long: "nhbr", takes: Value("TOPOLOGY"), reach: Everywhere,
        setting: Some(Setting::Topology),
        help: |_| "cart:DIMENSIONS:RADIUS, or graph:FILE with `SOURCE, DEST` lines [default: cart:1:1]".into(),
        set: set!(|text| settings.topology = values::topology(text)?),
    },
    Flag {
        short: None, long: "groups", takes: Value("K"), reach: OwnMethod,
        setting: Some(Setting::Groups),
        help: |_| "Run a collective in K groups of consecutive ranks at once [default: 1]".into(),
        set: set!(|text| settings.groups = number(text, 1..=i32::MAX as usize / 2)?),
    },
    Flag {
        short: Some('w'), long: "win-options", takes: Value("KIND"), reach: Everywhere,
        setting: Some(Setting::OneSided),
        help: |subject| format!("The kind of window: {} [default: {}]", names(WindowKind::NAMED), own(subject, |it| it.defaults.window_kind.name())),
        set: set!(|text| settings.window_kind = Some(named(text, WindowKind::NAMED)?)),
    },
    Flag {
        short: Some('s'), long: "sync-option", takes: Value("MODE"), reach: Everywhere,
        setting: Some(Setting::OneSided),
        help: |subject| {
            let with = |mode| Settings { synchronization: Some(mode), ..Settings::default() };
            let mut modes = Synchronization::NAMED.to_vec();
            modes.retain(|&(_, mode)| subject.benchmark.is_none_or(|it| it.traffic.check(&with(mode)).is_ok()));
            let default = own(subject, |it| it.defaults.synchronization.name());
            format!("The synchronization: {} [default: {default}]", names(&modes))
        },
        set: set!(|text| settings.synchronization = Some(named(text, Synchronization::NAMED)?)),
    },
    Flag {
        short: Some('W'), long: "window-size", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Window),
        help: |subject| format!("Messages in flight at once [default: {}]", subject.defaults().window),
        set: set!(|text| settings.window = number(text, 1..=limits::WINDOW)?),
    },
    Flag {
        short: Some('b'), long: "buffer-num", takes: Value("HOW"), reach: Everywhere,
        setting: Some(Setting::Buffers),
        help: |_| "A `single` buffer for a whole window, or `multiple` ones [default: single]".into(),
        set: set!(|text| settings.separate_buffers = named(text, &[("single", false), ("multiple", true)])?),
    },
    Flag {
        short: Some('p'), long: "num-pairs", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Pairs),
        help: |_| "Pairs that take part [default: half the ranks]".into(),
        set: set!(|text| settings.pairs = Some(number(text, 1..=i32::MAX as usize)?)),
    },
    Flag {
        short: Some('V'), long: "vary-window", takes: Nothing, reach: OneBenchmark,
        setting: Some(Setting::Pairs),
        help: |_| "Measure windows of 1, 2, 4 ... 128 messages".into(),
        set: set!(settings.vary_window = true),
    },
    Flag {
        short: None, long: "hub", takes: Value("HOST"), reach: Everywhere,
        setting: Some(Setting::Hub),
        help: |_| "The host at the centre of a fan [default: the one whose name sorts first]".into(),
        set: set!(|text| settings.hub = Some(text.trim().to_lowercase())),
    },
    Flag {
        short: Some('q'), long: "partitions", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Partitions),
        help: |subject| format!("Partitions in a message, or the most below that which divide it [default: {}]", subject.defaults().partitions),
        set: set!(|text| settings.partitions = number(text, 1..=limits::PARTITIONS)?),
    },
    Flag {
        short: None, long: "threads", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Crew),
        help: |subject| format!("Threads that work at once on a rank [default: {}]", subject.defaults().crew),
        set: set!(|text| settings.crew = number(text, 1..=limits::THREADS)?),
    },
    Flag {
        short: None, long: "queue", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Queue),
        help: |subject| format!("Messages that wait to be matched [default: {}]", subject.defaults().queue),
        set: set!(|text| settings.queue = number(text, 0..=limits::QUEUE)?),
    },
    Flag {
        short: None, long: "seed", takes: Value("N"), reach: Everywhere,
        setting: Some(Setting::Seed),
        help: |subject| format!("Draw other random pairs [default: {}]", subject.defaults().seed),
        set: set!(|text| settings.seed = number(text, 0..=u64::MAX)?),
    },
    // OMB gives -t four meanings under one long name.
    Flag {
        short: Some('t'), long: "num-test-calls", takes: Value("N"), reach: OneBenchmark,
        setting: Some(Setting::TestCalls),
        help: |subject| format!("Calls of MPI_Test during the computation [default: {}]", subject.defaults().test_calls),
        set: set!(|text| settings.test_calls = number(text, 0..=limits::TEST_CALLS)?),
    },
    Flag {
        short: Some('t'), long: "num-test-calls", takes: Value("[SEND:]RECV"), reach: OneBenchmark,
        setting: Some(Setting::Threads),
        help: |subject| format!("Threads of the sender and the receiver [default: {}]", own(subject, helpers)),
        set: set!(|text| settings.helpers = Some(values::helpers(text, 1)?)),
    },
    Flag {
        short: Some('t'), long: "num-test-calls", takes: Value("[SEND:]RECV"), reach: OneBenchmark,
        setting: Some(Setting::Children),
        help: |subject| format!("Children that the sender and the receiver fork [default: {}]", own(subject, helpers)),
        set: set!(|text| settings.helpers = Some(values::helpers(text, 0)?)),
    },
    Flag {
        short: Some('t'), long: "num-test-calls", takes: Value("N"), reach: OneBenchmark,
        setting: Some(Setting::IgnoredTestCalls),
        help: HIDDEN,
        set: |_, text| number(text, 0..=limits::TEST_CALLS).map(drop),
    },
    Flag {
        short: Some('a'), long: "array-size", takes: Value("N"), reach: OneBenchmark,
        setting: Some(Setting::Collective), help: HIDDEN,
        set: |_, text| number(text, 1..=usize::MAX).map(drop),
    },
];

#[rustfmt::skip]
const FILES: &[Flag] = &[
    Flag {
        short: None, long: "scratch", takes: Value("DIR"), reach: Everywhere,
        setting: Some(Setting::Files),
        help: |_| "The folder for the files, none of which stays [default: the working folder]".into(),
        set: set!(|text| settings.files.folder = Some(text.into())),
    },
    Flag {
        short: None, long: "file-per-rank", takes: Nothing, reach: Everywhere,
        setting: Some(Setting::Files),
        help: |_| "Give each rank a file of its own [default: one shared file]".into(),
        set: set!(settings.files.one_per_rank = true),
    },
    Flag {
        short: None, long: "interleave", takes: Value("BYTES"), reach: Everywhere,
        setting: Some(Setting::Files),
        help: |_| "Alternate the ranks' data in blocks of this size, through a view [default: contiguous]".into(),
        set: set!(|text| settings.files.interleaved = Some(values::block(text)?)),
    },
    Flag {
        short: None, long: "hint", takes: Value("KEY=VALUE"), reach: Everywhere,
        setting: Some(Setting::Files),
        help: |_| "A hint for MPI_File_open, such as striping_factor=8; may be repeated".into(),
        set: |options, text| values::hint(text).map(|hint| options.settings.files.hints.push(hint)),
    },
];

#[rustfmt::skip]
const DEVICES: &[Flag] = &[
    Flag {
        short: Some('d'), long: "accelerator", takes: Value("KIND"), reach: Everywhere,
        setting: Some(Setting::Sampling),
        help: |_| "Put the buffers on a `cuda`, `rocm` or `sycl` GPU, or in `managed` memory [default: host memory]".into(),
        set: |options, text| values::accelerator(options.settings.accelerator, text).map(|it| options.settings.accelerator = Some(it)),
    },
    Flag {
        short: None, long: "assume-gpu-aware", takes: Nothing, reach: Everywhere,
        setting: Some(Setting::Sampling),
        help: |_| "With -d, go ahead although the library does not say that it is GPU-aware".into(),
        set: set!(settings.assume_gpu_aware = true),
    },
    Flag {
        short: Some('r'), long: "cuda-target", takes: Value("WHERE"), reach: Everywhere,
        setting: Some(Setting::Collective),
        help: |subject| match subject.benchmark.is_none_or(|it| it.takes(Setting::TestCalls)) {
            true => "Compute on the `cpu`, the `gpu` or `both` during a nonblocking call [default: cpu]".into(),
            false => String::new(),
        },
        set: set!(|text| settings.computes_on = named(text, Processors::NAMED)?),
    },
    Flag {
        short: Some('P'), long: "papi", takes: Value("EVENTS[:FILE]"), reach: Everywhere,
        setting: Some(Setting::Sampling),
        help: |_| "Count PAPI's events in the timed calls, such as PAPI_TOT_INS,perf::PAGE-FAULTS".into(),
        set: |options, text| {
            let (counted, (events, file)) = (&mut options.settings.counted, values::events_and_file(text));
            counted.file = file.or((options.settings.method == Method::Omb).then_some("papi_output.out")).map(Into::into);
            values::count(&mut counted.events, events)
        },
    },
    Flag {
        short: None, long: "pvar", takes: Value("NAMES"), reach: Everywhere,
        setting: Some(Setting::Sampling),
        help: |_| "Read the library's performance variables there; `mpimark hosts --verbose` lists them".into(),
        set: |options, text| values::count(&mut options.settings.counted.variables, text),
    },
];

#[rustfmt::skip]
const OUTPUT: &[Flag] = &[
    Flag {
        short: Some('o'), long: "output", takes: Value("FILE"), reach: Everywhere,
        setting: None,
        help: |_| "Also keep the results in a file: CSV if it ends in .csv, otherwise JSON".into(),
        set: set!(|text| destination.file = Some(text.into())),
    },
    Flag {
        short: None, long: "format", takes: Value("FORMAT"), reach: OwnMethod,
        setting: None,
        help: |_| "text, json or csv: of stdout, or with -o of the file, which is never text [default: text]".into(),
        set: set!(|text| destination.format = named(text, FORMATS)?),
    },
    Flag {
        short: None, long: "samples", takes: Nothing, reach: OwnMethod,
        setting: None,
        help: |_| "Keep every sample in the JSON or CSV results".into(),
        set: set!(settings.keep_samples = true),
    },
    Flag {
        short: Some('z'), long: "tail-lat", takes: Optional("PERCENTS"), reach: Everywhere,
        setting: None,
        help: |subject| unless_startup(subject, "Show percentiles, such as -z25,75; alone, 50,90,99".into()),
        set: set!(|text| settings.percentiles = values::percentiles(text)?),
    },
    Flag {
        short: Some('f'), long: "full", takes: Nothing, reach: Everywhere,
        setting: Some(Setting::Collective),
        help: |_| "Show the fastest and slowest rank, or the parts of a nonblocking call's time".into(),
        set: set!(columns.full = true),
    },
    Flag {
        short: Some('R'), long: "print-rate", takes: Value("0|1"), reach: OneBenchmark,
        setting: Some(Setting::Pairs),
        help: |_| "Show the message rate [default: 1]".into(),
        set: set!(|text| columns.message_rate = named(text, &[("0", false), ("1", true)])?),
    },
    Flag {
        short: Some('G'), long: "graph", takes: Value("FORMS"), reach: OneBenchmark,
        setting: Some(Setting::Sampling),
        help: |_| "Plot each iteration at each size: tty on stderr, png in the working folder, or tty,png".into(),
        set: |options, text| {
            (options.settings.keep_samples, options.settings.unbatched) = (true, true);
            values::graphs(&mut options.graphs, text)
        },
    },
];

const FORMATS: &[(&str, Option<Format>)] =
    &[("text", None), ("json", Some(Format::Json)), ("csv", Some(Format::Csv))];
