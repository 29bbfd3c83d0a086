//! The command line of `run`, and the part that it shares with the other commands that start their own ranks.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::arguments::{read, with_flags};
use super::options::{Options, Subject};
use super::sides::{SideOptions, TypedFlag, flags_for_sides};
use super::values::{Parsed, number};
use crate::benchmarks::Method;
use crate::error::{Error, Result};
use crate::launch::{LauncherCommand, MOST_HOSTS, MOST_PLACEMENTS, MOST_RANKS, Placement};

const LAUNCHING: &str = "Starting the ranks";
const SELECTION: Subject = Subject { benchmark: None, method: Method::Own };

#[derive(Args)]
pub struct LaunchOptions {
    /// Names, globs, or families such as pt2pt, collective and one-sided [default: all but io]
    #[arg(value_name = "PATTERN")]
    pub patterns: Vec<String>,
    #[command(flatten)]
    pub placement: PlacementOptions,
    #[command(flatten)]
    pub launcher: LauncherOptions,
}

// How many ranks to start, and where. A doc comment here would replace the help of a command that flattens it.
#[derive(Args, Clone, Default)]
pub struct PlacementOptions {
    /// Ranks to start; a list runs each count [default: all that the launcher has, or 2 on a lone machine]
    #[arg(help_heading = LAUNCHING, short = 'n', long, value_name = "N[,N...]", value_parser = |text: &str| counts(text, MOST_RANKS))]
    pub ranks: Option<Counts>,
    /// Hosts to use; a list runs each count [default: left to the launcher]
    #[arg(help_heading = LAUNCHING, long, value_name = "N[,N...]", value_parser = |text: &str| counts(text, MOST_HOSTS))]
    pub nodes: Option<Counts>,
    /// Ranks on each host [default: left to the launcher, or 1 with --nodes]
    #[arg(help_heading = LAUNCHING, long, value_name = "K", value_parser = |text: &str| number(text, 1..=MOST_RANKS))]
    pub per_node: Option<usize>,
    /// A host that an earlier step of `accept` found cut off.
    #[arg(long, hide = true)]
    pub without: Vec<String>,
}

/// An alias, because clap would take a plain `Vec` for a flag that is repeated.
pub type Counts = Vec<usize>;

// What every command takes that starts its own ranks.
#[derive(Args, Clone, Default)]
pub struct LauncherOptions {
    /// What starts the ranks, such as "srun -N 2" [default: the MPI's own mpiexec]
    #[arg(help_heading = LAUNCHING, long = "launcher", value_name = "COMMAND")]
    pub command: Option<String>,
    /// Time without progress that counts as a hang [default: 20, and more for long rows; 620 with -c]
    #[arg(help_heading = LAUNCHING, long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The encoded assignment of a rank that a supervisor has started.
    #[arg(long, hide = true)]
    pub worker: Option<String>,
}

fn seconds(text: &str) -> Parsed<Duration> {
    number(text, 0.1..=1e7).map(Duration::from_secs_f64)
}

pub fn launches(text: &str) -> Parsed<usize> {
    number(text, 1..=10_000)
}

fn counts(text: &str, most: usize) -> Parsed<Counts> {
    if text.split(',').count() > MOST_PLACEMENTS {
        return Err(format!("a list is limited to {MOST_PLACEMENTS} counts"));
    }
    text.split(',').map(|word| number(word, 1..=most)).collect()
}

/// For a command with one verdict, which takes no list of counts.
pub fn one_count(flag: Arg, range: RangeInclusive<usize>, help: &'static str) -> Arg {
    flag.value_name("N")
        .help(help)
        .value_parser(move |text: &str| number(text, range.clone()).map(|count| vec![count]))
}

// The ranks of a command that is about hosts.
#[derive(Args)]
#[command(
    mut_arg("ranks", |ranks| one_count(ranks, 1..=MOST_RANKS, "Ranks to start [default: left to the launcher]")),
    mut_arg("nodes", |nodes| one_count(nodes, 1..=MOST_HOSTS, "Hosts to use [default: all that the launcher has]")),
    mut_arg("timeout", |timeout| timeout.help("Time without progress that counts as a hang [default: 20, and more for long messages]")),
)]
pub struct HostOptions {
    #[command(flatten)]
    pub placement: PlacementOptions,
    #[command(flatten)]
    pub launcher: LauncherOptions,
}

impl HostOptions {
    /// Whether the user has said how to start ranks.
    pub fn names_a_launch(&self) -> bool {
        self.placement.has_counts() || self.launcher.command.is_some()
    }
}

impl LaunchOptions {
    /// Whether the user has said how to start ranks.
    pub fn names_a_launch(&self) -> bool {
        self.placement.has_counts() || self.launcher.command.is_some()
    }
}

impl PlacementOptions {
    pub fn has_counts(&self) -> bool {
        self.ranks.is_some() || self.nodes.is_some() || self.per_node.is_some()
    }

    /// The placements that the user asked for, of which there is at least one.
    pub fn placements(&self, launcher: &LauncherCommand) -> Result<Vec<Placement>> {
        let [ranks, nodes] = [&self.ranks, &self.nodes].map(|counts| counts.as_deref().unwrap_or_default());
        let placements = launcher.placements(ranks, nodes, self.per_node)?;
        placements.iter().map(|placement| launcher.without(placement, &self.without)).collect()
    }
}

impl LauncherOptions {
    /// The launcher, with the hosts that its flags, its host file or the allocation give it.
    pub fn command(&self) -> Result<LauncherCommand> {
        LauncherCommand::new(self.command.as_deref())
    }
}

pub struct RunRequest {
    pub launch: LaunchOptions,
    pub launches: Option<usize>,
    pub sides: SideOptions,
    /// Those that each of several sides is given.
    pub flags: Vec<TypedFlag>,
    pub limits: Option<PathBuf>,
    pub options: Options,
    /// From `run` on. They carry the settings to the ranks.
    pub words: Vec<OsString>,
}

impl RunRequest {
    /// With a single side.
    pub fn launches(&self) -> usize {
        self.launches.unwrap_or(1)
    }
}

/// The flags of `run` that are not those of the benchmarks.
#[derive(Args)]
struct RunFlags {
    #[command(flatten)]
    launch: LaunchOptions,
    /// Repeat in fresh launches and shuffled order; from 6 on, intervals rest on them [default: 1, or what the test of several sides needs]
    #[arg(long, value_name = "K", value_parser = launches)]
    launches: Option<usize>,
    #[command(flatten)]
    sides: SideOptions,
    /// Exit 1 if a row is past a bound in this TOML file
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
}

pub fn run_command() -> Command {
    with_flags(RunFlags::augment_args(Command::new("run")), SELECTION)
        .about("Run a selection of benchmarks, starting the ranks or inside a launcher")
        .after_help("A flag of the benchmarks applies to those that take it.")
}

pub fn run_request(matches: &ArgMatches, words: &[OsString]) -> Result<RunRequest> {
    let RunFlags { launch, launches, sides, limits } =
        RunFlags::from_arg_matches(matches).map_err(Error::usage)?;
    let (flags, options) = (flags_for_sides(&run_command(), matches), read(matches, SELECTION)?);
    Ok(RunRequest { launch, launches, sides, flags, limits, options, words: words.to_vec() })
}
