//! The ranks' side of a search: they run case after case, and rank 0 reports each outcome.

#![allow(unsafe_code)]

use std::path::Path;
use std::time::Instant;

use mpimark_results::Verdict;
use serde::{Deserialize, Serialize};

use super::case::Setting;
use super::interpret::{self, Ending};
use super::print;
use super::program::{MOST_RANKS, Program};
use super::search::{Failure, Search};
use crate::checks::context::Context;
use crate::checks::harness;
use crate::error::{Error, JobResult, Result, survive};
use crate::job::{Job, Part};

/// What the supervisor must know to keep its own search in step.
#[derive(Serialize, Deserialize)]
pub enum News {
    Begun(Setting),
    /// From any rank: a call has failed, so the other ranks may never end the case.
    Failing(Failure),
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
        let announce = |news: &News| announce(job, news, &report);
        let is_on_one_host = world.broadcast(&job.hosts().iter().all(|host| host == job.own_host()))?;
        search.setting =
            Setting { ranks: world.size(), is_on_one_host, is_session: job.runtime.session().is_ok() };
        announce(&News::Begun(search.setting))?;

        harness::name_calls_that_crash();
        let (mut has_failed, mut scratch) = (false, None);
        while let Some(pool) = search.pool().filter(|_| !search.needs_fresh_launch()) {
            if deadline.is_some()
                && search.is_drawing()
                && world.broadcast(&(Some(Instant::now()) > deadline))?
            {
                break;
            }
            if pool.uses_files() && scratch.is_none() {
                scratch = Some(survive(context.scratch_file(job, "case"))?);
            }
            let scratch = match scratch.clone().filter(|_| pool.uses_files()).unwrap_or(Ok("".into())) {
                Ok(scratch) => scratch,
                Err(absence) => {
                    announce(&News::Absent(absence.message))?;
                    search.next_pool();
                    continue;
                }
            };
            let failure = match search.case() {
                Some(case) => try_case(job, &case.program, &scratch, &report)
                    .inspect_err(|_| crash_if_overwritten(&case.program, &search))?,
                None => announce(&News::Tried(None)).map(|()| None)?,
            };
            has_failed |= failure.is_some();
            search.record(failure);
        }
        world.agree(if has_failed { Err(Error::finding("a case failed")) } else { Ok(String::new()) })
    })
}

/// No rank may begin a case, and perhaps crash, before the supervisor knows that the last one has ended.
fn announce(job: &Job, news: &News, report: impl Fn(&News) -> Result<()>) -> Result<()> {
    job.world().max_after(0.0, |_| report(news)).map(drop)
}

/// A library that writes past a buffer can hit the case itself, which would then pass for a bug of ours.
fn crash_if_overwritten(program: &Program, search: &Search) {
    let text = |program: &Program| print::function(program, search.setting.ranks);
    if search.case().is_none_or(|fresh| text(&fresh.program) != text(program)) {
        eprintln!("memory outside the buffers of the calls was overwritten");
        std::process::abort();
    }
}

/// Runs a case, and announces how it ended.
fn try_case(
    job: &Job,
    program: &Program,
    scratch: &Path,
    report: impl Fn(&News) -> Result<()>,
) -> Result<Option<Failure>> {
    let (rank, mut ending) = (job.world().rank(), Err(Error::bug("a case was not run")));
    let on_rank = |error: Error| error.about(format_args!("rank {rank}"));
    let after =
        |error: Error, call: &str| Error { message: format!("{} (after {call})", error.message), ..error };
    let on_error = |so_far: &Ending| {
        // A stray write that has spoilt both the data and a handle may yet crash the rank.
        let (verdict, error) = match harness::complaint().filter(|_| so_far.is_error_in_cleanup) {
            Some(complaint) => (Verdict::WrongData, Some(after(complaint, &so_far.last_call))),
            None => (Verdict::Error, so_far.error.clone()),
        };
        error.map_or(Ok(()), |it| report(&News::Failing(Failure { verdict, detail: on_rank(it).message })))
    };
    // SAFETY: the harness is set up, and the families write only what the standard allows.
    let interpret = || ending = unsafe { interpret::run(program, rank, &on_error) };
    let outcome = harness::run(job, scratch, &[], interpret)?;
    let Ending { error, is_error_in_cleanup, last_call } = ending?;
    let outcome = outcome.map_err(|error| after(error, &last_call));
    // An error on one rank explains wrong data on another, unless a stray write has merely hit a handle too.
    let gravity = match (&error, &outcome) {
        (Some(_), _) if !is_error_in_cleanup => 3.0,
        (_, Err(_)) => 2.0,
        (error, _) => f64::from(error.is_some()),
    };
    // Nearly every case passes, and is announced in the same round of messages.
    let announce_pass = |worst| if worst == 0.0 { report(&News::Tried(None)) } else { Ok(()) };
    let worst = job.world().max_after(gravity, announce_pass)?;
    let (verdict, outcome) = match worst {
        0.0 => return Ok(None),
        2.0 => (Verdict::WrongData, outcome.map(drop)),
        _ => (Verdict::Error, error.map(on_rank).map_or(Ok(()), Err)),
    };
    let failure =
        survive(job.world().agree(outcome))?.err().map(|it| Failure { verdict, detail: it.message });
    announce(job, &News::Tried(failure.clone()), report).map(|()| failure)
}
