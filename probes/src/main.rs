//! `mpimark-probe`: reports what an MPI library has.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use mpimark_probe::{Error, Format, Mpi, Probe, Report};

const AFTER_HELP: &str = "\
Without --mpicc, the MPI is the first of: MPICC, MPI_PKG_CONFIG, Cray's cc, CRAY_MPICH_DIR,
mpicc on PATH, pkg-config. CC, CFLAGS and LDFLAGS apply. No probe is ever run.

A LIST holds symbols, features, mpi-4.0, mpi-4.1 or mpi-5.0, separated by commas, in any case.
By default nothing is required and nothing is disabled: all that is found is on.

Exit status: 0 success, 1 an unmet requirement, 2 bad usage or a broken toolchain.";

fn command() -> Command {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let repeatable = |name, value, help| option(name, value, help).action(ArgAction::Append);
    let switch = |name, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    let formats = PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>());
    Command::new("mpimark-probe")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Reports which MPI symbols a library has, by compiling and linking a probe for each")
        .after_help(AFTER_HELP)
        .args([
            option("mpicc", "PATH", "The compiler wrapper of the MPI to probe"),
            option("format", "FORMAT", "How to write the report").value_parser(formats).default_value("text"),
            repeatable("require", "LIST", "Fail unless all of these are available"),
            repeatable("disable", "LIST", "Report these as switched off"),
            repeatable("symbol", "NAME", "Probe this name besides the catalogue's"),
            switch("isolated", "Build one program a symbol, as the slow reference"),
            switch("verbose", "List every symbol, with the reason for its verdict").short('v'),
        ])
}

fn main() -> ExitCode {
    let arguments = command().get_matches();
    let outcome = probe(&arguments).and_then(|report| {
        let format = arguments.get_one("format").copied().unwrap_or_default();
        let written = io::stdout().write_all(report.render(format, arguments.get_flag("verbose")).as_bytes());
        report.require(&values(&arguments, "require").join(",")).map(|()| written)
    });
    let (message, status) = match outcome {
        Err(error) => (error.to_string(), error.exit_status()),
        Ok(Err(error)) if error.kind() != ErrorKind::BrokenPipe => {
            (format!("cannot write the report: {error}"), 2)
        }
        Ok(_) => return ExitCode::SUCCESS,
    };
    eprintln!("mpimark-probe: {message}");
    ExitCode::from(status)
}

fn probe(arguments: &ArgMatches) -> Result<Report, Error> {
    let mpi = arguments.get_one::<String>("mpicc").map_or_else(Mpi::find, |path| Mpi::from_wrapper(path))?;
    let probe = Probe::new(&mpi).isolated(arguments.get_flag("isolated"));
    let mut report = values(arguments, "symbol").into_iter().fold(probe, Probe::symbol).run()?.report;
    report.disable(&values(arguments, "disable").join(","))?;
    Ok(report)
}

fn values(arguments: &ArgMatches, name: &str) -> Vec<String> {
    arguments.get_many(name).into_iter().flatten().cloned().collect()
}
