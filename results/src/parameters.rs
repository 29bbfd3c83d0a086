//! The settings of a benchmark that change what its numbers mean.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// A parameter is present only if it applies to the benchmark and differs from the benchmark's default.
pub type Parameters = BTreeMap<Parameter, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parameter {
    /// Started by an `osu_*` name, or read from OMB's text.
    OmbMethod,
    Validated,
    /// Untimed rounds before each validated one.
    ExtraRounds,
    /// mpimark's own method, with each iteration timed by itself.
    Unbatched,
    Session,
    Cold,
    StartByClock,
    LargeCount,
    InPlace,
    SeparateBuffers,
    /// `cont`, `vect:STRIDE:BLOCK` or `indx:FILE`.
    Derived,
    Pairs,
    /// The host at the centre of a fan.
    Hub,
    /// `SENDER:RECEIVER`, or one number for both.
    Threads,
    /// `SENDER:RECEIVER`.
    Children,
    Partitions,
    /// `fixed:RANK` or `rotate`.
    Root,
    TestCalls,
    /// `gpu` or `both`.
    ComputesOn,
    /// `cart:DIMENSIONS:RADIUS` or `graph:FILE`.
    Topology,
    /// `create`, `allocate` or `dynamic`.
    WindowKind,
    /// As `-s` names it.
    Synchronization,
    /// Collectives that run at once, each among its own ranks.
    Groups,
    /// Messages that wait to be matched.
    Queue,
    Seed,
    /// Where the files lie.
    Folder,
    FilePerRank,
    /// The bytes of a rank's block in a shared file.
    Interleaved,
    /// `KEY=VALUE`, with commas between them.
    Hints,
    /// In OMB's text only: the echoed flags that no other parameter stands for.
    Flags,
    /// In OMB's text only: the echoed launcher, its options but for ranks, hosts and variables, and the
    /// program's folder.
    Launcher,
    /// In OMB's text only: the accelerator that the title names.
    Build,
    /// The side of an experiment.
    Variant,
}

impl Parameter {
    /// Whether it tells how a result was taken more than what it is of. Labels name such a parameter only
    /// where it tells rows apart, and `compare` overlooks it before the others.
    pub(crate) fn is_incidental(self) -> bool {
        matches!(self, Self::OmbMethod | Self::Unbatched | Self::Flags | Self::Launcher | Self::Build)
    }

    /// In words, for labels.
    pub fn label(self) -> &'static str {
        match self {
            Self::OmbMethod => "OMB's method",
            Self::Validated => "validated",
            Self::ExtraRounds => "extra rounds",
            Self::Unbatched => "unbatched",
            Self::Session => "in a session",
            Self::Cold => "cache-cold",
            Self::StartByClock => "started by clock",
            Self::LargeCount => "large counts",
            Self::InPlace => "in place",
            Self::SeparateBuffers => "separate buffers",
            Self::Derived => "derived datatype",
            Self::Pairs => "pairs",
            Self::Hub => "hub",
            Self::Threads => "threads",
            Self::Children => "children",
            Self::Partitions => "partitions",
            Self::Root => "root",
            Self::TestCalls => "test calls",
            Self::ComputesOn => "computing on",
            Self::Topology => "topology",
            Self::WindowKind => "window kind",
            Self::Synchronization => "synchronization",
            Self::Groups => "groups",
            Self::Queue => "queue",
            Self::Seed => "seed",
            Self::Folder => "folder",
            Self::FilePerRank => "a file for each rank",
            Self::Interleaved => "interleaved",
            Self::Hints => "hints",
            Self::Flags => "flags",
            Self::Launcher => "launch command",
            Self::Build => "built for",
            Self::Variant => "side",
        }
    }
}

/// In JSON: `true`, a number or a string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "a parameter must be true, a whole number or a string")]
pub enum Value {
    #[serde(with = "only_true")]
    On,
    Number(u64),
    Text(String),
}

mod only_true {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(true)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
        bool::deserialize(deserializer)?.then_some(()).ok_or(D::Error::custom("expected true"))
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::On => f.write_str("on"),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}
