//! The one task that the ranks of `links` are given.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::links::LinkSettings;

#[derive(Serialize, Deserialize)]
pub struct LinksTask(pub LinkSettings);

impl Display for LinksTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("links")
    }
}
