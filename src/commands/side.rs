//! One side of an experiment as a command of its own. Any build of mpimark can serve, since all that passes
//! between the two is flags and a file of results.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mpimark_results::Stored;
use tempfile::TempDir;

use crate::cli::{Side, TypedFlag};
use crate::error::{Error, Kind, Result};
use crate::launch::{Ended, LauncherCommand, ProcessLauncher, is_command, vary_flags};

pub struct SideRunner {
    launcher: ProcessLauncher,
    folder: TempDir,
    known_warnings: HashSet<String>,
}

/// What a side's command has left. It may have both results and an error.
pub struct SideOutcome {
    pub stored: Option<Stored>,
    /// Unless it ran to its end, whatever it found.
    pub error: Option<Error>,
    /// Those that no side has given before.
    pub warnings: Vec<String>,
}

/// Fails on a program that is not there, before any side has run.
pub fn check_program(side: &Side) -> Result<()> {
    let Some(program) = &side.program else { return Ok(()) };
    match program.exists() || is_command(program, std::env::var_os("PATH")) {
        true => Ok(()),
        false => Err(Error::usage(format!("--side: there is no {}", program.display()))),
    }
}

impl SideRunner {
    pub fn new(command: LauncherCommand) -> Result<Self> {
        let folder = TempDir::with_prefix("mpimark-sides-");
        let folder = folder.map_err(|error| Error::machine(error).about("cannot make a temporary folder"))?;
        Ok(Self {
            launcher: ProcessLauncher::new(command, Vec::new())?,
            folder,
            known_warnings: HashSet::new(),
        })
    }

    /// A bare name is a file here if there is one, and otherwise a command.
    fn program(&self, side: &Side) -> PathBuf {
        match &side.program {
            Some(program) if program.is_file() => Path::new(".").join(program),
            Some(command) => command.clone(),
            None => self.launcher.own_program().into(),
        }
    }

    pub fn run<'f>(
        &mut self,
        side: &Side,
        command: &str,
        flags: impl Iterator<Item = &'f TypedFlag>,
        patterns: &[String],
    ) -> SideOutcome {
        let file = self.folder.path().join("results.json");
        let mut words = vec![command.into(), "-o".into(), file.clone().into_os_string()];
        words.extend(flags.map(TypedFlag::word));
        words.extend(
            vary_flags(&side.environment).chain(["--".into()]).chain(patterns.to_vec()).map(OsString::from),
        );

        // The side watches its own ranks for hangs.
        let ended = self.launcher.run_foreign(None, &self.program(side), &words, Duration::MAX);
        let stored = mpimark_results::read(&file).ok();
        // It is absent if the side wrote none.
        let _ = std::fs::remove_file(file);
        let lines = ended.iter().flat_map(|ended| &ended.lines);
        let warnings = lines.filter_map(|line| line.strip_prefix("mpimark: warning: "));
        let warnings = warnings.filter(|&text| self.known_warnings.insert(text.into()));
        let warnings = warnings.map(|text| format!("{}: {text}", side.label)).collect();
        let error = match ended {
            Ok(ended) => (!stored.as_ref().is_some_and(Stored::is_complete)).then(|| failure(&ended)),
            Err(error) => Some(error),
        };
        let about_side =
            |error: Error| if error.kind == Kind::Interrupted { error } else { error.about(&side.label) };
        SideOutcome { stored, error: error.map(about_side), warnings }
    }
}

/// In the side's own words, if it has any.
fn failure(Ended { status, lines }: &Ended) -> Error {
    const LINES_SHOWN: usize = 10;

    let is_error = |line: &String| line.starts_with("mpimark: ") && !line.starts_with("mpimark: warning: ");
    let first = lines.iter().position(is_error).unwrap_or(lines.len().saturating_sub(LINES_SHOWN));
    let words = Vec::from_iter(lines[first..].iter().take(LINES_SHOWN).cloned()).join("\n");
    let kind = match status.and_then(|status| status.code()) {
        Some(77) => Kind::Lacking,
        Some(130) => Kind::Interrupted,
        _ => Kind::Launcher,
    };
    match words.strip_prefix("mpimark: ") {
        Some(message) => Error::new(kind, message),
        None => {
            Error::new(kind, format!("it wrote no results; is it a build of mpimark?\n{words}").trim_end())
        }
    }
}
