//! The choices that a failure needs, and their name for a reader.

use mpimark_results::Verdict;
use serde::{Deserialize, Serialize};

use super::cases::{FAMILY, PLAINEST_FAMILY};
use super::draw::{Choice, Role};

pub const SHORT_PERIODIC_AXIS: &str = "neighbourhood collectives on a periodic axis of one or two ranks";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub choices: Vec<Choice>,
    pub verdict: Verdict,
    /// It was first found under a session, after the cases without one had run.
    pub needs_session: bool,
}

impl Cause {
    pub(super) fn is_part_of(&self, case: &[Choice]) -> bool {
        self.choices.iter().all(|needed| case.iter().any(|choice| needed.covers(choice)))
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.verdict == other.verdict
            && self.choices.iter().map(Choice::to_string).eq(other.choices.iter().map(Choice::to_string))
    }

    /// Whether the two differ only in the call.
    pub(super) fn is_akin_to(&self, other: &Self) -> bool {
        let without_call = |cause: &Self| {
            let mut cause = cause.clone();
            cause.choices.retain(|choice| choice.role != Role::Pinned || choice.label == FAMILY);
            cause
        };
        without_call(self).is_same_as(&without_call(other))
    }

    fn option(&self, label: &str) -> Option<&str> {
        self.choices.iter().find(|choice| choice.label == label).map(|choice| &*choice.option)
    }

    /// Failures with the same name are shown as one. So it leaves out sizes and shapes, and names the call only
    /// where nothing else is needed.
    pub fn name(&self) -> String {
        let family = self.option(FAMILY).unwrap_or(PLAINEST_FAMILY);
        let session = if self.needs_session { " in a session" } else { "" };
        let traits = self.choices.iter().filter(|choice| choice.label != FAMILY);
        format!("{family}{session}: {}", Vec::from_iter(traits.map(Choice::to_string)).join(", "))
    }
}

/// The name of a cause that lies in a predefined operation. Libraries treat those of one class alike.
pub fn of_operation(op: &str, family: &str) -> String {
    let class = match op {
        "MPI_MIN" | "MPI_MAX" => "MPI_MIN and MPI_MAX",
        "MPI_MINLOC" | "MPI_MAXLOC" => "MPI_MINLOC and MPI_MAXLOC",
        "MPI_LAND" | "MPI_LOR" | "MPI_LXOR" => "logical operations",
        "MPI_BAND" | "MPI_BOR" | "MPI_BXOR" => "bitwise operations",
        other => other,
    };
    format!("{family} with {class}")
}
