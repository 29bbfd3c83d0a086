//! `mpimark`, and through links to it every `osu_*` program.

use std::process::ExitCode;

use mpimark::cli::{self, Request};
use mpimark::commands;

fn main() -> ExitCode {
    let outcome = cli::parse(std::env::args_os()).and_then(|request| match request {
        Request::Print(text) => commands::print(&text),
        Request::Features(request) => commands::features(request),
        Request::List => commands::list(),
        Request::Install(prefix) => commands::install(&prefix),
        Request::Check(request) => commands::check(request),
        Request::Hosts { as_json } => commands::hosts(as_json),
        Request::Run(request) => commands::run(*request),
        Request::Compare(request) => commands::compare(request),
        Request::Report(request) => commands::report(request),
        Request::Benchmark(request) => commands::benchmark(*request),
    });
    commands::conclude(outcome)
}
