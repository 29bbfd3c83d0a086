//! The report: a verdict for each symbol, and what follows from them for features and benchmarks.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Build, Error, Launcher, Number};

pub(crate) const SCHEMA: u64 = 1;

/// What one MPI library has. It holds no date and no path of the build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub(crate) schema: u64,
    /// What the header says of itself. No verdict depends on it.
    pub library: Library,
    /// The verdict on each symbol, by its name in C.
    pub symbols: BTreeMap<String, Symbol>,
    /// Groups of symbols, by name.
    pub features: BTreeMap<String, Feature>,
    /// mpimark's benchmarks, by name.
    pub benchmarks: BTreeMap<String, Benchmark>,
    /// The sizes of types, by their names in C.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sizes: BTreeMap<String, Number>,
    /// The values of constants, by their names in C.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, Number>,
    /// The user's snippets, by the names that they were given.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub snippets: BTreeMap<String, Build>,
    /// `mpif.h`, `use mpi`, `use mpi_f08` and `C++`, if they were asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bindings: BTreeMap<String, Build>,
    /// `None` if the installation has no `mpiexec`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launcher: Option<Launcher>,
    /// Whether the probes included `mpi-ext.h`, as a program must that uses what it declares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mpi_ext_h: Option<bool>,
}

/// The identity that `mpi.h` gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Library {
    /// `Open MPI`, `MPICH`, `Intel MPI`, ..., or `unknown`.
    pub vendor: String,
    /// The vendor's own version, or `unknown`.
    pub version: String,
    /// `MPI_VERSION.MPI_SUBVERSION`.
    pub claimed_standard: String,
}

/// The verdict on one procedure, constant or type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Symbol {
    /// The verdict.
    pub status: Status,
    /// The cfg that a build script sets if the symbol is available.
    pub cfg: String,
    /// The version of the standard that brought it, `extension`, or `unknown` outside the catalogue.
    pub since: String,
    /// The version of the standard that removed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<String>,
    /// The catalogue has it as a type.
    #[serde(default, rename = "type", skip_serializing_if = "std::ops::Not::not")]
    pub is_type: bool,
    /// It is a predefined datatype that the header defines as `MPI_DATATYPE_NULL`.
    #[serde(default, rename = "null", skip_serializing_if = "std::ops::Not::not")]
    pub is_null: bool,
    /// The evidence, for every status but [`Status::Present`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The user named it, so even a short report lists it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) asked: bool,
}

/// Whether a C program can use a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It compiles and links.
    Present,
    /// A procedure that the header provides only as a macro, whose use compiles and links.
    Macro,
    /// The header has no usable declaration.
    Undeclared,
    /// The header declares it, but the library does not export it.
    Unlinked,
    /// The user switched it off.
    Disabled,
}

/// A group of symbols that serve one purpose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// How much of it is available.
    pub status: Coverage,
    /// Its symbols that are not available.
    pub missing: Vec<String>,
    /// All its symbols.
    #[serde(default)]
    pub symbols: Vec<String>,
    /// What it is for, in one line.
    #[serde(default)]
    pub about: String,
    /// Whether a library that conforms to the standard may lack it.
    #[serde(default)]
    pub optional: bool,
    /// A short report names it only if it lacks something that the standard demands.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) minor: bool,
}

/// How many of a feature's symbols are available.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    /// All.
    Full,
    /// Some.
    Partial,
    /// None.
    None,
}

/// Whether one benchmark can run on the library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// True if nothing is missing.
    pub enabled: bool,
    /// The first alternative of each need that is not met.
    pub missing: Vec<String>,
    /// What it calls under its default options. Any one symbol of an inner list will do.
    #[serde(default)]
    pub needs: Vec<Vec<String>>,
}

impl Report {
    /// Reads what [`Format::Json`](crate::Format::Json) wrote.
    ///
    /// # Errors
    /// If the text is no such report, or has a schema that this version does not know.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: u64,
        }
        let foreign = |cause| {
            Error::new(format!(
                "not a feature report ({cause}); write one with `mpimark-probe --format json`"
            ))
        };
        match serde_json::from_str(text).map_err(foreign)? {
            Versioned { schema: SCHEMA } => serde_json::from_str(text).map_err(foreign),
            Versioned { schema } => Err(Error::new(format!(
                "the report has schema {schema}, and this version reads schema {SCHEMA}; \
                 read it with the version that wrote it, or a newer one"
            ))),
        }
    }

    /// Whether the symbol was probed and is available.
    pub fn has(&self, symbol: &str) -> bool {
        self.symbols.get(symbol).is_some_and(|symbol| symbol.status.is_available())
    }

    /// The verdict that a cfg or a macro carries, by the symbol's name in capitals. `MPI_Aint` and `MPI_AINT`
    /// share one, which must not promise the one that is missing, unless the user asked for only the other.
    /// A misspelling of a name in the catalogue has no say.
    pub(crate) fn verdicts_in_capitals(&self) -> BTreeMap<String, bool> {
        let mut twins = BTreeMap::<_, Vec<_>>::new();
        for (name, symbol) in &self.symbols {
            twins.entry(name.to_ascii_uppercase()).or_default().push(symbol);
        }
        let verdict = |symbols: Vec<&Symbol>| {
            let say = |symbol: &&Symbol| (symbol.since != "unknown", symbol.asked);
            let most = symbols.iter().map(say).max();
            symbols.iter().filter(|it| Some(say(it)) == most).all(|it| it.status.is_available())
        };
        twins.into_iter().map(|(name, symbols)| (name, verdict(symbols))).collect()
    }

    /// Brings features and benchmarks in line with the symbols' verdicts.
    pub(crate) fn draw_conclusions(&mut self) {
        let has = |name: &String| self.symbols.get(name).is_some_and(|symbol| symbol.status.is_available());
        for feature in self.features.values_mut() {
            feature.missing = feature.symbols.iter().filter(|name| !has(name)).cloned().collect();
            feature.status = match feature.missing.len() {
                0 => Coverage::Full,
                missing if missing < feature.symbols.len() => Coverage::Partial,
                _ => Coverage::None,
            };
        }
        for benchmark in self.benchmarks.values_mut() {
            let unmet = benchmark.needs.iter().filter(|alternatives| !alternatives.iter().any(has));
            benchmark.missing = unmet.filter_map(|alternatives| alternatives.first().cloned()).collect();
            benchmark.enabled = benchmark.missing.is_empty();
        }
    }

    /// Whether the standard of the symbol's version demands it of every library.
    pub(crate) fn is_mandatory(&self, name: &String) -> bool {
        !self.features.values().any(|feature| feature.optional && feature.symbols.contains(name))
    }
}

/// `"4.1"` as `(4, 1)`.
pub(crate) fn standard_version(text: &str) -> Option<(u8, u8)> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

impl Status {
    /// True for [`Present`](Self::Present) and [`Macro`](Self::Macro).
    pub fn is_available(self) -> bool {
        matches!(self, Self::Present | Self::Macro)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
