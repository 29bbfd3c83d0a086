//! The command line of `links`.

use std::path::PathBuf;

use clap::Args;
use mpimark_results::links::{MOST_HOSTS, TOLERANCE};

use super::launching::HostOptions;
use super::values::{Parsed, accelerator, block, number};
use super::verdicts::VerdictOptions;
use crate::benchmarks::Accelerator;

#[derive(Args)]
#[command(mut_arg("ranks", |ranks| ranks.help("Ranks to start; one on each host takes part [default: one on each host]")))]
pub struct LinksRequest {
    /// The bytes of a message in the bandwidth test [default: 1M, or the size that --limits names]
    #[arg(short = 'm', long, value_name = "SIZE", value_parser = block)]
    pub message_size: Option<usize>,
    /// How far below the typical bandwidth a link counts as slow
    #[arg(long, value_name = "PERCENT", default_value_t = TOLERANCE * 100.0, value_parser = percent)]
    pub tolerance: f64,
    /// Run only this many rounds, each of which covers the hosts [default: all, about one for each host]
    #[arg(long, value_name = "K", value_parser = rounds)]
    pub rounds: Option<usize>,
    /// Also exit 1 if a link is past a bound in this TOML file
    #[arg(long, value_name = "FILE")]
    pub limits: Option<PathBuf>,
    /// Put the buffers on a `cuda`, `rocm` or `sycl` GPU, or in `managed` memory [default: host memory]
    #[arg(short = 'd', long, value_name = "KIND", value_parser = |text: &str| accelerator(None, text))]
    pub accelerator: Option<Accelerator>,
    /// With -d, go ahead although the library does not say that it is GPU-aware
    #[arg(long)]
    pub assume_gpu_aware: bool,
    #[command(flatten)]
    pub verdicts: VerdictOptions,
    #[command(flatten)]
    pub hosts: HostOptions,
}

pub fn percent(text: &str) -> Parsed<f64> {
    number(text.trim().trim_end_matches('%'), 1.0..=99.0)
}

/// Fewer than three could not tell a slow host from its partners.
pub fn rounds(text: &str) -> Parsed<usize> {
    number(text, 3..=MOST_HOSTS)
}
