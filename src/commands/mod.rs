//! One function for each thing that the program does.

mod accept;
mod benchmark;
mod check;
mod features;
mod hosts;
mod install;
mod links;
mod output_file;
mod reachable;
mod recorder;
mod run;
mod selection;
mod side;
mod tune;
mod worker;

use std::process::ExitCode;
use std::time::Duration;

use crate::cli::{self, PlainCommand, Request};
use crate::error::{Error, JobError, JobResult, Kind, log};
use crate::{launch, output, surroundings};

/// The whole program.
pub fn main() -> ExitCode {
    if launch::run_if_guard() {
        return ExitCode::SUCCESS;
    }
    let Err(failure) = execute() else { return ExitCode::SUCCESS };
    // A shared error has been printed while its job still ran.
    if let JobError::Local(error) = &failure
        && error.kind != Kind::OutputClosed
    {
        if surroundings::is_first() {
            log(error);
        } else {
            // A launcher kills the whole job at the first failure: let the first rank have its say.
            std::thread::sleep(Duration::from_millis(500));
        }
    }
    failure.error().exit_status().into()
}

fn execute() -> JobResult<()> {
    match cli::parse(std::env::args_os())? {
        Request::Print(text) => output::print_once(&text)?,
        Request::Run(request) => run::run(*request)?,
        Request::Benchmark(request) => benchmark::benchmark(*request)?,
        Request::Plain(command) => match *command {
            PlainCommand::Features(request) => features::features(request)?,
            PlainCommand::List => features::list()?,
            PlainCommand::Check(request) => check::check(request)?,
            PlainCommand::Hosts(request) => hosts::hosts(&request)?,
            PlainCommand::Links(request) => links::links(&request)?,
            PlainCommand::Accept(request) => accept::accept(&request)?,
            PlainCommand::Tune(request) => tune::tune(&request)?,
            PlainCommand::Compare(request) => request.run().map_err(Error::from)?,
            PlainCommand::Report(request) => request.run().map_err(Error::from)?,
            PlainCommand::Install { prefix } => install::install(&prefix)?,
        },
    }
    Ok(())
}
