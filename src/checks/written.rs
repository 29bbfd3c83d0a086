//! The checks in `written/`. They are in C, so that each is its own reproducer. `build/written.rs` reads their
//! headers, and compiles those whose symbols the library has.

#![allow(unsafe_code)]

use std::path::Path;

use super::check::{Check, Launch, Ranks, Reproduction};
use super::harness;
use super::reproducer::Listing;
use crate::error::Error;
use crate::mpi::tool::Tools;
use crate::mpi::{Startup, usable};

/// The first six fields are those of its header.
struct Written {
    check: &'static str,
    ranks: &'static str,
    start: Start,
    kind: &'static str,
    clause: &'static str,
    context: &'static str,
    symbols: &'static [&'static str],
    /// All the symbols that its code names.
    needs: &'static [&'static str],
    /// What its file has before the first check.
    preamble: &'static str,
    code: &'static str,
    entry: &'static str,
    /// `None` if the build lacks one of its needs.
    body: Option<unsafe extern "C" fn()>,
}

/// How MPI is started for a check, and whether other checks share that launch.
enum Start {
    Shared,
    Own,
    Tools,
    Session,
    OwnSession,
    SecondSession,
}

static WRITTEN: &[Written] = include!(concat!(env!("OUT_DIR"), "/written.rs"));

pub fn all() -> Vec<Check> {
    WRITTEN.iter().map(Written::as_check).collect()
}

impl Written {
    fn as_check(&'static self) -> Check {
        let mut check = Check::collective(self.check, self.symbols, |job, context| {
            usable::require(self.needs)?;
            let body = self.body.ok_or_else(|| Error::bug("the check was not compiled"))?;
            if matches!(self.start, Start::Tools) {
                // If it fails, so will the check's own call, which gives the verdict.
                Tools::start(job.world()).ok();
            }
            let scratch = if self.uses_files() { context.scratch_file(job, self.entry)? } else { "".into() };
            let program = std::env::current_exe().map_err(Error::machine)?;
            let command = [&program, Path::new("check"), Path::new("--spawned"), Path::new(self.check)];
            // SAFETY: the harness is set up, and the check is a correct MPI program.
            job.world().agree(harness::run(job, &scratch, &command, || unsafe { body() })?)
        });
        let (launch, sessions) = match self.start {
            Start::Shared => (Launch::Shared(Startup::PLAIN), 0),
            Start::Own => (Launch::Own(Startup::PLAIN), 0),
            Start::Tools => (Launch::Tools, 0),
            Start::Session => (Launch::Shared(Startup::SESSION), 1),
            Start::OwnSession => (Launch::Own(Startup::SESSION), 1),
            Start::SecondSession => (Launch::SecondSession, 2),
        };
        let code = [self.preamble, self.code].join("\n\n");
        check.launch = launch;
        check.reproduction = Reproduction::Written(Listing {
            code,
            entry: self.entry,
            clause: self.clause,
            sessions,
            tries: 1,
        });
        check.ranks = match self.ranks.split_once(" to ") {
            Some((fewest, _)) => Ranks::Few { fewest: fewest.parse().unwrap_or(2) },
            None if self.ranks == "2" => Ranks::Two,
            None => Ranks::All,
        };
        check.is_observation = self.kind == "observation";
        check.uses_files = self.uses_files();
        check.needs = self.needs;
        check.context = Some(self.context).filter(|context| !context.is_empty());
        check
    }

    fn uses_files(&self) -> bool {
        self.code.contains("scratch")
    }
}
