//! The command line of `features`.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mpimark_probe::Format;

#[derive(Args)]
pub struct FeaturesRequest {
    /// How to print the report
    #[arg(long, ignore_case = true, default_value = "text")]
    #[arg(value_parser = PossibleValuesParser::new(Format::NAMES.to_vec()).try_map(|name| name.to_lowercase().parse::<Format>()))]
    pub format: Format,
    /// List every symbol with its verdict
    #[arg(short, long)]
    pub verbose: bool,
    /// Exit 1 unless these symbols, features or standards (mpi-4.0) are there [default: none]
    #[arg(long, value_name = "LIST")]
    pub require: Vec<String>,
}
