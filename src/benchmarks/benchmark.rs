//! What a benchmark is: a description that the rest of the program reads, and the traffic that it times.

use mpimark_results::Unit;

use super::cases::Case;
use super::ranks::Ranks;
use super::settings::{Choices, Setting, Settings};
use super::synchronization::Synchronization;
use super::trial::{Context, Measurement, Trial};
use crate::device::Place;
use crate::error::{Error, JobResult, Result};
use crate::mpi::{Element, Threads, WindowKind};

pub struct Benchmark {
    /// OMB's name without `osu_`, and the key of its symbols in features.toml.
    pub name: String,
    /// The folder of OMB's tree that holds it. Its first part is a family that `run` selects by.
    pub folder: &'static str,
    /// The other families that it belongs to.
    pub families: Vec<&'static str>,
    /// Completes "Times ...".
    pub timing_rule: &'static str,
    pub unit: Unit,
    pub ranks: Ranks,
    pub threads: Threads,
    pub messages: Messages,
    /// Whether the library does arithmetic on the data, or compares it.
    pub computes: bool,
    pub repetition: Repetition,
    /// How often a row is measured. The passes share its budget.
    pub passes: u32,
    /// The settings that it takes beyond those that follow from the fields above.
    pub settings: Vec<Setting>,
    pub defaults: Defaults,
    pub traffic: Box<dyn Traffic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Messages {
    None,
    /// The call has no count.
    OneElement,
    /// A range of sizes, up to this many bytes by default.
    UpTo(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repetition {
    /// It gives no row.
    Never,
    OncePerLaunch,
    /// With OMB's counts for small and for large messages.
    Iterated([Counts; 2]),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub iterations: u64,
    pub warmup: u64,
}

impl Counts {
    /// The largest message that counts as small.
    pub const SMALL: usize = 8192;

    pub const LATENCY: Repetition = Self::by_size((10_000, 100), (1000, 10));
    pub const BANDWIDTH: Repetition = Self::by_size((100, 10), (20, 2));

    pub const fn by_size(small: (u64, u64), large: (u64, u64)) -> Repetition {
        Repetition::Iterated([
            Self { iterations: small.0, warmup: small.1 },
            Self { iterations: large.0, warmup: large.1 },
        ])
    }
}

/// What holds where the user has not chosen.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub datatype: &'static Element,
    pub extra_rounds: u64,
    /// Threads or forked processes, of the sender and of the receiver.
    pub helpers: [usize; 2],
    pub window_kind: WindowKind,
    pub synchronization: Synchronization,
}

impl Defaults {
    pub const USUAL: Self = Self {
        datatype: Element::CHAR,
        extra_rounds: 5,
        helpers: [2, 2],
        window_kind: WindowKind::Allocate,
        synchronization: Synchronization::Flush,
    };

    pub fn overridden_by(self, settings: &Settings) -> Choices {
        // MPI allocates only host memory.
        let window_kind = if settings.uses_gpu_memory() { WindowKind::Create } else { self.window_kind };
        Choices {
            places: settings.places(),
            extra_rounds: settings.extra_rounds.unwrap_or(self.extra_rounds),
            helpers: settings.helpers.unwrap_or(self.helpers),
            window_kind: settings.window_kind.unwrap_or(window_kind),
            synchronization: settings.synchronization.unwrap_or(self.synchronization),
        }
    }
}

/// Measures one trial.
pub type Measure<'m> = dyn FnMut(&Trial) -> Result<Measurement> + 'm;
/// Measures all trials of a run, in the given way.
pub type Sweep<'s> = dyn FnMut(&mut Measure) -> JobResult<()> + 's;

/// The calls that a benchmark makes. It implements `measure`, or an `around` that does without it.
pub trait Traffic: Send + Sync {
    /// Collective.
    fn measure(&self, _trial: &Trial) -> Result<Measurement> {
        Err(Error::bug("a benchmark has no way to measure"))
    }

    /// Surrounds a whole run, for a benchmark that keeps something from one trial to the next. Collective.
    fn around(&self, _context: &Context, sweep: &mut Sweep) -> JobResult<()> {
        sweep(&mut |trial| self.measure(trial))
    }

    /// The procedures that carry its data and have a large-count form, by their plain names.
    fn carriers(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Refuses settings that it takes and cannot run with, or whose procedures the library lacks.
    fn check(&self, _settings: &Settings) -> Result<()> {
        Ok(())
    }

    /// Why its call forbids a pair of type and operation that the standard otherwise defines.
    fn objection(&self, _case: Case) -> Option<String> {
        None
    }

    /// How many payloads this rank holds at once, with `window` messages in flight.
    fn payloads_held(&self, _context: &Context, _window: usize) -> usize {
        2
    }

    /// The most payloads in one buffer, in a job of this many ranks.
    fn payloads_per_buffer(&self, _ranks: usize) -> usize {
        1
    }

    /// How far apart the int displacements of neighbouring payloads are, for a payload of so many items and bytes.
    fn displacement_step(&self, _items: usize, _bytes: usize) -> usize {
        0
    }
}

impl Benchmark {
    /// A latency between two ranks that takes no special setting. Others change what differs.
    pub fn new(name: &str, timing_rule: &'static str, traffic: impl Traffic + 'static) -> Self {
        Self {
            name: name.into(),
            folder: "pt2pt",
            families: Vec::new(),
            timing_rule,
            unit: Unit::Microseconds,
            ranks: Ranks::Two,
            threads: Threads::Single,
            messages: Messages::UpTo(4 << 20),
            computes: false,
            repetition: Counts::LATENCY,
            passes: 1,
            settings: Vec::new(),
            defaults: Defaults::USUAL,
            traffic: Box::new(traffic),
        }
    }

    pub fn taking(mut self, settings: impl IntoIterator<Item = Setting>) -> Self {
        self.settings.extend(settings);
        self
    }

    pub fn takes(&self, setting: Setting) -> bool {
        match setting {
            Setting::Sampling => self.is_iterated(),
            Setting::Data => self.moves_data(),
            Setting::LargeCount => self.is_sized(),
            _ => self.settings.contains(&setting),
        }
    }

    pub fn choices(&self, settings: &Settings) -> Choices {
        let choices = self.defaults.overridden_by(settings);
        if self.moves_data() { choices } else { Choices { places: [Place::Host; 2], ..choices } }
    }

    /// OMB's title exactly, or one in its style for a benchmark that it lacks.
    pub fn title(&self) -> String {
        mpimark_results::omb::title(&self.name)
            .map_or_else(|| format!("OSU MPI {} Test", self.name), Into::into)
    }

    pub fn all_families(&self) -> impl Iterator<Item = &'static str> {
        self.folder.split('/').chain(self.families.iter().copied())
    }

    pub fn is_iterated(&self) -> bool {
        matches!(self.repetition, Repetition::Iterated(_))
    }

    pub fn moves_data(&self) -> bool {
        self.messages != Messages::None
    }

    pub fn is_sized(&self) -> bool {
        matches!(self.messages, Messages::UpTo(_))
    }

    /// OMB's counts for a message of this size.
    pub fn counts(&self, size: usize) -> Counts {
        match self.repetition {
            Repetition::Iterated(by_size) => by_size[usize::from(size > Counts::SMALL)],
            _ => Counts::default(),
        }
    }
}
