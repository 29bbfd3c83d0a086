//! The command line of `check`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Arg, Args, ValueEnum};

use super::launching::LaunchOptions;
use super::values::number;
use crate::checks::PATIENCE;
use crate::launch::{MOST_HOSTS, MOST_RANKS};

#[derive(Clone, Copy, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Junit,
}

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
    /// How to write the results [default: text; with -o, junit for .xml and otherwise json]
    #[arg(long, ignore_case = true)]
    format: Option<CheckFormat>,
    /// Write the results to a file, and the text to stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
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

/// A check has one verdict, so it takes no list of counts.
fn one_count(flag: Arg, range: RangeInclusive<usize>, help: &'static str) -> Arg {
    flag.value_name("N")
        .help(help)
        .value_parser(move |text: &str| number(text, range.clone()).map(|count| vec![count]))
}

impl CheckRequest {
    pub fn format(&self) -> CheckFormat {
        self.format.unwrap_or(match self.output.as_ref().map(|file| file.extension()) {
            None => CheckFormat::Text,
            Some(Some(extension)) if extension.eq_ignore_ascii_case("xml") => CheckFormat::Junit,
            Some(_) => CheckFormat::Json,
        })
    }
}
