//! Does a feature that links also work? Each check is a short use of it whose outcome is known.

mod exercised;
mod gpu;
mod measured;
mod observations;
mod partitioned;
mod ring;
mod windows;

use std::time::Duration;

use crate::built;
use crate::error::{Kind, Result};
use crate::job::Job;
use crate::mpi::Startup;

/// How long a check may go without progress before it counts as a hang.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// The check that only starts and ends MPI.
pub const PLAIN_START: &str = "startup/init-and-finalize";

type Body = Box<dyn Fn(&Job) -> Result<String>>;

pub struct Check {
    /// A path such as `persistent/gather`, any beginning of which selects it.
    pub name: String,
    /// The symbols that it puts to the test, and not those that merely set the scene.
    pub symbols: Vec<String>,
    pub launch: Launch,
    /// Its remark describes the library, and no outcome is a failure.
    pub is_observation: bool,
    takes_two: bool,
    body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Launch {
    Shared(Startup),
    /// It needs MPI started in its own way, and how MPI then ends is part of its verdict.
    Own(Startup),
    /// The same, after an earlier session in the same process has been finalized.
    SecondSession,
}

impl Check {
    fn new(name: impl Into<String>, symbols: &[&str], body: impl Fn(&Job) -> Result<()> + 'static) -> Self {
        Self {
            name: name.into(),
            symbols: symbols.iter().map(|&symbol| symbol.into()).collect(),
            launch: Launch::Shared(Startup::PLAIN),
            is_observation: false,
            takes_two: false,
            body: Box::new(move |job| body(job).map(|()| String::new())),
        }
    }

    fn between_two(self) -> Self {
        Self { takes_two: true, ..self }
    }

    fn launched(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    pub fn startup(&self) -> Startup {
        match self.launch {
            Launch::Shared(startup) | Launch::Own(startup) => startup,
            Launch::SecondSession => Startup { session: true, ..Startup::PLAIN },
        }
    }

    /// Fails if the library lacks what the check is about, or a session that it needs.
    pub fn is_present(&self) -> Result<()> {
        built::require(self.symbols.iter().filter(|symbol| built::report().symbols.contains_key(*symbol)))?;
        built::require(Startup::SESSION_SYMBOLS.iter().filter(|_| self.startup().session))
    }

    /// Collective. Wrong data, on whichever rank, comes back as an error that all ranks share.
    pub fn perform(&self, job: &Job) -> Result<String> {
        let body = |job: &Job| match (self.body)(job) {
            Err(error) if error.shared => Err(error),
            Err(error) if error.kind == Kind::Finding => {
                job.world().agree(Err(error.about(format_args!("rank {}", job.world().rank()))))
            }
            Err(error) => Err(error),
            Ok(remark) => job.world().agree(Ok(remark)),
        };
        if self.takes_two { job.in_pair(body) } else { body(job) }
    }
}

/// A standard symbol, or its `MPIX_` form if the library has only that.
fn symbol_in_use(standard: &str) -> String {
    let (extension, report) = (standard.replacen("MPI_", "MPIX_", 1), built::report());
    if !report.has(standard) && report.has(&extension) { extension } else { standard.into() }
}

pub fn all(assume_gpu_aware: bool) -> Vec<Check> {
    let groups = [
        measured::all(),
        partitioned::all(),
        exercised::all(),
        ring::all(),
        windows::all(),
        gpu::all(assume_gpu_aware),
        observations::all(),
    ];
    let mut checks: Vec<Check> = groups.into_iter().flatten().collect();
    // Observations misuse the library, so nothing else comes after them.
    checks
        .sort_by_cached_key(|check| (check.is_observation, check.name.split('/').next().map(str::to_owned)));
    checks
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn names_are_unique_and_can_stand_in_a_list() {
        let checks = super::all(false);
        assert_eq!(checks.iter().map(|check| &check.name).collect::<HashSet<_>>().len(), checks.len());
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "/-_".contains(c);
        assert!(checks.iter().all(|check| check.name.chars().all(is_plain)));
    }
}
