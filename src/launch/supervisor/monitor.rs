//! Follows one launch to its end, and passes on what its ranks report.
//!
//! What counts is those reports. A launcher's exit status does not: some return 0 after a rank has died, and
//! some never return.

use std::collections::{HashSet, VecDeque};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::error::{Error, Kind, Result};
use crate::launch::launcher::{Event, Launch};
use crate::launch::placement::Placement;
use crate::launch::protocol::{Record, report_delay};
use crate::launch::tracker::{Casualty, Tracker};

/// A launcher may first have to wait for its nodes.
pub const STARTUP_PATIENCE: Duration = Duration::from_secs(60);
/// The silence that ends a launch after a failure. A launcher merges the ranks' output in any order, so news
/// of one rank's failure can overtake another's results.
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// After the last task, the ranks and then the launcher leave in their own time.
const PATIENCE_AT_END: Duration = Duration::from_secs(5);

pub enum Ending {
    /// With the launcher's status, if that was not 0 although the ranks had finished.
    Finished(Option<ExitStatus>),
    Casualty(Casualty),
    /// Completes a sentence about the launcher.
    LauncherFailure(String),
}

impl Ending {
    /// A sentence to follow one about the launcher.
    pub fn describe(&self, reached: &Milestones) -> String {
        match self {
            Self::Casualty(casualty) => format!("The job {}", reached.describe(casualty)),
            Self::LauncherFailure(how) => format!("It {how}"),
            Self::Finished(_) => "It ended early".into(),
        }
    }
}

/// How far a launch has got.
#[derive(Default)]
pub struct Milestones {
    /// Processes that the launcher has started.
    pub alive: usize,
    /// Known once MPI runs.
    pub ranks: Option<usize>,
    pub tasks_done: usize,
    /// Of the task under way.
    pub rows: usize,
    /// A task found wrong data, so the library's state is not to be trusted.
    pub is_tainted: bool,
    pub start: Option<Start>,
    /// The launcher has ended with a status other than 0.
    pub has_launcher_failed: bool,
    /// What the launcher and the ranks printed last, with a line break before each line.
    printed: String,
}

/// What a launch showed when MPI had started.
pub struct Start {
    pub took: Duration,
    pub host_of_rank: Vec<String>,
    /// It had several hosts, or a scheduler.
    pub is_on_cluster: bool,
}

impl Milestones {
    /// Completes a sentence about the job.
    pub fn describe(&self, casualty: &Casualty) -> String {
        // A crash has the printed lines already.
        casualty.predicate() + if matches!(casualty, Casualty::Hang(_)) { &self.printed } else { "" }
    }
}

pub struct Monitor<'a, T> {
    pub tasks: &'a [T],
    pub tracker: &'a mut dyn Tracker<T>,
    pub placement: &'a Placement,
    pub patience: Duration,
    /// The same until MPI has started.
    pub startup_patience: Duration,
    /// Rows of the first task that an earlier try has delivered.
    pub known_rows: usize,
    pub known_warnings: &'a mut HashSet<String>,
}

/// The signs that a launch is ending.
#[derive(Default)]
struct Signs {
    finished_ranks: usize,
    /// The first error for which a rank aborted the job. Later ones are its consequences.
    fatal: Option<Error>,
    has_rank_exited: bool,
    status: Option<ExitStatus>,
    has_output_ended: bool,
    /// The last lines that were no records.
    output: VecDeque<String>,
}

