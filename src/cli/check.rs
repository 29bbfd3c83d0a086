//! The command line of `check`.

use std::path::PathBuf;

use clap::Args;

use super::launching::{LaunchOptions, one_count};
use super::sides::{SideOptions, TypedFlag};
use super::values::number;
use super::verdicts::VerdictOptions;
use crate::checks::PATIENCE;
use crate::launch::{MOST_HOSTS, MOST_RANKS};

#[derive(Args)]
#[command(
    mut_arg("patterns", |patterns| patterns.help("Names, groups such as persistent, globs, or symbols such as MPI_Bcast_init [default: all]")),
    mut_arg("ranks", |ranks| one_count(ranks, 2..=MOST_RANKS, "Ranks to start [default: all that the launcher has, or 2 to 4 on a lone machine]")),
    mut_arg("nodes", |nodes| one_count(nodes, 1..=MOST_HOSTS, "Hosts to use [default: left to the launcher]")),
    mut_arg("timeout", |timeout| timeout.help(format!("Time without progress that counts as a hang [default: {}]", PATIENCE.as_secs()))),
)]
pub struct CheckRequest {
    #[command(flatten)]
    pub launch: LaunchOptions,
    #[command(flatten)]
    pub verdicts: VerdictOptions,
    #[command(flatten)]
    pub sides: SideOptions,
    #[arg(skip)]
    pub flags: Vec<TypedFlag>,
    /// Accept the failures in this earlier JSON result
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// Draw other generated cases
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    /// Go on drawing generated cases until the command has run this long
    #[arg(long, value_name = "M", value_parser = |text: &str| number(text, 0.0..=100_000.0))]
    pub minutes: Option<f64>,
    /// Write a C program for each failure into this folder
    #[arg(long, value_name = "DIR")]
    pub reproducers: Option<PathBuf>,
    /// Where the checks of MPI-IO keep their files; all hosts must share it [default: the working folder]
    #[arg(long, value_name = "DIR")]
    pub scratch: Option<PathBuf>,
    /// The check that has spawned this process.
    #[arg(long, hide = true)]
    pub spawned: Option<String>,
    /// Run the GPU checks although the library does not say that it is GPU-aware
    #[arg(long)]
    pub assume_gpu_aware: bool,
    /// List every check, not each group
    #[arg(short, long)]
    pub verbose: bool,
    /// Name the checks and their symbols, and run none
    #[arg(long)]
    pub list: bool,
}
