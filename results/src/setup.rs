//! Where a row was measured: the part of its key that the benchmark's flags do not choose.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// Parts of the names of variables that may hold a secret, or a job's address.
const SECRETS: &[&str] = &["KEY", "PASSW", "SECRET", "TOKEN", "UUID", "_URI", "PRECONDITION", "ENV_LIST"];

pub fn may_be_secret(variable: &str) -> bool {
    SECRETS.iter().any(|part| variable.to_uppercase().contains(part))
}

/// What is not known is empty or zero, as in most of OMB's text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// The name of the library that ran.
    pub library: String,
    /// How many ranks each host has.
    pub hosts: BTreeMap<String, usize>,
    pub ranks: usize,
    /// The MPI tuning variables.
    pub environment: BTreeMap<String, String>,
}

/// Every row's key is hashed, so this must not take longer with more hosts.
impl Hash for Setup {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let ends = [self.hosts.first_key_value(), self.hosts.last_key_value()];
        (&self.library, ends, self.ranks, &self.environment).hash(state);
    }
}
