//! `mpimark-probe`: reports what an MPI library has.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use mpimark_probe::diff::Diff;
use mpimark_probe::{Error, Format, Mpi, Probe, input};

const AFTER_HELP: &str = "\
Unless an option names it, the MPI is the first of: MPICC, MPI_PKG_CONFIG, a wrapper in CC, Cray's cc,
CRAY_MPICH_DIR, mpicc on PATH, pkg-config, MPI_HOME, MPI_ROOT. CC, CPPFLAGS, CFLAGS and LDFLAGS apply.
No probe is ever run.

A LIST holds symbols, features or versions (mpi-1.0 to mpi-5.0), separated by commas, in any case.
By default nothing is required and nothing is disabled: all that is found is on.

Exit status: 0 success, 1 an unmet requirement, 2 bad usage or a broken toolchain.";

const DIFF_HELP: &str = "\
Two reports give lists of what was gained and lost. More give a Markdown table of where they differ.

Exit status: 0 no loss, 1 a report lacks something that an earlier one has, 2 bad usage or a bad file.";

fn command() -> Command {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let repeatable = |name, value, help| option(name, value, help).action(ArgAction::Append);
    let switch = |name, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    let flags =
        |name, help| repeatable(name, "FLAGS", help).allow_hyphen_values(true).conflicts_with("mpicc");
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
        .next_help_heading("Which MPI")
        .args([
            option("mpicc", "PATH", "Its compiler wrapper"),
            flags("cflags", "Its flags for compiling, as your build system found them"),
            flags("libs", "Its flags for linking"),
            option("meson", "DIR", "The one that this Meson build folder uses")
                .conflicts_with_all(["mpicc", "cflags", "libs"]),
        ])
        .next_help_heading("Questions besides the catalogue's")
        .args([
            repeatable("symbol", "NAME", "Is there this procedure, constant or type?"),
            repeatable("symbols-from", "FILE", "The same for each name in the file"),
            repeatable("sizeof", "TYPE", "How many bytes has this type?"),
            repeatable("value", "NAME", "What is this integer constant?"),
            repeatable("compiles", "NAME=FILE", "Does this C file compile and link?"),
            switch("bindings", "Do mpif.h, use mpi, use mpi_f08 and C++ compile and link?"),
        ])
        .next_help_heading("The report")
        .args([
            option("format", "FORMAT", "How to write it").value_parser(formats).default_value("text"),
            option("prefix", "TEXT", "Put this before each name of c-header and cmake"),
            repeatable("require", "LIST", "Fail unless all of these are available"),
            repeatable("disable", "LIST", "Report these as switched off"),
            switch("isolated", "Build one program a symbol, as the slow reference"),
            switch("verbose", "List every answer, with its reason").short('v'),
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
    let all = |name| values(arguments, name).into_iter();
    let listed =
        all("symbols-from").map(|file| input::symbols(&file)).collect::<Result<Vec<_>, _>>()?.concat();
    let snippets = all("compiles").map(|it| input::snippet(&it)).collect::<Result<Vec<_>, _>>()?;

    let mpi = mpi(arguments)?;
    mpi.notes().iter().for_each(|note| eprintln!("mpimark-probe: note: {note}"));
    let probe =
        Probe::new(&mpi).isolated(arguments.get_flag("isolated")).bindings(arguments.get_flag("bindings"));
    let probe = all("symbol").chain(listed.clone()).fold(probe, Probe::symbol);
    let probe = all("value").fold(all("sizeof").fold(probe, Probe::size_of), Probe::value_of);
    let probe = snippets.into_iter().fold(probe, |probe, (name, code)| probe.compiles(name, code));
    let mut report = probe.run()?.report;
    input::check_letter_case(&listed, &report)?;
    report.disable(&values(arguments, "disable").join(","))?;

    let format = arguments.get_one("format").copied().unwrap_or_default();
    let text = report.render_with_prefix(
        format,
        arguments.get_flag("verbose"),
        &String::from_iter(all("prefix")),
    )?;
    let status = print(&text, ExitCode::SUCCESS);
    report.require(&values(arguments, "require").join(",")).map(|()| status)
}

fn mpi(arguments: &ArgMatches) -> Result<Mpi, Error> {
    let flags = [values(arguments, "cflags"), values(arguments, "libs")].concat();
    match (arguments.get_one::<String>("mpicc"), arguments.get_one::<String>("meson")) {
        (Some(wrapper), _) => Mpi::from_wrapper(wrapper),
        (_, Some(folder)) => input::mpi_of_meson(folder),
        _ if flags.is_empty() => Mpi::find(),
        _ => input::mpi_of_flags(&flags),
    }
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
