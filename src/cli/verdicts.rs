//! Where `check` and `links` write their verdicts, and in which format.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
pub enum VerdictFormat {
    Text,
    Json,
    Junit,
}

#[derive(Args)]
pub struct VerdictOptions {
    /// How to write the results [default: text; with -o, junit for .xml and otherwise json]
    #[arg(long, ignore_case = true)]
    format: Option<VerdictFormat>,
    /// Write the results to a file, and the text to stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl VerdictOptions {
    pub fn format(&self) -> VerdictFormat {
        self.format.unwrap_or(match self.output.as_ref().map(|file| file.extension()) {
            None => VerdictFormat::Text,
            Some(Some(extension)) if extension.eq_ignore_ascii_case("xml") => VerdictFormat::Junit,
            Some(_) => VerdictFormat::Json,
        })
    }
}