impl<T> Monitor<'_, T> {
    pub fn follow(&mut self, launch: &mut dyn Launch) -> Result<(Milestones, Ending)> {
        let (mut reached, mut signs) = (Milestones::default(), Signs::default());
        let (mut last_news, mut has_asked) = (launch.elapsed(), false);
        while !(signs.has_output_ended && signs.status.is_some()) {
            let event = launch.poll()?;
            let is_news = !matches!(event, None | Some(Event::Output(_) | Event::Record(Record::Warning(_))));
            match event {
                Some(Event::Record(record)) => {
                    self.pass_on(record, launch.elapsed(), &mut reached, &mut signs)?
                }
                Some(Event::Output(line)) => signs.remember(line),
                Some(Event::RecordLost) => {
                    let failure = "lost or damaged a part of the ranks' output".into();
                    return Ok((reached, Ending::LauncherFailure(failure)));
                }
                Some(Event::RankExited | Event::CannotExecute) => signs.has_rank_exited = true,
                Some(Event::LauncherExited(status)) => signs.status = Some(status),
                Some(Event::OutputEnded) => signs.has_output_ended = true,
                None => self.tracker.idle(),
            }
            let (silence, patience) = (launch.elapsed() - last_news, self.patience_now(&reached, &signs));
            // Also half-way, so that a job which is resumed has half of its time left.
            let asks = !is_news && (silence > patience || (silence > patience / 2 && !has_asked));
            has_asked |= asks;
            if is_news || (asks && launch.is_suspended()) {
                (last_news, has_asked) = (launch.elapsed(), false);
            } else if silence > patience {
                break;
            }
        }
        reached.has_launcher_failed = signs.status.is_some_and(|status| !status.success());
        reached.printed = signs.with_output(String::new());
        let ending = self.ending(&reached, signs);
        Ok((reached, ending))
    }

    fn pass_on(
        &mut self,
        record: Record,
        now: Duration,
        reached: &mut Milestones,
        signs: &mut Signs,
    ) -> Result<()> {
        match record {
            Record::Alive { .. } => reached.alive += 1,
            Record::Started(_) if reached.ranks.is_some() => {
                let cause = "the ranks run as separate jobs; name this MPI's own launcher with --launcher";
                return Err(Error::launcher(cause));
            }
            Record::Started(run) => {
                self.placement.verify(&run)?;
                reached.ranks = Some(run.ranks);
                reached.start = Some(Start {
                    took: now,
                    host_of_rank: run.binding.iter().map(|rank| rank.host.clone()).collect(),
                    is_on_cluster: run.hosts.len() > 1 || run.job_id.is_some(),
                });
                self.tracker.started(*run)?;
                self.tasks.iter().take(1).for_each(|task| self.tracker.begun(task));
            }
            Record::Row(row) => {
                reached.rows += 1;
                if reached.tasks_done > 0 || reached.rows > self.known_rows {
                    self.tracker.row(*row)?;
                }
            }
            Record::Links(links) => self.tracker.links(&links),
            Record::Note(note) => self.tracker.note(note)?,
            Record::Done(outcome) => {
                let Some((task, later)) = self.tasks[reached.tasks_done..].split_first() else {
                    return Ok(());
                };
                reached.is_tainted |= outcome.as_ref().is_err_and(|error| error.kind == Kind::Finding);
                (reached.tasks_done, reached.rows) = (reached.tasks_done + 1, 0);
                self.tracker.done(task, outcome)?;
                later.iter().take(1).for_each(|task| self.tracker.begun(task));
            }
            Record::Warning(text) if self.known_warnings.insert(text.clone()) => self.tracker.warning(&text),
            Record::Refused(error) => return Err(error),
            Record::Fatal(error) => signs.fatal = signs.fatal.take().or(Some(error)),
            Record::Finished => signs.finished_ranks += 1,
            Record::Progress | Record::Warning(_) => {}
        }
        Ok(())
    }

    fn has_finished(&self, reached: &Milestones, signs: &Signs) -> bool {
        reached.tasks_done == self.tasks.len() && signs.finished_ranks >= reached.ranks.unwrap_or(0).min(2)
    }

    fn patience_for_progress(&self, reached: &Milestones) -> Duration {
        match reached.ranks {
            Some(_) => self.tracker.patience().map_or(self.patience, |own| own.min(self.patience)),
            None => self.startup_patience,
        }
    }

    fn patience_now(&self, reached: &Milestones, signs: &Signs) -> Duration {
        let is_at_end = reached.tasks_done == self.tasks.len();
        if signs.fatal.is_some() || signs.status.is_some() || (signs.has_rank_exited && !is_at_end) {
            PATIENCE_AFTER_FAILURE
        } else if signs.has_rank_exited || self.has_finished(reached, signs) {
            PATIENCE_AT_END
        } else {
            self.patience_for_progress(reached) + report_delay(reached.alive.saturating_sub(1))
        }
    }

    fn ending(&self, reached: &Milestones, mut signs: Signs) -> Ending {
        if let Some(error) = signs.fatal.take() {
            return match error.kind {
                Kind::Launcher => Ending::LauncherFailure(format!("failed: {error}")),
                _ => Ending::Casualty(Casualty::Error(error)),
            };
        }
        match signs.status {
            status if self.has_finished(reached, &signs) => {
                Ending::Finished(status.filter(|it| !it.success()))
            }
            Some(status) if status.signal().is_some() || reached.alive == 0 => {
                Ending::LauncherFailure(signs.with_output(format!("ended with {status}")))
            }
            Some(status) => Ending::Casualty(Casualty::Crash(
                signs.with_output(format!("the launcher ended with {status}")),
            )),
            None if signs.has_rank_exited => Ending::Casualty(Casualty::Crash(
                signs.with_output("a rank ended and left the others waiting".into()),
            )),
            None => Ending::Casualty(Casualty::Hang(self.patience_for_progress(reached))),
        }
    }
}

impl Signs {
    fn remember(&mut self, line: String) {
        const KEPT: usize = 40;

        if line.contains(char::is_alphanumeric) && !self.output.contains(&line) {
            self.output.push_back(line);
        }
        self.output.drain(..self.output.len().saturating_sub(KEPT));
    }

    fn with_output(&self, summary: String) -> String {
        const SHOWN: usize = 12;

        self.output.iter().take(SHOWN).fold(summary, |text, line| format!("{text}\n{:.160}", line.trim()))
    }
}
