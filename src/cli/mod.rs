//! The command line. OMB's spellings end here, as typed options.

mod check;
mod compare;
mod features;
mod flags;
mod launching;
mod options;
mod report;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

pub use check::{CheckFormat, CheckRequest};
use clap::{Arg, ArgAction, ArgMatches, Command};
pub use compare::CompareRequest;
pub use features::FeaturesRequest;
pub use launching::RunRequest;
pub use options::Options;
use options::Subject;
pub use report::ReportRequest;

use crate::benchmarks::{self, Benchmark, Method};
use crate::error::{Error, Result};
use crate::{built, face, output};

pub enum Request {
    /// Help or the version.
    Print(String),
    Features(FeaturesRequest),
    List,
    Install(PathBuf),
    Check(CheckRequest),
    Hosts {
        as_json: bool,
    },
    Run(Box<RunRequest>),
    Compare(CompareRequest),
    Report(ReportRequest),
    Benchmark(Box<BenchmarkRequest>),
}

pub struct BenchmarkRequest {
    pub(crate) benchmark: &'static Benchmark,
    pub(crate) options: Options,
}

pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Request> {
    let words = options::mark_placements(words.collect());
    let omb = face::omb_benchmark().map(|name| {
        benchmarks::find(&name)
            .ok_or_else(|| Error::usage(format!("no benchmark is called osu_{name}; see `mpimark list`")))
    });
    let omb = omb.transpose()?;
    let command = omb.map_or_else(program, |benchmark| {
        benchmark_command(Command::new(format!("osu_{}", benchmark.name)), benchmark, Method::Omb)
    });

    let matches = match command.try_get_matches_from(words) {
        Ok(matches) => matches,
        Err(error) if !error.use_stderr() => return Ok(Request::Print(error.to_string())),
        Err(error) => return Err(Error::usage(error.to_string().trim_start_matches("error: ").trim_end())),
    };
    match (omb, matches.subcommand()) {
        (Some(benchmark), _) => benchmark_request(benchmark, Method::Omb, &matches),
        (_, Some(("features", matches))) => features::request(matches),
        (_, Some(("list", _))) => Ok(Request::List),
        (_, Some(("install", matches))) => {
            Ok(Request::Install(matches.get_one("prefix").cloned().unwrap_or_default()))
        }
        (_, Some(("check", matches))) => Ok(Request::Check(check::request(matches))),
        (_, Some(("hosts", matches))) => {
            Ok(Request::Hosts { as_json: matches.get_one("format") == Some(&true) })
        }
        (_, Some(("run", matches))) => Ok(Request::Run(launching::run_request(matches)?.into())),
        (_, Some(("compare", matches))) => compare::request(matches),
        (_, Some(("report", matches))) => Ok(report::request(matches)),
        (_, other) => match other.and_then(|(name, matches)| Some((benchmarks::find(name)?, matches))) {
            Some((benchmark, matches)) => benchmark_request(benchmark, Method::Own, matches),
            None => Err(Error::usage(format!("a command is needed\n\n{}", program().render_help()))),
        },
    }
}

fn version() -> String {
    format!("{}, built against {}", env!("CARGO_PKG_VERSION"), built::library_name())
}

/// Every subcommand but the benchmarks is listed in the help.
pub(crate) fn program() -> Command {
    let benchmark = |benchmark: &Benchmark| {
        Command::new(benchmark.name.clone()).hide(true).defer(|command| {
            match benchmarks::find(command.get_name()) {
                Some(benchmark) => benchmark_command(command, benchmark, Method::Own),
                None => command,
            }
        })
    };
    Command::new("mpimark")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(version())
        .override_usage("mpimark COMMAND [OPTIONS]\n       mpiexec -n 2 mpimark BENCHMARK [OPTIONS]")
        .after_help(
            "`mpimark list` names the benchmarks, and `mpimark BENCHMARK --help` shows the flags of one.",
        )
        .subcommand(features::command())
        .subcommand(Command::new("list").about("List every benchmark: enabled, or the symbols that it lacks"))
        .subcommand(check::command())
        .subcommand(hosts_command())
        .subcommand(launching::run_command())
        .subcommand(compare::command())
        .subcommand(report::command())
        .subcommand(install_command())
        .subcommands(benchmarks::all().iter().map(benchmark))
}

fn install_command() -> Command {
    Command::new("install")
        .about("Install this program, OMB's tree of links, the feature report, manuals and completions")
        .arg(
            Arg::new("prefix")
                .value_name("PREFIX")
                .required(true)
                .value_parser(clap::value_parser!(PathBuf))
                .help("Where to install; under $DESTDIR if that is set"),
        )
}

fn hosts_command() -> Command {
    Command::new("hosts")
        .about("Under a launcher, show each rank's host, binding and way of representing data")
        .arg(
            Arg::new("format")
                .long("format")
                .value_name("FORMAT")
                .value_parser(|text: &str| values::named(text, &[("text", false), ("json", true)]))
                .help("text or json [default: text]"),
        )
}

fn strings<'a>(matches: &'a ArgMatches, id: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    matches.get_many::<String>(id).into_iter().flatten().map(String::as_str)
}

fn benchmark_command(command: Command, benchmark: &'static Benchmark, method: Method) -> Command {
    let version = match method {
        Method::Omb => format!("(mpimark {}), with the output of OMB {}", version(), output::OMB_VERSION),
        Method::Own => version(),
    };
    let about =
        format!("{}\nTimes {}.", benchmark.title.trim_start_matches("OSU "), benchmark.family.timing_rule());
    let command = command.about(about).version(version).disable_version_flag(true);
    Subject { family: Some(benchmark.family), method }
        .add_flags(command)
        .arg(Arg::new("version").short('v').long("version").action(ArgAction::Version).help("Print version"))
}

fn benchmark_request(benchmark: &'static Benchmark, method: Method, matches: &ArgMatches) -> Result<Request> {
    let options = Subject { family: Some(benchmark.family), method }.read(matches)?;
    Ok(Request::Benchmark(Box::new(BenchmarkRequest { benchmark, options })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_benchmark_has_two_flags_with_one_name() {
        program().debug_assert();
        for benchmark in benchmarks::all() {
            benchmark_command(Command::new("osu"), benchmark, Method::Omb).debug_assert();
        }
    }
}
