//! The order of the launches, and the ranks that each has.

use std::time::{Duration, Instant};

use super::ledger::Ledger;
use super::searching::{Purpose, search};
use super::task::CheckTask;
use crate::checks::generated::{Pool, Search};
use crate::checks::{Check, Launch, PLAIN_START, Ranks, Reproduction};
use crate::cli::CheckRequest;
use crate::error::Result;
use crate::launch::{Batch, LauncherCommand, Placement, ProcessLauncher, Progress, Supervisor, Tracker};
use crate::mpi::Startup;

/// Enough for two groups of two, and for an odd group beside a rank that takes no part.
const CROWD: usize = 4;

/// The user's ranks. On a lone machine where the user has named none, checks that need a crowd get one.
pub struct Placements {
    pub usual: Placement,
    crowd: Placement,
}

impl Placements {
    pub fn new(usual: Placement, command: &LauncherCommand) -> Self {
        let is_free = usual.is_fallback && command.hosts().is_empty();
        Self {
            crowd: Placement { ranks: if is_free { Some(CROWD) } else { usual.ranks }, ..usual.clone() },
            usual,
        }
    }

    pub fn of(&self, check: &Check) -> &Placement {
        let needs_crowd = check.pool().is_some() || matches!(check.ranks, Ranks::Few { fewest: 3.. });
        if needs_crowd { &self.crowd } else { &self.usual }
    }
}

pub struct Launches<'l, 'a> {
    pub supervisor: Supervisor<ProcessLauncher>,
    pub placements: &'l Placements,
    pub request: &'l CheckRequest,
    pub ledger: &'l mut Ledger<'a>,
}

impl Launches<'_, '_> {
    pub fn perform(&mut self, checks: &[&Check]) -> Result<()> {
        let deadline =
            self.request.minutes.map(|minutes| Instant::now() + Duration::from_secs_f64(60.0 * minutes));
        let mut present = Vec::new();
        for &check in checks {
            match check.is_present() {
                Ok(()) => present.push(check),
                Err(error) => self.ledger.done(&task(check), Err(error))?,
            }
        }
        self.ledger.progress = Progress::new(present.len());
        let (usual, crowded): (Vec<_>, _) =
            present.iter().partition(|it| *self.placements.of(it) == self.placements.usual);
        self.perform_on(usual, deadline)?;
        self.perform_on(crowded, deadline)?;
        present.iter().try_for_each(|check| self.look_for_reproducer(check))
    }

    /// These checks have one placement.
    fn perform_on(&mut self, checks: Vec<&Check>, deadline: Option<Instant>) -> Result<()> {
        let Some(placement) = checks.first().map(|check| self.placements.of(check)) else { return Ok(()) };
        let is_shared = |check: &Check| matches!(check.launch, Launch::Shared(_) | Launch::Tools);
        let (generated, mut others): (Vec<&Check>, Vec<_>) =
            checks.iter().partition(|check| check.pool().is_some());
        others.sort_by_key(|check| check.launch);
        // A control, to tell a launcher that does not work from a way of starting MPI that does not. Its verdict
        // is reported only if it was selected, and then it is run again.
        if others.iter().chain(&generated).next().is_some_and(|first| first.startup() != Startup::PLAIN) {
            let tasks = &[CheckTask::Check(PLAIN_START.into())];
            self.supervisor
                .perform(Batch { tasks, placement, tests_start: true, tests_end: true }, self.ledger)?;
        }
        for batch in others.chunk_by(|a, b| is_shared(a) && a.launch == b.launch) {
            let tasks: &[_] = &Vec::from_iter(batch.iter().map(|check| task(check)));
            let (tests_start, tests_end) =
                (batch[0].startup() != Startup::PLAIN || !is_shared(batch[0]), !is_shared(batch[0]));
            self.supervisor.perform(Batch { tasks, placement, tests_start, tests_end }, self.ledger)?;
        }
        self.search_pools(
            &Vec::from_iter(generated.iter().filter_map(|check| check.pool())),
            placement,
            deadline,
        )
    }

    /// The first round is always whole. Further ones draw new cases until the deadline.
    fn search_pools(
        &mut self,
        pools: &[&Pool],
        placement: &Placement,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let mut known = Search::default();
        let has_time =
            |&round: &u64| round == 0 || deadline.is_some_and(|deadline| Instant::now() < deadline);
        for round in (0..).take_while(|_| !pools.is_empty()).take_while(has_time) {
            for is_session in [false, true] {
                let pools =
                    pools.iter().filter(|pool| pool.is_session == is_session).map(|&pool| pool.clone());
                let next = known.followed_by(pools.collect(), self.request.seed, round);
                let purpose = Purpose::Verdicts(deadline.filter(|_| round > 0));
                known = search(&mut self.supervisor, placement, self.ledger, (next, is_session), purpose)?;
            }
        }
        Ok(())
    }

    /// A check in Rust has no C of its own. A generated case with the same calls stands in for it.
    fn look_for_reproducer(&mut self, check: &Check) -> Result<()> {
        let Reproduction::Like(pool) = &check.reproduction else { return Ok(()) };
        if self.ledger.awaits_reproducer(&check.name) {
            let pools = vec![Pool { name: check.name.clone(), ..pool.clone() }];
            let next = (Search::default().followed_by(pools, self.request.seed, 0), false);
            search(&mut self.supervisor, &self.placements.usual, self.ledger, next, Purpose::Reproducer)?;
        }
        if self.ledger.awaits_reproducer(&check.name) {
            self.ledger
                .warning(&format!("no generated case fails as {} does, so it has no reproducer", check.name));
        }
        Ok(())
    }
}

fn task(check: &Check) -> CheckTask {
    CheckTask::Check(check.name.clone())
}
