//! Works through a list of tasks in as few launches as their casualties allow.
//!
//! What counts is what the ranks report. A launcher's exit status does not: some return 0 after a rank has
//! died, and some never return.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::channel::Message;
use super::launcher::Launcher;
use super::watch::{Heard, Watch};
use crate::error::{Error, Kind, Result, warn};
use crate::surroundings::own_status;
use mpimark_results::{Row, Run};

/// A launcher may first have to wait for its nodes.
const STARTUP_PATIENCE: Duration = Duration::from_secs(60);
/// A launcher merges the ranks' output in any order, so one rank's fatal error can overtake another's results.
const PATIENCE_AFTER_FATAL: Duration = Duration::from_secs(2);

pub enum Casualty {
    Error(Error),
    /// With what was printed.
    Crash(String),
    Hang(Duration),
}

impl Casualty {
    /// Completes a sentence about the job.
    fn predicate(&self) -> String {
        match self {
            Self::Error(error) => format!("failed: {error}"),
            _ => self.to_string(),
        }
    }
}

impl Display for Casualty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Error(error) => error.fmt(f),
            Self::Crash(how) => write!(f, "crashed: {how}"),
            Self::Hang(patience) => {
                write!(f, "hung: no progress for {} s (see --timeout)", patience.as_secs_f64())
            }
        }
    }
}

/// Hears how the tasks fare.
pub trait Tracker {
    fn started(&mut self, run: Run) -> Result<()>;
    fn begun(&mut self, task: &str);
    fn row(&mut self, _row: Row) -> Result<()> {
        Ok(())
    }
    fn done(&mut self, task: &str, outcome: Result<String>) -> Result<()>;
    /// May come after `done`, if how MPI ends counts and it ended badly.
    fn lost(&mut self, task: &str, casualty: Casualty) -> Result<()>;
}

pub struct Supervisor {
    launcher: Launcher,
    /// The command line of a rank, to which `--worker` and its tasks are added.
    arguments: Vec<OsString>,
    patience: Duration,
    interrupted: Arc<AtomicBool>,
    has_ever_started: bool,
    warnings: HashSet<String>,
}

/// How far a launch has got.
#[derive(Default)]
struct Course {
    ranks: usize,
    finished: usize,
    done: Vec<String>,
    /// The furthest task that any rank has begun.
    furthest: usize,
    /// A task found wrong data, so the library's state is not to be trusted.
    is_tainted: bool,
    /// The furthest task has delivered results, which a second try would deliver again.
    has_rows: bool,
    /// The first error for which a rank aborted the job. Later ones are its consequences.
    fatal: Option<Error>,
}

