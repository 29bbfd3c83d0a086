//! Works through a list of tasks in as few launches as their casualties allow.
//!
//! What counts is what the ranks report. A launcher's exit status does not: some return 0 after a rank has
//! died, and some never return.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::channel::Message;
use super::launcher::Launcher;
use super::watch::{Heard, Watch};
use crate::error::{Error, Kind, Result};
use crate::results::{Row, Run};

/// A launcher may first have to wait for its nodes.
const STARTUP_PATIENCE: Duration = Duration::from_secs(60);

pub enum Casualty {
    Error(Error),
    /// With what was printed.
    Crash(String),
    Hang(Duration),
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
    /// May come after `done`, if the task had a launch to itself and MPI then failed to end.
    fn lost(&mut self, task: &str, casualty: Casualty) -> Result<()>;
}

pub struct Supervisor {
    launcher: Launcher,
    /// The command line of a rank, to which `--worker` and its tasks are added.
    arguments: Vec<OsString>,
    patience: Duration,
    interrupted: Arc<AtomicBool>,
    has_ever_started: bool,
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
}

impl Supervisor {
    pub fn new(launcher: Launcher, arguments: Vec<OsString>, patience: Duration) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, interrupted.clone()).map_err(Error::usage)?;
        }
        Ok(Self { launcher, arguments, patience, interrupted, has_ever_started: false })
    }

    /// Every task is done or lost when this returns `Ok`. With `may_not_start`, ranks that fail to start
    /// are a casualty of the first task; otherwise they mean that the launcher does not work.
    pub fn perform(&mut self, tasks: &[&str], may_not_start: bool, tracker: &mut dyn Tracker) -> Result<()> {
        let mut remaining = tasks.to_vec();
        while !remaining.is_empty() {
            let mut course = Course::default();
            let casualty = self.launch(&remaining, &mut course, tracker)?;
            self.has_ever_started |= course.ranks > 0;
            let (suspect, was_alone) = (remaining[course.furthest], remaining.len() == 1);
            remaining.retain(|task| !course.done.iter().any(|done| done == task));

            match casualty {
                Some(Casualty::Error(error)) if error.kind == Kind::Usage && course.ranks == 0 => {
                    return Err(error);
                }
                Some(casualty) if !self.has_ever_started && !may_not_start => {
                    let hint = "check that it starts MPI programs here, or name another with --launcher";
                    return Err(Error::usage(format!(
                        "{} started no ranks; {hint}. It {casualty}",
                        self.launcher.program()
                    )));
                }
                // It may be the victim of an earlier task, and is tried again with a fresh library.
                Some(_) if course.is_tainted && remaining.contains(&suspect) => {}
                Some(casualty) if was_alone || remaining.contains(&suspect) => {
                    remaining.retain(|&task| task != suspect);
                    tracker.lost(suspect, casualty)?;
                }
                Some(casualty) if remaining.is_empty() && !course.is_tainted => {
                    crate::error::warn(format_args!("after its last task, {suspect}, the job {casualty}"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn launch(
        &self,
        tasks: &[&str],
        course: &mut Course,
        tracker: &mut dyn Tracker,
    ) -> Result<Option<Casualty>> {
        let mut command = self.launcher.command()?;
        command.args(&self.arguments).arg(format!("--worker={}", tasks.join(",")));
        let mut watch = Watch::start(command).map_err(|error| {
            Error::usage(format!(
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
            let patience = if course.ranks > 0 { self.patience } else { self.patience.max(STARTUP_PATIENCE) };
            let message = match heard {
                Heard::Message(message) => message,
                Heard::Nothing if last_heard.elapsed() < patience => continue,
                Heard::Nothing => return Ok(Some(Casualty::Hang(patience))),
                Heard::Garble => {
                    let how = "a rank's report was cut short, or other output on stdout cut into it";
                    return Ok(Some(Casualty::Crash(how.into())));
                }
                Heard::End => return Ok(Some(Casualty::Crash(describe_crash(&mut watch)))),
            };
            match message {
                Message::Fatal(error) => return Ok(Some(Casualty::Error(error))),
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
                Message::Row(row) => tracker.row(*row)?,
                Message::Done(task, outcome) => {
                    course.is_tainted |= outcome.as_ref().is_err_and(|error| error.kind == Kind::Finding);
                    tracker.done(&task, outcome)?;
                    course.done.push(task);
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

fn describe_crash(watch: &mut Watch) -> String {
    const LINES: usize = 12;

    let how = match watch.exit_status() {
        Some(status) => format!("the launcher ended with {status}"),
        None => "a rank ended and left the others waiting".into(),
    };
    watch.chatter().take(LINES).fold(how, |text, line| format!("{text}\n{:.160}", line.trim()))
}
