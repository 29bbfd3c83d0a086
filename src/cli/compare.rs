//! The arguments of `mpimark compare`.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{Request, strings, values};
use crate::error::{Error, Result};

pub struct CompareRequest {
    pub(crate) old: PathBuf,
    pub(crate) new: PathBuf,
    pub(crate) threshold_percent: f64,
}

pub fn command() -> Command {
    let file = |name, help| Arg::new(name).required(true).value_parser(value_parser!(PathBuf)).help(help);
    Command::new("compare")
        .about("Show what has changed between two files of results; exit 1 on a regression")
        .after_help("Launches are the samples: write each file with `mpimark run --launches 8 -o FILE.json`.")
        .args([
            file("OLD", "The baseline: mpimark's JSON results, or OMB's text output"),
            file("NEW", "The results to judge, in either form"),
            Arg::new("threshold")
                .long("threshold")
                .value_name("PERCENT")
                .allow_negative_numbers(true)
                .default_value("5")
                .help("Flag only changes that are shown to be larger than this"),
        ])
}

pub fn request(matches: &ArgMatches) -> Result<Request> {
    let [old, new] = ["OLD", "NEW"].map(|name| matches.get_one(name).cloned().unwrap_or_default());
    let threshold: String = strings(matches, "threshold").collect();
    let threshold_percent = values::number(threshold.trim_end_matches('%'), 0.0..=1e6)
        .map_err(|why| Error::usage(why).about("--threshold"))?;
    Ok(Request::Compare(CompareRequest { old, new, threshold_percent }))
}
