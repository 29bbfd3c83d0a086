//! `cargo xtask bench`: measures mpimark beside its peers, and prints the tables of `docs/figures.md`.

mod cluster;
mod machine;
mod pairs;
mod parts;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, Parser};

use machine::Machine;
use parts::{Bench, PARTS, Part};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure mpimark beside its peers, the sides taking turns. Run it on an idle machine
    Bench(Options),
}

#[derive(Args)]
pub struct Options {
    /// What to measure
    #[arg(value_name = "PART", value_parser = part_names())]
    #[arg(default_values = ["latency", "agreement", "imb", "survey", "check"])]
    parts: Vec<String>,
    /// How often each side runs [default: each part's own]
    #[arg(long, value_name = "N")]
    pairs: Option<NonZeroUsize>,
    /// An mpimark that is already built for the part's library [default: a release build of this checkout]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Timed iterations in validated-bw and validated [default: 10, or 1000 at 8 bytes]
    #[arg(short, long, value_name = "N")]
    iterations: Option<u64>,
    /// Untimed iterations in validated-bw and validated [default: 5, or 10 at 8 bytes]
    #[arg(short = 'x', long, value_name = "N")]
    warmup: Option<u64>,
    /// The benchmarks of validated, such as bw,allreduce [default: all that OMB validates]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
}

fn part_names() -> PossibleValuesParser {
    let value =
        |part: &Part| PossibleValue::new(part.name).help(format!("{} [pairs: {}]", part.about, part.pairs));
    PossibleValuesParser::new(PARTS.iter().map(value))
}

fn main() -> Result<()> {
    let Task::Bench(mut options) = Task::parse();
    options.program = options.program.map(std::path::absolute).transpose()?;
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;

    let mut heading = "";
    for part in options.parts.iter().filter_map(|name| PARTS.iter().find(|part| part.name == name)) {
        let machine = Machine::with(part.library)?;
        if std::mem::replace(&mut heading, part.heading) != part.heading {
            println!("\n{heading}");
        }
        let pairs = options.pairs.map_or(part.pairs, NonZeroUsize::get);
        (part.measure)(&Bench { machine, pairs, options: &options })?;
    }
    Ok(())
}
