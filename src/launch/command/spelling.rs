//! Writes a placement in the launcher's dialect.

use std::io::{self, Write};

use tempfile::NamedTempFile;

use super::LauncherCommand;
use crate::launch::dialect::{self, Role};
use crate::launch::placement::Placement;
use crate::surroundings;

/// What stands before the program on a launcher's command line.
#[derive(Default)]
pub struct Prefix {
    pub words: Vec<String>,
    /// The words name it, so it must outlive the launch. A list of thousands would not fit in an argument.
    pub host_file: Option<NamedTempFile>,
}

impl LauncherCommand {
    pub(in crate::launch) fn prefix(&self, placement: &Placement) -> io::Result<Prefix> {
        let hosts = self.hosts_to_spell(placement);
        let host_file = (!hosts.is_empty() && self.dialect.has(Role::HostFile))
            .then(|| self.write_host_file(hosts, placement.per_node.unwrap_or(1)))
            .transpose()?;
        let counts = [
            (Role::Ranks, placement.ranks),
            (Role::Nodes, placement.nodes),
            (Role::PerNode, placement.per_node),
        ];
        let mut added: Vec<String> = counts
            .into_iter()
            .filter_map(|(role, count)| Some(self.dialect.spell(role, count?)))
            .flatten()
            .collect();
        match &host_file {
            Some(file) => added.extend(self.dialect.spell(Role::HostFile, file.path().display())),
            None if hosts.is_empty() => {}
            None => added.extend(self.dialect.spell(Role::Hosts, hosts.join(","))),
        }

        let mut words = self.words.clone();
        let is_replaced = |role| match role {
            Role::Hosts | Role::HostFile => !hosts.is_empty(),
            _ => placement.per_node.is_some(),
        };
        let mut at = self.room_for_flags;
        for flag in self.flags.iter().rev().filter(|flag| is_replaced(flag.role)) {
            at = flag.words.start;
            words.drain(flag.words.clone());
        }
        words.splice(at..at, added);
        // Each launcher has its own flag for passing variables to other hosts, and `env` works with all.
        let variables = || placement.environment.iter();
        words.extend(variables().next().map(|_| "env".into()));
        words.extend(
            variables().filter(|(_, value)| value.is_none()).map(|(name, _)| format!("--unset={name}")),
        );
        words.extend(variables().filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?))));
        Ok(Prefix { words, host_file })
    }

    /// A launcher that has no flag for spreading ranks is given the hosts themselves.
    fn hosts_to_spell<'a>(&'a self, placement: &'a Placement) -> &'a [String] {
        let can_spread = self.dialect.has(Role::Nodes) || self.dialect.has(Role::PerNode);
        match placement.nodes {
            Some(nodes) if placement.hosts.is_empty() && !can_spread => {
                self.hosts().get(..nodes).unwrap_or_default()
            }
            _ => &placement.hosts,
        }
    }

    fn write_host_file(&self, hosts: &[String], per_node: usize) -> io::Result<NamedTempFile> {
        let slots = self.dialect.slots_mark.map(|mark| format!("{mark}{per_node}")).unwrap_or_default();
        let mut file = NamedTempFile::with_prefix("mpimark-hosts-")?;
        file.write_all(String::from_iter(hosts.iter().map(|host| format!("{host}{slots}\n"))).as_bytes())?;
        Ok(file)
    }

    /// The variables without which the launcher would not honour this placement.
    pub(in crate::launch) fn variables(&self, placement: &Placement) -> Vec<(&'static str, &'static str)> {
        let is_scheduled = surroundings::job_id().is_some();
        // Slurm would wait for the processors of the step that this is, or of one that hangs on a lost host.
        let overlaps = surroundings::is_slurm_task() || !placement.hosts.is_empty();
        let overrides_scheduler = self.dialect.is(&dialect::INTEL) && placement.per_node.is_some();
        [
            (overlaps, ("SLURM_OVERLAP", "1")),
            (overrides_scheduler, ("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT", "0")),
        ]
        .into_iter()
        .filter_map(|(is_needed, variable)| (is_scheduled && is_needed).then_some(variable))
        .collect()
    }
}
