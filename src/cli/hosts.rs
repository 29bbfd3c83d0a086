//! The command line of `hosts`.

use clap::{Args, ValueEnum};

use super::launching::HostOptions;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum HostsFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct HostsRequest {
    /// How to print the survey
    #[arg(long, ignore_case = true, default_value = "text")]
    pub format: HostsFormat,
    /// Also list the library's performance variables, which --pvar can read
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub hosts: HostOptions,
}