impl Supervisor {
    pub fn new(launcher: Launcher, arguments: Vec<OsString>, patience: Duration) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)) {
            signal_hook::flag::register(signal, interrupted.clone()).map_err(Error::usage)?;
        }
        Ok(Self {
            launcher,
            arguments,
            patience,
            interrupted,
            has_ever_started: false,
            warnings: HashSet::new(),
        })
    }

    /// Every task is done or lost when this returns `Ok`. If `ending_counts`, a casualty after the last task
    /// is that task's.
    pub fn perform(&mut self, tasks: &[&str], ending_counts: bool, tracker: &mut dyn Tracker) -> Result<()> {
        let (mut remaining, mut false_starts) = (tasks.to_vec(), 0);
        while !remaining.is_empty() {
            let mut course = Course::default();
            let ending = self.launch(&remaining, &mut course, tracker)?;
            self.has_ever_started |= course.ranks > 0;
            let Some(casualty) = course.fatal.map(Casualty::Error).or(ending) else { break };
            false_starts = if course.ranks > 0 { 0 } else { false_starts + 1 };
            let suspect = remaining[course.furthest];
            remaining.retain(|task| !course.done.iter().any(|done| done == task));

            // Once ranks have started, one failure to is the doing of the task's way of starting MPI.
            if false_starts > usize::from(self.has_ever_started) {
                let (launcher, hint) = (self.launcher.program(), "check it, or name another with --launcher");
                return Err(Error::launcher(format!(
                    "{launcher} started no ranks; {hint}. It {}",
                    casualty.predicate()
                )));
            }
            if remaining.contains(&suspect) {
                // After wrong data it may be the victim of an earlier task, and gets a fresh library.
                if !course.is_tainted || course.has_rows {
                    remaining.retain(|&task| task != suspect);
                    tracker.lost(suspect, casualty)?;
                }
            } else if remaining.is_empty() && !course.is_tainted {
                match ending_counts {
                    true => tracker.lost(suspect, casualty)?,
                    false => {
                        warn(format_args!("after its last task, {suspect}, the job {}", casualty.predicate()))
                    }
                }
            }
        }
        Ok(())
    }

    fn launch(
        &mut self,
        tasks: &[&str],
        course: &mut Course,
        tracker: &mut dyn Tracker,
    ) -> Result<Option<Casualty>> {
        let mut command = self.launcher.command()?;
        // Straight after the subcommand, where no `--` can make a pattern of it.
        let (subcommand, rest) = self.arguments.split_at(1);
        command.args(subcommand).arg(format!("--worker={}", tasks.join(","))).args(rest);
        let mut watch = Watch::start(command).map_err(|error| {
            Error::launcher(format!(
                "cannot run {}: {error}; name a launcher with --launcher",
                self.launcher.program()
            ))
        })?;

        let mut last_heard = Instant::now();
        loop {
            let heard = watch.listen();
            if self.interrupted.load(Ordering::Relaxed) {
                return Err(Error::new(Kind::Interrupted, "interrupted"));
            }
            let patience = match course {
                Course { fatal: Some(_), .. } => PATIENCE_AFTER_FATAL,
                Course { ranks: 0, .. } => self.patience.max(STARTUP_PATIENCE),
                _ => self.patience,
            };
            let message = match heard {
                Heard::Message(message) => message,
                Heard::Nothing if last_heard.elapsed() < patience => continue,
                Heard::Nothing => return Ok(Some(Casualty::Hang(patience))),
                Heard::Warning(text) => {
                    if self.warnings.insert(text.clone()) {
                        warn(text);
                    }
                    continue;
                }
                Heard::Garble => {
                    let how = "a rank's report was cut short, or other output on stdout cut into it";
                    return Ok(Some(Casualty::Crash(how.into())));
                }
                Heard::End => return Ok(Some(Casualty::Crash(describe_crash(&mut watch)))),
            };
            match message {
                Message::Fatal(error) => {
                    course.fatal.get_or_insert(error);
                }
                Message::Started(run) => {
                    course.ranks = run.ranks;
                    tracker.started(*run)?;
                }
                Message::Begin(task) => {
                    let index = tasks.iter().position(|&known| known == task).unwrap_or(0);
                    if index >= course.furthest {
                        course.furthest = index;
                        tracker.begun(&task);
                    }
                }
                Message::Row(row) => {
                    course.has_rows = true;
                    tracker.row(*row)?;
                }
                Message::Done(task, outcome) => {
                    course.is_tainted |= outcome.as_ref().is_err_and(|error| error.kind == Kind::Finding);
                    tracker.done(&task, outcome)?;
                    course.done.push(task);
                    course.has_rows = false;
                }
                Message::Finished => course.finished += 1,
                Message::Alive { .. } | Message::Progress => {}
            }
            if course.done.len() == tasks.len() && course.finished >= course.ranks {
                watch.exit_status();
                return Ok(None);
            }
            last_heard = Instant::now();
        }
    }
}

/// Whether SIGHUP is ignored. Catching it would undo that, for the launcher too.
fn is_under_nohup() -> bool {
    let ignored = own_status("SigIgn").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
    ignored.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}

fn describe_crash(watch: &mut Watch) -> String {
    const LINES: usize = 12;

    let how = match watch.exit_status() {
        Some(status) => format!("the launcher ended with {status}"),
        None => "a rank ended and left the others waiting".into(),
    };
    watch.chatter().take(LINES).fold(how, |text, line| format!("{text}\n{:.160}", line.trim()))
}
