//! One check: what it tests, how MPI must be started for it, and its body.

use crate::built;
use crate::error::{JobError, JobResult, Kind, Result};
use crate::job::{Job, Part};
use crate::mpi::{Comm, Runtime, Startup};

/// Called now and then by a long check, to show that it is getting on.
pub type Heartbeat = fn() -> Result<()>;

type Body = Box<dyn Fn(&Job, Heartbeat) -> JobResult<String>>;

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
    pub(super) fn new(
        name: impl Into<String>,
        symbols: &[&str],
        body: impl Fn(&Job) -> Result<()> + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            symbols: symbols.iter().map(|&symbol| symbol.into()).collect(),
            launch: Launch::Shared(Startup::PLAIN),
            is_observation: false,
            takes_two: false,
            body: Box::new(move |job, _| Ok(body(job).map(|()| String::new())?)),
        }
    }

    /// A check whose body may give a remark, or an error that its ranks have agreed on.
    pub(super) fn collective(
        name: impl Into<String>,
        symbols: &[&str],
        body: impl Fn(&Job, Heartbeat) -> JobResult<String> + 'static,
    ) -> Self {
        Self { body: Box::new(body), ..Self::new(name, symbols, |_| Ok(())) }
    }

    /// One that needs only the world.
    pub(super) fn in_world(name: &str, symbols: &[&str], body: fn(&Comm) -> Result<()>) -> Self {
        Self::new(name, symbols, move |job| body(job.world()))
    }

    pub(super) fn in_own_launch(
        startup: Startup,
        name: &str,
        symbols: &[&str],
        body: fn(&Runtime) -> Result<()>,
    ) -> Self {
        Self::new(name, symbols, move |job| body(job.runtime)).launched(Launch::Own(startup))
    }

    pub(super) fn observation(self) -> Self {
        Self { is_observation: true, ..self }
    }

    pub(super) fn between_two(self) -> Self {
        Self { takes_two: true, ..self }
    }

    pub(super) fn launched(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    pub fn startup(&self) -> Startup {
        match self.launch {
            Launch::Shared(startup) | Launch::Own(startup) => startup,
            Launch::SecondSession => Startup::SESSION,
        }
    }

    /// Fails if the library lacks what the check is about, or a session that it needs.
    pub fn is_present(&self) -> Result<()> {
        built::require(self.symbols.iter().filter(|symbol| built::report().symbols.contains_key(*symbol)))?;
        built::require(Startup::SESSION_SYMBOLS.iter().filter(|_| self.startup().session))
    }

    /// Collective. Wrong data, on whichever rank, comes back as an error that all ranks share.
    pub fn perform(&self, job: &Job, heartbeat: Heartbeat) -> JobResult<String> {
        let body = |job: &Job| match (self.body)(job, heartbeat) {
            Err(JobError::Local(error)) if error.kind == Kind::Finding => {
                job.world().agree(Err(error.about(format_args!("rank {}", job.world().rank()))))
            }
            Err(error) => Err(error),
            Ok(remark) => job.world().agree(Ok(remark)),
        };
        if self.takes_two { job.in_part(Part::Pair, body) } else { body(job) }
    }
}

/// A standard symbol, or its `MPIX_` form if the library has only that.
pub fn symbol_in_use(standard: &str) -> String {
    let (extension, report) = (standard.replacen("MPI_", "MPIX_", 1), built::report());
    if !report.has(standard) && report.has(&extension) { extension } else { standard.into() }
}
