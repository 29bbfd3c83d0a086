//! One check: what it tests, how MPI must be started for it, and its body.

use super::context::Context;
use super::generated::{MOST_RANKS, Pool};
use super::reproducer::Listing;
use crate::built;
use crate::error::{Error, JobError, JobResult, Kind, Result};
use crate::job::{Job, Part};
use crate::mpi::{Startup, usable};

type Body = Box<dyn Fn(&Job, &Context) -> JobResult<String>>;

pub struct Check {
    /// A path such as `persistent/gather`, any beginning of which selects it.
    pub name: String,
    /// The symbols that it puts to the test, and not those that merely set the scene.
    pub symbols: Vec<String>,
    pub launch: Launch,
    /// Its remark describes the library, and no outcome is a failure.
    pub is_observation: bool,
    pub ranks: Ranks,
    pub uses_files: bool,
    pub reproduction: Reproduction,
    /// The likely cause of a failure, where other checks share it.
    pub cause: Option<String>,
    /// What to say with a failure.
    pub context: Option<&'static str>,
    /// With those that merely set the scene.
    pub(super) needs: &'static [&'static str],
    body: Body,
}

/// Which of a job's ranks it uses.
#[derive(Clone, Copy)]
pub enum Ranks {
    All,
    Two,
    /// Up to [`MOST_RANKS`].
    Few {
        fewest: usize,
    },
}

/// Where the C for a failure comes from.
pub enum Reproduction {
    None,
    Written(Listing),
    /// The check is this pool, and has no body.
    Generated(Pool),
    /// The cases of this pool make the same calls.
    Like(Pool),
}

/// Launches take place in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Launch {
    Shared(Startup),
    /// Shared by checks of the tool interface. That is held open, since some libraries cannot start it twice.
    Tools,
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
            ranks: Ranks::All,
            uses_files: false,
            reproduction: Reproduction::None,
            cause: None,
            context: None,
            needs: &[],
            body: Box::new(move |job, _| Ok(body(job).map(|()| String::new())?)),
        }
    }

    /// A check whose body may give a remark, or an error that its ranks have agreed on.
    pub(super) fn collective(
        name: impl Into<String>,
        symbols: &[&str],
        body: impl Fn(&Job, &Context) -> JobResult<String> + 'static,
    ) -> Self {
        Self { body: Box::new(body), ..Self::new(name, symbols, |_| Ok(())) }
    }

    pub(super) fn generated(pool: Pool) -> Self {
        let check = Self::new(&pool.name, &[], |_| Err(Error::bug("a pool was run without a search")));
        let launch = Launch::Shared(Startup { session: pool.is_session, ..Startup::PLAIN });
        let (symbols, uses_files) = (pool.symbols.clone(), pool.uses_files());
        Self { symbols, launch, uses_files, reproduction: Reproduction::Generated(pool), ..check }
    }

    pub fn pool(&self) -> Option<&Pool> {
        if let Reproduction::Generated(pool) = &self.reproduction { Some(pool) } else { None }
    }

    pub(super) fn like(self, pool: Pool) -> Self {
        Self { reproduction: Reproduction::Like(pool), ..self }
    }

    pub(super) fn caused_by(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub(super) fn observation(self) -> Self {
        Self { is_observation: true, ..self }
    }

    pub(super) fn between_two(self) -> Self {
        Self { ranks: Ranks::Two, ..self }
    }

    pub(super) fn launched(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    pub fn startup(&self) -> Startup {
        match self.launch {
            Launch::Shared(startup) | Launch::Own(startup) => startup,
            Launch::Tools => Startup::PLAIN,
            Launch::SecondSession => Startup::SESSION,
        }
    }

    /// Fails if the library lacks what the check is about, or a session that it needs.
    pub fn is_present(&self) -> Result<()> {
        usable::require(self.symbols.iter().filter(|symbol| built::report().symbols.contains_key(*symbol)))?;
        usable::require(self.needs)?;
        usable::require(Startup::SESSION_SYMBOLS.iter().filter(|_| self.startup().session))
    }

    /// How many ranks of a job of this size take part.
    pub fn ranks_among(&self, size: usize) -> usize {
        match self.ranks {
            Ranks::All => size,
            Ranks::Two => size.min(2),
            Ranks::Few { .. } => size.min(MOST_RANKS),
        }
    }

    /// Collective. Wrong data, on whichever rank, comes back as an error that all ranks share.
    pub fn perform(&self, job: &Job, context: &Context) -> JobResult<String> {
        let part = match self.ranks {
            Ranks::Few { fewest } if job.world().size() < fewest => {
                return Err(JobError::Shared(Error::lacking(format!("needs {fewest} ranks"))));
            }
            Ranks::Few { .. } => Part::Few(MOST_RANKS),
            Ranks::Two => Part::Pair,
            Ranks::All => Part::Whole,
        };
        job.in_part(part, |job| self.perform_on_any_ranks(job, context))
    }

    pub fn perform_on_any_ranks(&self, job: &Job, context: &Context) -> JobResult<String> {
        match (self.body)(job, context) {
            Err(JobError::Local(error)) if error.kind == Kind::Finding => {
                job.world().agree(Err(error.about(format_args!("rank {}", job.world().rank()))))
            }
            Err(error) => Err(error),
            Ok(remark) => job.world().agree(Ok(remark)),
        }
    }
}
