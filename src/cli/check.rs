//! The command line of `check`.

use std::path::PathBuf;

use clap::Args;

use super::launching::{LaunchOptions, one_count};
use super::verdicts::VerdictOptions;
use crate::checks::PATIENCE;
use crate::launch::{MOST_HOSTS, MOST_RANKS};

#[derive(Args)]
#[command(
    mut_arg("patterns", |patterns| patterns.help("Names, groups such as persistent, globs, or symbols such as MPI_Bcast_init [default: all]")),
    mut_arg("ranks", |ranks| one_count(ranks, 2..=MOST_RANKS, "Ranks to start [default: all that the launcher has, or 2 on a lone machine]")),
    mut_arg("nodes", |nodes| one_count(nodes, 1..=MOST_HOSTS, "Hosts to use [default: left to the launcher]")),
    mut_arg("timeout", |timeout| timeout.help(format!("Time without progress that counts as a hang [default: {}]", PATIENCE.as_secs()))),
)]
pub struct CheckRequest {
    #[command(flatten)]
    pub launch: LaunchOptions,
    #[command(flatten)]
    pub verdicts: VerdictOptions,
    /// Accept the failures in this earlier JSON result
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// Run the GPU checks although the library does not say that it is CUDA-aware
    #[arg(long)]
    pub assume_gpu_aware: bool,
    /// List every check, not each group
    #[arg(short, long)]
    pub verbose: bool,
    /// Name the checks and their symbols, and run none
    #[arg(long)]
    pub list: bool,
}
