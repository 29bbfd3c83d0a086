//! The ranks' side of a search: they run case after case, and rank 0 reports each outcome.

#![allow(unsafe_code)]

use std::path::Path;
use std::time::Instant;

use mpimark_results::Verdict;
use serde::{Deserialize, Serialize};

use super::case::Setting;
use super::interpret;
use super::program::{MOST_RANKS, Program};
use super::search::{Failure, Search};
use crate::checks::context::Context;
use crate::checks::harness;
use crate::error::{Error, JobResult, Kind, Result, survive};
use crate::job::{Job, Part};

/// What the supervisor must know to keep its own search in step.
#[derive(Serialize, Deserialize)]
pub enum News {
    Begun(Setting),
    Tried(Option<Failure>),
    /// The pool cannot run here, for this reason.
    Absent(String),
}

/// Goes on until the search ends, needs a fresh launch, or passes the deadline between two cases of a pool. Fails
/// if a case did, since the library may then misbehave when it ends.
pub fn perform(
    job: &Job,
    context: &Context,
    search: &Search,
    deadline: Option<Instant>,
    report: impl Fn(&News) -> Result<()>,
) -> JobResult<String> {
    job.in_part(Part::Few(MOST_RANKS), |job| {
        let (world, mut search) = (job.world(), search.clone());
        // No rank may begin a case, and perhaps crash, before the supervisor knows that the last one has ended.
        let announce =
            |news: &News| if job.is_leader() { report(news) } else { Ok(()) }.and_then(|()| world.meet());
        let is_on_one_host = world.broadcast(&job.hosts().iter().all(|host| host == job.own_host()))?;
        search.setting =
            Setting { ranks: world.size(), is_on_one_host, is_session: job.runtime.session().is_ok() };
        announce(&News::Begun(search.setting))?;

        let mut has_failed = false;
        while let Some(pool) = search.pool().filter(|_| !search.needs_fresh_launch()) {
            if deadline.is_some()
                && search.is_drawing()
                && world.broadcast(&(Some(Instant::now()) > deadline))?
            {
                break;
            }
            let scratch =
                if pool.uses_files() { survive(context.scratch_file(job, "case"))? } else { Ok("".into()) };
            let news = match scratch {
                Ok(scratch) => News::Tried(
                    search.case().map_or(Ok(None), |case| try_case(job, &case.program, &scratch))?,
                ),
                Err(absence) => News::Absent(absence.message),
            };
            announce(&news)?;
            match news {
                News::Tried(failure) => {
                    has_failed |= failure.is_some();
                    search.record(failure);
                }
                _ => search.next_pool(),
            }
        }
        world.agree(if has_failed { Err(Error::finding("a case failed")) } else { Ok(String::new()) })
    })
}

fn try_case(job: &Job, program: &Program, scratch: &Path) -> Result<Option<Failure>> {
    let (rank, mut last_call) = (job.world().rank(), Ok(String::new()));
    // SAFETY: the harness is set up, and the families write only what the standard allows.
    let outcome = harness::run(job, scratch, &[], || last_call = unsafe { interpret::run(program, rank) })?;
    let last_call = last_call?;
    let outcome = outcome.map_err(|error| error.about(format_args!("after {last_call}")));
    match survive(job.world().agree(outcome))? {
        Ok(_) => Ok(None),
        Err(error) if error.kind == Kind::Finding => {
            Ok(Some(Failure { verdict: Verdict::WrongData, detail: error.message }))
        }
        Err(error) => Err(error),
    }
}
