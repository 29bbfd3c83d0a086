//! The supervisor's side of a search: it follows the ranks case by case, and starts new ones after a casualty.

use std::time::{Duration, Instant};

use mpimark_results::Run;

use super::ledger::{Ledger, verdict_on_casualty};
use super::task::CheckTask;
use crate::checks::generated::{Failure, Finding, News, Search};
use crate::error::{Error, Kind, Result};
use crate::launch::{Batch, Casualty, Placement, ProcessLauncher, Supervisor, Tracker};

/// A case takes milliseconds. One that takes this long is suspected of a hang.
const SUSPICIOUS: Duration = Duration::from_millis(600);
/// What confirms that, for a case with little data in a fresh launch. Any other gets the full timeout.
const CONFIRMING: Duration = Duration::from_secs(3);

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The verdicts of its pools, with the time after which it draws no more cases.
    Verdicts(Option<Instant>),
    /// A case that stands for another check's failure.
    Reproducer,
}

struct Follower<'l, 'a> {
    ledger: &'l mut Ledger<'a>,
    purpose: Purpose,
    /// As the ranks of this launch were given it, and as they have it now.
    given: Search,
    search: Search,
    is_under_way: bool,
    /// A failure in the case under way, of which any casualty would be a consequence.
    failing: Option<Failure>,
}

/// Gives the search as it has ended.
pub fn search(
    supervisor: &mut Supervisor<ProcessLauncher>,
    placement: &Placement,
    ledger: &mut Ledger,
    (search, is_session): (Search, bool),
    purpose: Purpose,
) -> Result<Search> {
    let mut follower =
        Follower { ledger, purpose, given: search.clone(), search, is_under_way: false, failing: None };
    let deadline = if let Purpose::Verdicts(deadline) = purpose { deadline } else { None };
    while follower.search.pool().is_some() {
        let time_left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if time_left == Some(Duration::ZERO) && follower.search.is_drawing() {
            break;
        }
        follower.search.begin_launch();
        (follower.given, follower.is_under_way) = (follower.search.clone(), false);
        let tasks = &[CheckTask::Search { search: follower.given.clone().into(), is_session, time_left }];
        supervisor
            .perform(Batch { tasks, placement, tests_start: is_session, tests_end: false }, &mut follower)?;
    }
    Ok(follower.search)
}

impl Follower<'_, '_> {
    fn record(&mut self, failure: Option<Failure>) -> Result<()> {
        let name = self.pool_name();
        if let Some(finding) = self.search.record(failure) {
            self.enter(&finding)?;
        }
        if self.pool_name() != name {
            self.end_pool(&name, Ok(()));
        }
        Ok(())
    }

    fn pool_name(&self) -> String {
        self.search.pool().map(|pool| pool.name.clone()).unwrap_or_default()
    }

    fn enter(&mut self, finding: &Finding) -> Result<()> {
        match self.purpose {
            Purpose::Verdicts(_) => self.ledger.enter_finding(finding),
            Purpose::Reproducer => self.ledger.reproduce_by(finding),
        }
    }

    fn end_pool(&mut self, name: &str, outcome: Result<(), Failure>) {
        if self.purpose != Purpose::Reproducer {
            self.ledger.end_pool(name, outcome);
            self.ledger.progress.show(&self.pool_name());
        }
    }

    fn give_up_pool(&mut self, failure: Failure) {
        let name = self.pool_name();
        self.search.next_pool();
        self.end_pool(&name, Err(failure));
    }

    /// Whether the ranks are in a case, and not on their way out.
    fn is_in_case(&self) -> bool {
        self.is_under_way && self.search.pool().is_some() && !self.search.needs_fresh_launch()
    }
}

impl Tracker<CheckTask> for Follower<'_, '_> {
    fn started(&mut self, run: Run) -> Result<()> {
        // After a launcher's failure, the same task is given again.
        (self.search, self.failing) = (self.given.clone(), None);
        self.ledger.started(run)
    }

    fn begun(&mut self, _: &CheckTask) {
        self.ledger.progress.show(&self.pool_name());
    }

    fn note(&mut self, note: serde_json::Value) -> Result<()> {
        match serde_json::from_value(note).map_err(Error::bug)? {
            News::Begun(setting) => (self.search.setting, self.is_under_way) = (setting, true),
            News::Failing(failure) => self.failing = self.failing.take().or(Some(failure)),
            News::Tried(failure) => {
                self.failing = None;
                self.record(failure)?
            }
            News::Absent(detail) => {
                self.give_up_pool(Failure { verdict: mpimark_results::Verdict::Absent, detail })
            }
        }
        Ok(())
    }

    fn done(&mut self, _: &CheckTask, outcome: Result<String>) -> Result<()> {
        self.is_under_way = false;
        outcome.map(drop).or_else(|error| if error.kind == Kind::Finding { Ok(()) } else { Err(error) })
    }

    fn lost(&mut self, task: &CheckTask, casualty: Casualty) -> Result<()> {
        let failure =
            Failure { verdict: verdict_on_casualty(task, &casualty)?, detail: casualty.to_string() };
        if self.is_in_case() {
            let failure = self.failing.take().unwrap_or(failure);
            return self.record(Some(failure));
        }
        // MPI did not get as far as a case, and would not for any other.
        while !self.is_under_way && self.search.pool().is_some() {
            self.give_up_pool(failure.clone());
        }
        Ok(())
    }

    fn idle(&mut self) {
        self.ledger.idle();
    }

    fn patience(&self) -> Option<Duration> {
        let is_confirming = self.search.is_confirming();
        let needs_time = self.search.may_be_slow() || (is_confirming && self.ledger.has_users_timeout());
        // Once a call has failed, the case has its verdict, and the other ranks may wait for that call for ever.
        if !self.is_in_case() || (needs_time && self.failing.is_none()) {
            return None;
        }
        let usual = if is_confirming || needs_time { CONFIRMING } else { SUSPICIOUS };
        Some(usual * (1 << self.search.false_hangs.min(16)))
    }
}
