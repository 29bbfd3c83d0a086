//! Settles claims with as few compiler runs as it can.

use std::collections::HashSet;
use std::num::NonZero;
use std::{panic, thread};

use super::claim::{Claim, program};
use super::compiler::{Compiler, Outcome};
use super::header::{Header, words};
use crate::catalogue::Verdict;
use crate::{Error, Status};

/// The most compilers at a time: login nodes have many cores, and many users.
const MOST_JOBS: usize = 8;

pub(super) type Verdicts<'a> = Vec<(&'a str, Verdict)>;

pub(super) struct Prover<'a> {
    pub(super) compiler: &'a Compiler,
    pub(super) header: &'a Header,
}

impl Prover<'_> {
    /// Builds all claims as one program. If that fails, the names that the tools complain of are settled
    /// alone and the rest are tried again; if they name none, each half is. Messages only steer the search.
    pub(super) fn together<'a>(&self, claims: &[&Claim<'a>]) -> Result<Verdicts<'a>, Error> {
        if claims.len() <= 1 {
            return self.each_alone(&claims.iter().map(|claim| claim.name).collect::<Vec<_>>());
        }
        let messages = match self.compiler.build(&program(claims))? {
            Outcome::Linked { .. } => {
                return Ok(claims.iter().map(|it| (it.name, it.verdict.clone())).collect());
            }
            Outcome::NotCompiled(messages) | Outcome::NotLinked(messages) => messages,
        };
        let named: HashSet<_> = words(&messages).collect();
        let (suspects, rest): (Vec<&Claim>, Vec<_>) =
            claims.iter().partition(|claim| named.contains(claim.name));
        if suspects.is_empty() {
            let (first, second) = claims.split_at(claims.len() / 2);
            return Ok([self.together(first)?, self.together(second)?].concat());
        }
        let suspects: Vec<_> = suspects.iter().map(|claim| claim.name).collect();
        Ok([self.each_alone(&suspects)?, self.together(&rest)?].concat())
    }

    pub(super) fn each_alone<'a>(&self, names: &[&'a str]) -> Result<Verdicts<'a>, Error> {
        let jobs = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_JOBS);
        thread::scope(|scope| {
            let settle = |share: &[&'a str]| -> Result<Verdicts<'a>, Error> {
                share.iter().map(|&name| Ok((name, self.alone(name)?))).collect()
            };
            let shares = names.chunks(names.len().div_ceil(jobs).max(1));
            let workers: Vec<_> = shares.map(|share| scope.spawn(move || settle(share))).collect();
            Ok(workers.into_iter().map(join).collect::<Result<Vec<_>, _>>()?.concat())
        })
    }

    /// The reference verdict: one program that uses this name and no other.
    fn alone(&self, name: &str) -> Result<Verdict, Error> {
        let usable = Claim::usable(name, self.header);
        let complaint = match self.compiler.build(&program(&[&usable]))? {
            Outcome::Linked { .. } => return Ok(usable.verdict),
            Outcome::NotLinked(messages) => return Ok((Status::Unlinked, excerpt(&messages, "undefined"))),
            Outcome::NotCompiled(messages) => messages,
        };
        if !self.header.mentions(name) {
            return Ok(Claim::undeclared(name).verdict);
        }
        let names_a_type = Claim::names_a_type(name);
        match self.compiler.build(&program(&[&names_a_type]))? {
            Outcome::Linked { .. } => Ok(names_a_type.verdict),
            _ => Ok((Status::Undeclared, excerpt(&complaint, "error"))),
        }
    }
}

pub(super) fn join<T>(worker: thread::ScopedJoinHandle<T>) -> T {
    worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// The first line with `keyword`, from there on: what precedes it is a temporary path.
fn excerpt(messages: &str, keyword: &str) -> Option<String> {
    let from_keyword =
        messages.lines().find_map(|line| Some(&line[line.find(&format!(" {keyword}"))? + 1..]));
    from_keyword.or(messages.lines().last()).map(String::from)
}
