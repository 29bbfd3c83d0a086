//! The arguments of `mpimark features`.

use clap::{Arg, ArgAction, ArgMatches, Command};
use mpimark_probe::Format;

use super::{Request, strings};
use crate::error::{Error, Result};

pub struct FeaturesRequest {
    pub(crate) format: Format,
    pub(crate) verbose: bool,
    pub(crate) require: String,
}

pub fn command() -> Command {
    Command::new("features").about("Show what the MPI library had when this program was built").args([
        Arg::new("format")
            .long("format")
            .value_name("FORMAT")
            .value_parser(Format::NAMES.to_vec())
            .ignore_case(true)
            .default_value("text")
            .help("How to print the report"),
        Arg::new("verbose")
            .long("verbose")
            .short('v')
            .action(ArgAction::SetTrue)
            .help("List every symbol with its verdict"),
        Arg::new("require")
            .long("require")
            .value_name("LIST")
            .action(ArgAction::Append)
            .help("Exit 1 unless these symbols, features or standards (mpi-4.0) are there [default: none]"),
    ])
}

pub fn request(matches: &ArgMatches) -> Result<Request> {
    Ok(Request::Features(FeaturesRequest {
        format: strings(matches, "format")
            .collect::<String>()
            .to_lowercase()
            .parse()
            .map_err(Error::usage)?,
        verbose: matches.get_flag("verbose"),
        require: strings(matches, "require").collect::<Vec<_>>().join(","),
    }))
}
