//! Where results come from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub library: Library,
    /// Each host once, in the order of its first rank.
    pub hosts: Vec<String>,
    pub ranks: usize,
    pub command: String,
    /// UTC, as RFC 3339.
    pub date: String,
    pub method: String,
    pub heterogeneous: bool,
    /// By rank.
    #[serde(default)]
    pub binding: Vec<Rank>,
    /// The GPU of rank 0, if the run used one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    /// The MPI tuning variables that were set on rank 0.
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    /// Nanoseconds that one reading of the clock takes.
    #[serde(default)]
    pub clock_ns: f64,
    /// The version of mpimark.
    #[serde(default)]
    pub mpimark: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Library {
    /// These three describe the library that mpimark was built against.
    pub vendor: String,
    pub version: String,
    pub claimed_standard: String,
    /// What the library that was loaded says of itself.
    pub loaded: String,
    pub loaded_file: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rank {
    pub host: String,
    /// The processors that it may run on, as the kernel lists them.
    pub cpus: String,
}
