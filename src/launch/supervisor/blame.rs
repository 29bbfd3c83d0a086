//! Tells the faults of the launcher and the hosts from those of the library, and puts them into words.

use std::fmt::Display;
use std::time::Duration;

use mpimark_results::write::first_few;

use super::monitor::{Milestones, STARTUP_PATIENCE};
use super::probe::{Prober, SLACK};
use super::{Supervisor, search};
use crate::error::{Error, Result};
use crate::launch::command::is_same_host;
use crate::launch::launcher::Launcher;
use crate::launch::placement::Placement;
use crate::launch::tracker::{Casualty, LaunchFailure, Tracker};

/// The least time for MPI to start: once another launch has shown what it takes, and before that.
const SHORT_WAIT: Duration = Duration::from_secs(5);
const BLIND_WAIT: Duration = Duration::from_secs(8);
/// Of the hosts, or the ranges of ranks, in one message.
const MOST_NAMED: usize = 16;

/// How long a launch on this many hosts may take to start before a host is suspected.
fn short_patience(usual: Option<Duration>, hosts: usize) -> Duration {
    usual.map_or(BLIND_WAIT + Duration::from_millis(20) * hosts as u32, |usual| SHORT_WAIT.max(usual * SLACK))
}

impl<L: Launcher> Supervisor<L> {
    /// The hosts of this placement that the launcher or MPI cannot reach, or that cannot start this program, as
    /// the launcher's list names them. It takes two rounds of launches on 8 hosts and five on 10,000, each of
    /// 5 s or more. Straight after a [`LaunchFailure`] that named hosts, it gives those at once.
    ///
    /// It is empty if no host stands out, or no list of hosts is known.
    pub fn unreachable_hosts(&mut self, placement: &Placement) -> Result<Vec<String>> {
        let hosts = self.launcher.hosts(placement);
        if hosts.len() < 2 {
            return Ok(Vec::new());
        }
        if self.unreachable.is_empty() || *placement != self.placement {
            let (mut prober, mut usual) =
                (Prober::default(), self.known_start.as_ref().map(|start| start.took));
            self.adopt(placement);
            self.unreachable = search::unreachable(&hosts, |jobs| {
                let on = |hosts: &Vec<String>| Placement {
                    environment: placement.environment.clone(),
                    ..Placement::on(hosts.clone(), 1)
                };
                let largest = jobs.iter().map(Vec::len).max().unwrap_or(0);
                let patience = |slowest: Option<Duration>| {
                    usual = usual.max(slowest);
                    short_patience(usual, largest)
                };
                prober.probe(&mut self.launcher, &Vec::from_iter(jobs.iter().map(on)), patience)
            })?;
        }
        Ok(self.unreachable.clone())
    }

    /// The silence before MPI starts after which the hosts are searched. `None` if that would be of no use.
    pub(super) fn patience_before_search(&self) -> Option<Duration> {
        let (hosts, usual) =
            (self.launcher.hosts(&self.placement).len(), self.known_start.as_ref().map(|it| it.took));
        let patience = short_patience(usual, hosts);
        (hosts > 1 && !self.is_slow_to_start && patience < STARTUP_PATIENCE).then_some(patience)
    }

    /// A lost host or an ended allocation looks like a crash or a hang. So on a cluster, a casualty is a task's
    /// only if the same ranks can start again.
    pub(super) fn lose<T: Display>(
        &mut self,
        task: &T,
        casualty: Casualty,
        reached: &Milestones,
        tracker: &mut dyn Tracker<T>,
    ) -> Result<()> {
        let placement = [self.placement.clone()];
        let is_in_doubt =
            self.known_start.as_ref().filter(|start| start.is_on_cluster && casualty.may_be_the_librarys());
        let Some(short) = is_in_doubt.map(|start| short_patience(Some(start.took), 0)) else {
            return tracker.lost(task, casualty);
        };
        // One for both, so that the search goes on while a failed probe ends.
        let mut prober = Prober::default();
        let mut starts =
            |launcher: &mut L, patience| Ok::<_, Error>(prober.probe(launcher, &placement, |_| patience)?[0]);
        if starts(&mut self.launcher, short)?
            || (self.unreachable_hosts(&placement[0])?.is_empty()
                && starts(&mut self.launcher, STARTUP_PATIENCE)?)
        {
            return tracker.lost(task, casualty);
        }
        let how = format!("The job {}", reached.describe(&casualty));
        Err(self.give_up(
            task,
            "can no longer start the ranks, as when an allocation has ended",
            &how,
            reached,
            tracker,
        ))
    }

    /// The error that ends all work. `what` completes a sentence about the launcher, in case no host is to blame.
    pub(super) fn give_up<T: Display>(
        &self,
        next: &T,
        what: &str,
        how: &str,
        reached: &Milestones,
        tracker: &mut dyn Tracker<T>,
    ) -> Error {
        let launcher = self.launcher.name();
        let cause = if self.unreachable.is_empty() {
            format!("{launcher} {what}; check it, or name another with --launcher")
        } else {
            let hosts = first_few(&self.unreachable, MOST_NAMED);
            let stopped = self.stopped_ranks().filter(|_| reached.ranks.is_some());
            let stopped = stopped.map(|ranks| format!(", where {ranks} stopped")).unwrap_or_default();
            format!(
                "{launcher} cannot run an MPI job on {hosts}{stopped}; check the network and the program there"
            )
        };
        let error = Error::launcher(format!("{next} and what follows were not run: {cause}. {how}"));
        tracker.launch_failed(&LaunchFailure { unreachable: self.unreachable.clone() });
        error
    }

    /// Such as `ranks 4-7, 12`.
    fn stopped_ranks(&self) -> Option<String> {
        let is_lost = |host: &str| self.unreachable.iter().any(|lost| is_same_host(lost, host));
        let hosts = (0usize..).zip(&self.known_start.as_ref()?.host_of_rank);
        let ranks: Vec<usize> = hosts.filter(|(_, host)| is_lost(host)).map(|(rank, _)| rank).collect();
        let ranges = ranks.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
            [first, .., last] => format!("{first}-{last}"),
            _ => range[0].to_string(),
        });
        let noun = if ranks.len() == 1 { "rank" } else { "ranks" };
        (!ranks.is_empty()).then(|| format!("{noun} {}", first_few(&Vec::from_iter(ranges), MOST_NAMED)))
    }
}
