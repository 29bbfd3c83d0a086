//! A program that does not speak the supervisor's protocol: another build of mpimark, or one of OMB's.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use super::launcher::Event;
use super::placement::Placement;
use super::process::ProcessLauncher;
use crate::error::Result;

pub struct Ended {
    /// `None` if it fell silent, and was ended.
    pub status: Option<ExitStatus>,
    /// Of stdout and stderr.
    pub lines: Vec<String>,
}

impl ProcessLauncher {
    /// Runs a program under the launcher, or by itself if there is no placement. Like any launch, it ends with
    /// this process. `patience` is the silence that counts as a hang.
    pub fn run_foreign(
        &self,
        placement: Option<&Placement>,
        program: &Path,
        arguments: &[OsString],
        patience: Duration,
    ) -> Result<Ended> {
        /// For the rest of its output, which a daemon may keep open.
        const PATIENCE_AT_END: Duration = Duration::from_secs(2);

        let mut launch = self.start(placement, program, arguments)?;
        let (mut ended, mut has_output_ended) = (Ended { status: None, lines: Vec::new() }, false);
        let mut last_news = launch.elapsed();
        while !(has_output_ended && ended.status.is_some()) {
            let patience = if ended.status.is_some() { PATIENCE_AT_END } else { patience };
            match launch.poll()? {
                Some(Event::Output(line)) => ended.lines.push(line),
                Some(Event::LauncherExited(status)) => ended.status = Some(status),
                Some(Event::OutputEnded) => has_output_ended = true,
                None if launch.elapsed() - last_news > patience => break,
                _ => continue,
            }
            last_news = launch.elapsed();
        }
        Ok(ended)
    }
}
