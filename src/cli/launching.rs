//! The command lines of `run` and `check`, which start their own ranks.

use std::time::Duration;

use clap::{Arg, ArgMatches, Command};

use super::options::{Options, Subject};
use super::strings;
use super::values::{Parsed, number};
use crate::benchmarks::Method;
use crate::error::Result;
use crate::launch::Launcher;

const SELECTION: Subject = Subject { family: None, method: Method::Own };

pub struct LaunchOptions {
    pub patterns: Vec<String>,
    pub ranks: Option<usize>,
    pub command: Option<String>,
    pub timeout: Option<Duration>,
    /// The tasks of a rank that a supervisor has started.
    pub worker: Option<Vec<String>>,
}

pub struct RunRequest {
    pub(crate) launch: LaunchOptions,
    pub(crate) launches: usize,
    pub(crate) options: Options,
}

fn seconds(text: &str) -> Parsed<Duration> {
    number(text, 0.1..=1e7).map(Duration::from_secs_f64)
}

impl LaunchOptions {
    pub fn arguments(patterns: &'static str, fewest_ranks: usize, default_timeout: &str) -> [Arg; 5] {
        [
            Arg::new("patterns").value_name("PATTERN").num_args(0..).help(patterns),
            Arg::new("ranks")
                .short('n')
                .long("ranks")
                .value_name("RANKS")
                .value_parser(move |text: &str| number(text, fewest_ranks..=i32::MAX as usize))
                .help(format!("Ranks to start [default: {}]", Launcher::DEFAULT_RANKS)),
            Arg::new("launcher")
                .long("launcher")
                .value_name("COMMAND")
                .help("What starts the ranks, such as \"srun -N 2\" [default: the MPI's own mpiexec]"),
            Arg::new("timeout")
                .long("timeout")
                .value_name("SECONDS")
                .value_parser(seconds)
                .help(format!("Time without progress that counts as a hang [default: {default_timeout}]")),
            Arg::new("worker").long("worker").value_delimiter(',').hide(true),
        ]
    }

    pub fn read(matches: &ArgMatches) -> Self {
        Self {
            patterns: strings(matches, "patterns").map(str::to_owned).collect(),
            ranks: matches.get_one("ranks").copied(),
            command: matches.get_one("launcher").cloned(),
            timeout: matches.get_one("timeout").copied(),
            worker: matches.get_many("worker").map(|tasks| tasks.cloned().collect()),
        }
    }

    /// Whether the user has said how to start ranks.
    pub fn names_a_launch(&self) -> bool {
        self.ranks.is_some() || self.command.is_some()
    }

    pub fn launcher(&self) -> Result<Launcher> {
        Launcher::new(self.command.as_deref(), self.ranks)
    }
}

pub fn run_command() -> Command {
    let patterns = "Names, globs, or families such as pt2pt, collective and one-sided [default: all]";
    let command = Command::new("run")
        .about("Run a selection of benchmarks, starting the ranks or inside a launcher")
        .after_help("A flag of the benchmarks applies to those that take it.")
        .args(LaunchOptions::arguments(patterns, 1, "20, and more for long rows; 620 with -c"))
        .arg(
            Arg::new("launches")
                .long("launches")
                .value_name("K")
                .value_parser(|text: &str| number(text, 1..=10_000usize))
                .default_value("1")
                .help("Repeat in fresh launches and shuffled order; from 6 on, intervals rest on them"),
        );
    SELECTION.add_flags(command)
}

pub fn run_request(matches: &ArgMatches) -> Result<RunRequest> {
    let launches = matches.get_one("launches").copied().unwrap_or(1);
    Ok(RunRequest { launch: LaunchOptions::read(matches), launches, options: SELECTION.read(matches)? })
}
