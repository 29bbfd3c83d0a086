//! What the user asked for, as typed options. `None` leaves the choice to each benchmark's default.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::synchronization::Synchronization;
use crate::device::{Place, Wanted};
use crate::error::{Error, Result};
use crate::mpi::collective::Root;
use crate::mpi::{Element, Op, WindowKind};

/// Bounds well above real use. Past them a request is refused at once.
pub mod limits {
    pub const SIZE: usize = 1 << 40;
    pub const ITERATIONS: u64 = 1_000_000_000_000;
    pub const WINDOW: usize = 65_536;
    pub const THREADS: usize = 127;
    pub const PARTITIONS: usize = 1 << 20;
    pub const TEST_CALLS: usize = 1_000_000;
    pub const DIMENSIONS: usize = 16;
    pub const NEIGHBORS: usize = 100_000;
    pub const INDEX_BLOCKS: usize = 10_000;
    /// Each waiting message has a tag of its own, and every library has 32,767.
    pub const QUEUE: usize = 30_000;
    pub const COUNTERS: usize = 100;
    pub const FILE_BYTES: u64 = 64 << 20;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Sample until the result settles, in batches where the clock would show.
    #[default]
    Own,
    /// OMB's fixed counts, each iteration timed by itself.
    Omb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    pub min: Option<usize>,
    pub max: Option<usize>,
    pub factor: usize,
}

/// Items picked by name, or by `all`. None at all means the default.
#[derive(Clone, Debug)]
pub struct Choice<T> {
    pub items: Vec<T>,
    pub by_name: bool,
}

impl<T: Clone> Choice<T> {
    pub fn of(items: impl IntoIterator<Item = T>) -> Self {
        Self { items: items.into_iter().collect(), by_name: true }
    }

