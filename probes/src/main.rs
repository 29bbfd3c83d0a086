//! `mpimark-probe`: reports what an MPI library has.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use mpimark_probe::diff::Diff;
use mpimark_probe::{Error, Format, Mpi, Probe};

const AFTER_HELP: &str = "\
Without --mpicc, the MPI is the first of: MPICC, MPI_PKG_CONFIG, Cray's cc, CRAY_MPICH_DIR,
mpicc on PATH, pkg-config. CC, CFLAGS and LDFLAGS apply. No probe is ever run.

A LIST holds symbols, features, mpi-4.0, mpi-4.1 or mpi-5.0, separated by commas, in any case.
By default nothing is required and nothing is disabled: all that is found is on.

Exit status: 0 success, 1 an unmet requirement, 2 bad usage or a broken toolchain.";

const DIFF_HELP: &str = "\
Two reports give lists of what was gained and lost. More give a Markdown table of where they differ.

Exit status: 0 no loss, 1 a report lacks something that an earlier one has, 2 bad usage or a bad file.";

fn command() -> Command {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let repeatable = |name, value, help| option(name, value, help).action(ArgAction::Append);
    let switch = |name, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    let formats = PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>());
    let reports = Arg::new("REPORT").help("What --format json wrote, oldest first").required(true);
    let diff = Command::new("diff")
        .about("Shows what was gained and lost between reports")
        .after_help(DIFF_HELP)
        .arg(reports.num_args(2..).value_parser(value_parser!(PathBuf)));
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
        .args_conflicts_with_subcommands(true)
        .disable_help_subcommand(true)
        .subcommand(diff)
}

fn main() -> ExitCode {
    let arguments = command().get_matches();
    let outcome = arguments.subcommand_matches("diff").map_or_else(|| probe(&arguments), diff);
    outcome.unwrap_or_else(|error| {
        eprintln!("mpimark-probe: {error}");
        ExitCode::from(error.exit_status())
    })
}

fn probe(arguments: &ArgMatches) -> Result<ExitCode, Error> {
    let mpi = arguments.get_one::<String>("mpicc").map_or_else(Mpi::find, |path| Mpi::from_wrapper(path))?;
    let probe = Probe::new(&mpi).isolated(arguments.get_flag("isolated"));
    let mut report = values(arguments, "symbol").into_iter().fold(probe, Probe::symbol).run()?.report;
    report.disable(&values(arguments, "disable").join(","))?;

    let format = arguments.get_one("format").copied().unwrap_or_default();
    let status = print(&report.render(format, arguments.get_flag("verbose")), ExitCode::SUCCESS);
    report.require(&values(arguments, "require").join(",")).map(|()| status)
}

fn diff(arguments: &ArgMatches) -> Result<ExitCode, Error> {
    let files: Vec<PathBuf> = arguments.get_many("REPORT").into_iter().flatten().cloned().collect();
    let diff = Diff::of_files(&files)?;
    Ok(print(&diff.render(), ExitCode::from(u8::from(diff.has_loss()))))
}

/// Gives `status` back unless the text cannot be written. A reader that has seen enough is no failure.
fn print(text: &str, status: ExitCode) -> ExitCode {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("mpimark-probe: cannot write the report: {error}");
            ExitCode::from(2)
        }
        _ => status,
    }
}

fn values(arguments: &ArgMatches, name: &str) -> Vec<String> {
    arguments.get_many(name).into_iter().flatten().cloned().collect()
}
