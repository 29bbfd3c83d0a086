//! The command line of `check`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::launching::LaunchOptions;
use super::values::named;
use crate::check::PATIENCE;

#[derive(Clone, Copy, Default)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    Junit,
}

const FORMATS: &[(&str, CheckFormat)] =
    &[("text", CheckFormat::Text), ("json", CheckFormat::Json), ("junit", CheckFormat::Junit)];

pub struct CheckRequest {
    pub(crate) launch: LaunchOptions,
    pub(crate) format: CheckFormat,
    pub(crate) output: Option<PathBuf>,
    pub(crate) expect: Option<PathBuf>,
    pub(crate) verbose: bool,
    pub(crate) list: bool,
    pub(crate) assume_gpu_aware: bool,
}

pub fn command() -> Command {
    let patterns =
        "Names, groups such as persistent, globs, or symbols such as MPI_Bcast_init [default: all]";
    let file = |name| Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf));
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    Command::new("check")
        .about("Find out whether each feature that links also works; starts its own ranks")
        .args(LaunchOptions::arguments(patterns, 2, &PATIENCE.as_secs().to_string()))
        .args([
            Arg::new("format")
                .long("format")
                .value_name("FORMAT")
                .value_parser(|text: &str| named(text, FORMATS))
                .help("text, json or junit [default: text; with -o, junit for .xml and otherwise json]"),
            file("output").short('o').help("Write the results to a file, and the text to stdout"),
            file("expect").help("Accept the failures in this earlier JSON result"),
            switch("assume-gpu-aware")
                .help("Run the GPU checks although the library does not say that it is CUDA-aware"),
            switch("verbose").short('v').help("List every check, not each group"),
            switch("list").help("Name the checks and their symbols, and run none"),
        ])
}

pub fn request(matches: &ArgMatches) -> CheckRequest {
    let output: Option<PathBuf> = matches.get_one("output").cloned();
    let by_name = output.as_ref().map(|file| match file.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("xml") => CheckFormat::Junit,
        _ => CheckFormat::Json,
    });
    CheckRequest {
        launch: LaunchOptions::read(matches),
        format: matches.get_one("format").copied().or(by_name).unwrap_or_default(),
        output,
        expect: matches.get_one("expect").cloned(),
        verbose: matches.get_flag("verbose"),
        list: matches.get_flag("list"),
        assume_gpu_aware: matches.get_flag("assume-gpu-aware"),
    }
}
