//! The command line of `tune`.

use std::path::PathBuf;

use clap::Args;

use super::launching::LaunchOptions;
use super::values::{self, number};
use crate::benchmarks::Sizes;

#[derive(Args)]
#[command(mut_arg("patterns", |patterns| patterns.value_name("COLLECTIVE").help("Names or globs [default: all for which the library has choices]")))]
pub struct TuneRequest {
    #[command(flatten)]
    pub launch: LaunchOptions,
    /// Sizes in bytes
    #[arg(short = 'm', long, value_name = "[MIN:]MAX[:FACTOR]", default_value = "4:1M:4", value_parser = values::sizes)]
    pub message_size: Sizes,
    /// The folder for env.sh and the library's rules; all hosts must share it
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Stop after this long, with what has been learnt by then
    #[arg(long, value_name = "M", value_parser = |text: &str| number(text, 0.0..=100_000.0))]
    pub minutes: Option<f64>,
    /// Longest time to sample one row for
    #[arg(long, value_name = "MS", default_value = "10", value_parser = |text: &str| number(text, 0.1..=60_000.0))]
    pub budget: f64,
}
