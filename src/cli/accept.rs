//! The command line of `accept`, and those of its steps.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, Command, FromArgMatches};

use super::check::CheckRequest;
use super::launching::{self, HostOptions, RunRequest};
use super::links::{self, LinksRequest};
use crate::error::{Error, Result};

const SURVEY: &str = "latency,bw,bibw,mbw_mr,put_bw,barrier,bcast,allreduce,alltoall";

#[derive(Args)]
pub struct AcceptRequest {
    /// The folder for the results and the page
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Bounds on benchmarks and links, as a TOML file
    #[arg(long, value_name = "FILE")]
    pub limits: Option<PathBuf>,
    /// Accept the failures in this earlier check.json
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// Count a regression from this earlier results.json as a finding
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// The checks to run: names, groups or globs [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    checks: Vec<String>,
    /// The benchmarks to run, beside those that --limits names: names, families or globs
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = SURVEY)]
    survey: Vec<String>,
    /// The survey's message sizes, as MIN:MAX [default: each benchmark's own]
    #[arg(short = 'm', long, value_name = "SIZES")]
    message_size: Option<String>,
    /// Repeat the survey in fresh launches [default: 1, or as many as --baseline has]
    #[arg(long, value_name = "K", value_parser = launching::launches)]
    launches: Option<usize>,
    /// How far below the typical bandwidth a link counts as slow [default: as links]
    #[arg(long, value_name = "PERCENT", value_parser = links::percent)]
    tolerance: Option<f64>,
    /// Run only this many rounds of links [default: all]
    #[arg(long, value_name = "K", value_parser = links::rounds)]
    rounds: Option<usize>,
    #[command(flatten)]
    pub hosts: HostOptions,
}

/// A command line in the making.
struct Words(Vec<OsString>);

impl Words {
    fn with(mut self, flag: &str, value: Option<impl Into<OsString>>) -> Self {
        let word = |value: OsString| OsString::from_iter([format!("--{flag}=").into(), value]);
        self.0.extend(value.map(Into::into).map(word));
        self
    }

    fn with_number(self, flag: &str, number: Option<impl ToString>) -> Self {
        self.with(flag, number.map(|number| number.to_string()))
    }

    fn with_patterns<'a>(mut self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.extend(["--"].into_iter().chain(patterns.into_iter().map(str::trim)).map(Into::into));
        self
    }

    fn parse<T: Args + FromArgMatches>(self) -> Result<T> {
        let matches = T::augment_args(Command::new("step")).try_get_matches_from(self.0);
        matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(Error::bug)
    }
}

impl AcceptRequest {
    /// What all steps share.
    fn step(&self, command: &str, file: &Path, cut_off: &[String]) -> Words {
        let HostOptions { placement, launcher } = &self.hosts;
        let words = Words(vec![command.into()])
            .with("output", Some(file))
            .with_number("ranks", placement.ranks.iter().flatten().next())
            .with_number("nodes", placement.nodes.iter().flatten().next())
            .with_number("per-node", placement.per_node)
            .with("launcher", launcher.command.as_ref())
            .with_number("timeout", launcher.timeout.map(|timeout| timeout.as_secs_f64()));
        cut_off.iter().fold(words, |words, host| words.with("without", Some(host)))
    }

    pub fn check(&self, file: &Path, cut_off: &[String]) -> Result<CheckRequest> {
        let words = self.step("check", file, cut_off).with("expect", self.expect.as_ref());
        words.with_patterns(self.checks.iter().map(String::as_str)).parse()
    }

    pub fn links(&self, file: &Path, cut_off: &[String], has_limits: bool) -> Result<LinksRequest> {
        let words =
            self.step("links", file, cut_off).with("limits", self.limits.as_ref().filter(|_| has_limits));
        words.with_number("tolerance", self.tolerance).with_number("rounds", self.rounds).parse()
    }

    /// `limited` are the benchmarks that have limits, and `launches` applies unless the user gave a count.
    pub fn survey(
        &self,
        file: &Path,
        cut_off: &[String],
        limited: &[&str],
        launches: usize,
    ) -> Result<RunRequest> {
        let Words(words) = self
            .step("run", file, cut_off)
            .with("limits", self.limits.as_ref().filter(|_| !limited.is_empty()))
            .with("message-size", self.message_size.as_ref())
            .with_number("launches", self.launches.or(Some(launches)))
            .with_patterns(self.survey.iter().map(String::as_str).chain(limited.iter().copied()));
        let matches = launching::run_command().try_get_matches_from(&words).map_err(Error::bug)?;
        launching::run_request(&matches, &words)
    }
}
