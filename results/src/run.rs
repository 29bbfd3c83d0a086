//! Where results come from.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::write::first_few;
use crate::{Library, Setup};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// False until the run has ended by itself. Files from before this field count as whole.
    #[serde(default = "whole")]
    pub complete: bool,
    pub library: Library,
    /// Each host once, in the order of its first rank.
    pub hosts: Vec<String>,
    pub ranks: usize,
    /// The scheduler's id of the job in which it ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job_id: Option<String>,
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
    /// The library's control variables on rank 0, as it reports them. Those without a value are left out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub controls: BTreeMap<String, String>,
    /// Where some hosts have another library or other tuning than the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// Nanoseconds that one reading of the clock takes.
    #[serde(default)]
    pub clock_ns: f64,
    /// The version of mpimark.
    #[serde(default)]
    pub mpimark: String,
}

pub(crate) fn whole() -> bool {
    true
}

impl Run {
    pub fn setup(&self) -> Setup {
        let mut hosts: BTreeMap<String, usize> = self.hosts.iter().map(|host| (host.clone(), 0)).collect();
        self.binding.iter().for_each(|rank| *hosts.entry(rank.host.clone()).or_default() += 1);
        Setup {
            library: self.library.name(),
            hosts,
            ranks: self.ranks,
            environment: self.environment.clone(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rank {
    pub host: String,
    /// The processors that it may run on, as the kernel lists them.
    pub cpus: String,
}

/// A tuning variable, or a fact about the library, in which ranks on these hosts differ from most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub hosts: Vec<String>,
    /// The variable's name, or `library` or `library file`.
    pub name: String,
    /// None for a variable that is not set.
    pub value: Option<String>,
    pub usual: Option<String>,
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 8;
        let [value, usual] = [&self.value, &self.usual].map(|value| value.as_deref().unwrap_or("unset"));
        write!(f, "{}: {} is {value}, but {usual} elsewhere", first_few(&self.hosts, SHOWN), self.name)
    }
}
