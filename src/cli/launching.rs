//! The command line of `run`, and the part that it shares with `check`: both start their own ranks.

use std::time::Duration;

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::arguments::{read, with_flags};
use super::options::{Options, Subject};
use super::values::{Parsed, number};
use crate::benchmarks::Method;
use crate::error::{Error, Result};
use crate::launch::LauncherCommand;

const SELECTION: Subject = Subject { benchmark: None, method: Method::Own };

#[derive(Args)]
pub struct LaunchOptions {
    /// Names, globs, or families such as pt2pt, collective and one-sided [default: all]
    #[arg(value_name = "PATTERN")]
    pub patterns: Vec<String>,
    /// Ranks to start [default: 2]
    #[arg(short = 'n', long, value_parser = |text: &str| number(text, 1..=i32::MAX as usize))]
    pub ranks: Option<usize>,
    /// What starts the ranks, such as "srun -N 2" [default: the MPI's own mpiexec]
    #[arg(long = "launcher", value_name = "COMMAND")]
    pub command: Option<String>,
    /// Time without progress that counts as a hang [default: 20, and more for long rows; 620 with -c]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The encoded assignment of a rank that a supervisor has started.
    #[arg(long, hide = true)]
    pub worker: Option<String>,
}

fn seconds(text: &str) -> Parsed<Duration> {
    number(text, 0.1..=1e7).map(Duration::from_secs_f64)
}

impl LaunchOptions {
    /// Whether the user has said how to start ranks.
    pub fn names_a_launch(&self) -> bool {
        self.ranks.is_some() || self.command.is_some()
    }

    pub fn launcher(&self) -> Result<LauncherCommand> {
        LauncherCommand::new(self.command.as_deref(), self.ranks)
    }
}

pub struct RunRequest {
    pub launch: LaunchOptions,
    pub launches: usize,
    pub options: Options,
}

/// The flags of `run` that are not those of the benchmarks.
#[derive(Args)]
struct RunFlags {
    #[command(flatten)]
    launch: LaunchOptions,
    /// Repeat in fresh launches and shuffled order; from 6 on, intervals rest on them
    #[arg(long, value_name = "K", default_value = "1", value_parser = |text: &str| number(text, 1..=10_000usize))]
    launches: usize,
}

pub fn run_command() -> Command {
    with_flags(RunFlags::augment_args(Command::new("run")), SELECTION)
        .about("Run a selection of benchmarks, starting the ranks or inside a launcher")
        .after_help("A flag of the benchmarks applies to those that take it.")
}

pub fn run_request(matches: &ArgMatches) -> Result<RunRequest> {
    let RunFlags { launch, launches } = RunFlags::from_arg_matches(matches).map_err(Error::usage)?;
    Ok(RunRequest { launch, launches, options: read(matches, SELECTION)? })
}
