//! One function for each thing that the program does.

mod benchmark;
mod check;
mod compare;
mod features;
mod hosts;
mod install;
mod report;
mod run;

use std::process::ExitCode;
use std::time::Duration;

pub use benchmark::benchmark;
pub use check::check;
pub use compare::compare;
pub use features::{features, list};
pub use hosts::hosts;
pub use install::install;
pub use report::report;
pub use run::run;

use crate::error::{Kind, Result, tell};
use crate::launch::surroundings;
use crate::output;

/// Prints once, however many ranks a launcher started.
pub fn print(text: &str) -> Result<()> {
    if surroundings::is_first() { output::print(text) } else { Ok(()) }
}

pub fn conclude(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if !error.shared && error.kind != Kind::OutputClosed {
        if surroundings::is_first() {
            tell(&error);
        } else {
            // A launcher kills the whole job at the first failure: let the first rank have its say.
            std::thread::sleep(Duration::from_millis(500));
        }
    }
    error.exit_status().into()
}
