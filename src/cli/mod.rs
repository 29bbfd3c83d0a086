//! The command line. OMB's spellings end here, as typed options.

mod accept;
mod arguments;
mod check;
mod features;
mod flags;
mod hosts;
mod launching;
mod links;
mod options;
mod sides;
mod tune;
mod values;
mod verdicts;

use std::ffi::OsString;
use std::path::PathBuf;

pub use accept::AcceptRequest;
pub use arguments::omb_flags;
pub use check::CheckRequest;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};
pub use features::FeaturesRequest;
pub use hosts::{HostsFormat, HostsRequest};
pub use launching::{HostOptions, RunRequest};
pub use links::LinksRequest;
use mpimark_results::commands::{Compare, Report};
pub use options::Options;
use options::Subject;
pub use sides::{Side, TypedFlag};
pub use tune::TuneRequest;
pub use verdicts::VerdictFormat;

use crate::benchmarks::{self, Benchmark, Method};
use crate::error::{Error, Result};
use crate::{built, invocation, output};

pub enum Request {
    /// Help or the version.
    Print(String),
    Plain(Box<PlainCommand>),
    Run(Box<RunRequest>),
    Benchmark(Box<BenchmarkRequest>),
}

/// The commands that take none of the benchmarks' flags.
#[derive(Subcommand)]
pub enum PlainCommand {
    /// Show what the MPI library had when this program was built
    Features(FeaturesRequest),
    /// List every benchmark: enabled, or the symbols that it lacks
    List,
    /// Find out whether each feature that links also works; starts its own ranks
    Check(CheckRequest),
    /// Show each rank's host, binding and way of representing data, and the hosts that are set up differently
    Hosts(HostsRequest),
    /// Measure every pair of hosts, and name the host or the link that is slow; exit 1 on a suspect
    Links(LinksRequest),
    /// Accept a machine: features, hosts, check, links and a survey, with one page; exit 1 on any finding
    Accept(AcceptRequest),
    /// Race the library's collective algorithms, and write settings that choose the fastest
    Tune(TuneRequest),
    Compare(Compare),
    Report(Report),
    /// Install this program, OMB's tree of links, the feature report, manuals and completions
    Install {
        /// Where to install; under $DESTDIR if that is set
        prefix: PathBuf,
    },
}

pub struct BenchmarkRequest {
    pub benchmark: &'static Benchmark,
    pub options: Options,
}

pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Request> {
    let omb = invocation::omb_benchmark().map(|name| {
        benchmarks::find(&name)
            .ok_or_else(|| Error::usage(format!("no benchmark is called osu_{name}; see `mpimark list`")))
    });
    let (omb, words) = (omb.transpose()?, arguments::mark_placements(words.collect()));
    parse_words(omb, &words).map_err(|error| blame_single_dash(omb, &words).unwrap_or(error))
}

/// A word such as `-msglog` is read as `-m sglog`, and the error that follows may be about something else.
fn blame_single_dash(omb: Option<&'static Benchmark>, words: &[OsString]) -> Option<Error> {
    let (command, flags) = words.split_at_checked(if omb.is_some() { 1 } else { 2 })?;
    let error_of = |flags: &[OsString]| parse_words(omb, &[command, flags].concat()).err();
    flags.iter().enumerate().find_map(|(index, word)| {
        let name = word.to_str()?.strip_prefix('-')?;
        let looks_long = name.len() > 1 && name.chars().take(2).all(|it| it.is_ascii_alphabetic());
        // It may be several short flags, of which the last takes the next word.
        looks_long.then(|| error_of(&flags[index..flags.len().min(index + 2)]))??;
        let cause = error_of(&flags[index..=index])?;
        Some(Error::usage(format!(
            "-{name} is no flag of this command (long flags take two dashes; see --help). Read as short flags: {cause}"
        )))
    })
}

fn parse_words(omb: Option<&'static Benchmark>, words: &[OsString]) -> Result<Request> {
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
        (_, None) => Err(Error::usage(format!("a command is needed\n\n{}", program().render_help()))),
        (_, Some(("run", matches))) => Ok(Request::Run(launching::run_request(matches, &words[1..])?.into())),
        (_, Some((name, own))) => match benchmarks::find(name) {
            Some(benchmark) => benchmark_request(benchmark, Method::Own, own),
            None => {
                let mut command = PlainCommand::from_arg_matches(&matches).map_err(Error::usage)?;
                if let PlainCommand::Check(check) = &mut command {
                    check.flags =
                        sides::flags_for_sides(&CheckRequest::augment_args(Command::new("check")), own);
                }
                Ok(Request::Plain(command.into()))
            }
        },
    }
}

fn version() -> String {
    format!("{}, built against {}", env!("CARGO_PKG_VERSION"), built::library_name())
}

/// Every subcommand but the benchmarks is listed in the help.
pub fn program() -> Command {
    let benchmark = |benchmark: &Benchmark| {
        Command::new(benchmark.name.clone()).hide(true).defer(|command| {
            match benchmarks::find(command.get_name()) {
                Some(benchmark) => benchmark_command(command, benchmark, Method::Own),
                None => command,
            }
        })
    };
    PlainCommand::augment_subcommands(Command::new("mpimark").subcommand(launching::run_command()))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(version())
        .override_usage("mpimark COMMAND [OPTIONS]\n       mpiexec -n 2 mpimark BENCHMARK [OPTIONS]")
        .after_help(
            "`mpimark list` names the benchmarks, and `mpimark BENCHMARK --help` shows the flags of one.",
        )
        .subcommands(benchmarks::all().iter().map(benchmark))
}

fn benchmark_command(command: Command, benchmark: &'static Benchmark, method: Method) -> Command {
    let version = match method {
        Method::Omb => format!("(mpimark {}), with the output of OMB {}", version(), output::OMB_VERSION),
        Method::Own => version(),
    };
    let about = format!("{}\nTimes {}.", benchmark.title().trim_start_matches("OSU "), benchmark.timing_rule);
    let command = command.about(about).version(version).disable_version_flag(true);
    arguments::with_flags(command, Subject { benchmark: Some(benchmark), method })
        .arg(Arg::new("version").short('v').long("version").action(ArgAction::Version).help("Print version"))
}

fn benchmark_request(benchmark: &'static Benchmark, method: Method, matches: &ArgMatches) -> Result<Request> {
    let options = arguments::read(matches, Subject { benchmark: Some(benchmark), method })?;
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