    pub fn or(&self, default: T) -> Vec<T> {
        if self.items.is_empty() { vec![default] } else { self.items.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Derived {
    Contiguous,
    Vector { stride: usize, block: usize },
    Indexed(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topology {
    Grid { dimensions: usize, radius: usize },
    Graph(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Validation {
    /// Where failing ranks list their mismatches.
    pub log: Option<PathBuf>,
}

impl Validation {
    pub fn check_log_is_new(&self) -> Result<()> {
        match &self.log {
            Some(log) if log.exists() => Err(Error::usage(format!(
                "{} already exists; name a new folder with -clog:DIR",
                log.display()
            ))),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accelerator {
    pub gpu: Wanted,
    pub place: Place,
    /// The places of the senders' and the receivers' buffers, if they were named.
    pub ends: Option<[Place; 2]>,
}

/// What computes during a nonblocking call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processors {
    Cpu,
    Gpu,
    Both,
}

impl Processors {
    /// In the order of the variants.
    pub const NAMED: &[(&str, Self)] = &[("cpu", Self::Cpu), ("gpu", Self::Gpu), ("both", Self::Both)];
}

/// What is counted during the timed calls.
#[derive(Clone, Debug, Default)]
pub struct Counted {
    /// PAPI's.
    pub events: Vec<String>,
    /// For those, in OMB's format.
    pub file: Option<PathBuf>,
    /// The library's.
    pub variables: Vec<String>,
}

impl Counted {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.events.iter().chain(&self.variables)
    }
}

/// How the benchmarks of MPI-IO lay out their files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files {
    pub folder: Option<PathBuf>,
    pub one_per_rank: bool,
    /// The bytes of a block, if the ranks' blocks alternate in a shared file.
    pub interleaved: Option<usize>,
    pub hints: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub method: Method,
    pub sizes: Sizes,
    pub memory_limit: usize,
    pub large_count: bool,
    pub session: bool,
    pub accelerator: Option<Accelerator>,
    pub assume_gpu_aware: bool,

    pub iterations: Option<u64>,
    pub warmup: Option<u64>,
    /// Seconds of sampling for one row.
    pub budget: f64,
    /// The half-width to aim at, as a share of the median.
    pub precision: f64,
    pub cold: bool,
    pub start_by_clock: bool,
    pub percentiles: Vec<u8>,
    pub keep_samples: bool,
    /// Each iteration is timed by itself, whatever the clock costs.
    pub unbatched: bool,
    pub counted: Counted,

    pub validation: Option<Validation>,
    pub extra_rounds: Option<u64>,
    pub types: Choice<&'static Element>,
    pub ops: Choice<Op>,
    pub derived: Option<Derived>,

    pub window: usize,
    pub vary_window: bool,
    pub separate_buffers: bool,
    pub pairs: Option<usize>,
    /// The host at the centre of a fan, in lower case.
    pub hub: Option<String>,
    /// Threads or forked processes, of the sender and of the receiver.
    pub helpers: Option<[usize; 2]>,
    pub partitions: usize,
    /// Threads that work at once on a rank.
    pub crew: usize,
    /// Messages that wait to be matched.
    pub queue: usize,
    pub seed: u64,

    /// Collectives that run at once, each among its own ranks.
    pub groups: usize,
    pub in_place: bool,
    pub root: Root,
    pub test_calls: usize,
    pub computes_on: Processors,
    pub topology: Topology,

    pub window_kind: Option<WindowKind>,
    pub synchronization: Option<Synchronization>,

    pub files: Files,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Own,
            sizes: Sizes { min: None, max: None, factor: 2 },
            memory_limit: 512 << 20,
            large_count: false,
            session: false,
            accelerator: None,
            assume_gpu_aware: false,
            iterations: None,
            warmup: None,
            budget: 0.2,
            precision: 0.01,
            cold: false,
            start_by_clock: false,
            percentiles: Vec::new(),
            keep_samples: false,
            unbatched: false,
            counted: Counted::default(),
            validation: None,
            extra_rounds: None,
            types: Choice::of([]),
            ops: Choice::of([]),
            derived: None,
            window: 64,
            vary_window: false,
            separate_buffers: false,
            pairs: None,
            hub: None,
            helpers: None,
            partitions: 8,
            crew: 2,
            queue: 1024,
            seed: 1,
            groups: 1,
            in_place: false,
            root: Root::Fixed(0),
            test_calls: 0,
            computes_on: Processors::Cpu,
            topology: Topology::Grid { dimensions: 1, radius: 1 },
            window_kind: None,
            synchronization: None,
            files: Files::default(),
        }
    }
}

/// A group of settings that a benchmark takes or does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// Budget, precision, validation and GPU: all that needs iterations.
    Sampling,
    /// The datatype, and cold buffers.
    Data,
    LargeCount,
    Op,
    Derived,
    Window,
    Buffers,
    /// The number of pairs, and the varied window that goes with it.
    Pairs,
    Hub,
    Threads,
    Children,
    Partitions,
    Crew,
    Queue,
    Seed,
    Groups,
    Files,
    /// The memory limit, the start by the clock, and the spread over the ranks.
    Collective,
    InPlace,
    Root,
    TestCalls,
    /// Accepted only because OMB accepts it.
    IgnoredTestCalls,
    Topology,
    /// The kind of window, and the synchronization.
    OneSided,
}

/// The settings whose default depends on the benchmark, as they hold for one.
#[derive(Clone, Copy)]
pub struct Choices {
    /// Where the senders' and the receivers' buffers lie.
    pub places: [Place; 2],
    pub extra_rounds: u64,
    pub helpers: [usize; 2],
    pub window_kind: WindowKind,
    pub synchronization: Synchronization,
}

impl Settings {
    /// The same with the default for each setting that is not taken. `run` gives all benchmarks the same flags.
    pub fn restricted(mut self, takes: impl Fn(Setting) -> bool) -> Self {
        let default = Self::default();
        macro_rules! reset {
            ($($($setting:ident)|+: $($field:ident),+;)*) => {$(
                if !($(takes(Setting::$setting))||+) {
                    $(self.$field = default.$field;)+
                }
            )*};
        }
        reset! {
            Sampling: validation, extra_rounds, counted;
            Data: types, cold;
            LargeCount: large_count;
            Op: ops;
            Derived: derived;
            Window: window;
            Buffers: separate_buffers;
            Pairs: pairs, vary_window;
            Hub: hub;
            Threads | Children: helpers;
            Partitions: partitions;
            Crew: crew;
            Queue: queue;
            Seed: seed;
            Groups: groups;
            Files: files;
            Collective: memory_limit, start_by_clock;
            InPlace: in_place;
            Root: root;
            TestCalls: test_calls, computes_on;
            Topology: topology;
            OneSided: window_kind, synchronization;
        }
        self
    }

    pub fn places(&self) -> [Place; 2] {
        self.accelerator
            .map_or([Place::Host; 2], |accelerator| accelerator.ends.unwrap_or([accelerator.place; 2]))
    }

    pub fn uses_gpu_memory(&self) -> bool {
        self.places() != [Place::Host; 2]
    }

    /// For a benchmark to which a GPU's memory means nothing.
    pub fn require_host_memory(&self) -> Result<()> {
        if self.uses_gpu_memory() {
            Err(Error::usage("it works on host memory only; leave out -d"))
        } else {
            Ok(())
        }
    }

    /// Whether single iterations are to be seen. A batch would average the slow ones away.
    pub fn shows_tails(&self) -> bool {
        self.unbatched || !self.percentiles.is_empty()
    }
}

impl Sizes {
    /// From the smallest size up by the factor. Zero is followed by one.
    pub fn expand(&self, default_max: usize) -> Vec<usize> {
        let max = self.max.unwrap_or(default_max);
        let next = |&size: &usize| size.checked_mul(self.factor).map(|next| next.max(1));
        std::iter::successors(Some(self.min.unwrap_or(max.min(1))), next)
            .take_while(|&size| size <= max)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_multiply_from_the_minimum() {
        let expand = |min, max, factor| Sizes { min, max, factor }.expand(16);
        assert_eq!(expand(Some(3), Some(20), 2), [3, 6, 12]);
        assert_eq!(expand(Some(0), None, 4), [0, 1, 4, 16]);
        assert_eq!(expand(None, Some(0), 2), [0]);
        assert_eq!(expand(Some(2), Some(usize::MAX), usize::MAX), [2]);
        assert!(expand(Some(17), None, 2).is_empty());
    }
}
