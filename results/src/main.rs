//! `mpimark-results`: the commands of mpimark that need no MPI.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use mpimark_results::ErrorKind;
use mpimark_results::commands::{Compare, Report};

#[derive(Parser)]
#[command(name = "mpimark-results", version, about)]
enum Command {
    Compare(Compare),
    Report(Report),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compare(compare) => compare.run(),
        Command::Report(report) => report.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.kind != ErrorKind::OutputClosed {
        // With stderr gone there is nowhere left to complain.
        let _ = writeln!(io::stderr(), "mpimark: {error}");
    }
    error.kind.exit_status().into()
}
