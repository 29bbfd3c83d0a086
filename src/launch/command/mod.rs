//! The launcher's command: the user's, or that of the MPI that this program was built against. It knows which
//! placements the launcher can give.

mod spelling;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

use super::dialect::{self, Dialect, Flag, Role};
use super::host_list::{HostList, Variables};
use super::placement::{Environment, MOST_PLACEMENTS, Placement};
use super::program::is_command;
use crate::built;
use crate::error::{Error, Result};

/// On a lone machine.
const FALLBACK_RANKS: usize = 2;

#[derive(Clone)]
pub struct LauncherCommand {
    words: Vec<String>,
    /// As the user typed it.
    typed: Option<String>,
    dialect: &'static Dialect,
    /// Those of its words that place ranks.
    flags: Vec<Flag>,
    /// Where more such words can go. Its last words may be a wrapper for the ranks, such as `numactl -l`.
    room_for_flags: usize,
    hosts: Option<HostList>,
}

impl LauncherCommand {
    /// From the value of `--launcher`.
    pub fn new(typed: Option<&str>) -> Result<Self> {
        let variables = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        Self::among(typed, Dialect::of_vendor(&built::report().library.vendor), &variables)
    }

    /// A program whose name says nothing is taken to speak like the MPI's `own` launcher.
    fn among(typed: Option<&str>, own: &'static Dialect, variables: Variables) -> Result<Self> {
        let words = match typed {
            Some(typed) => {
                shell_words::split(typed).map_err(|error| Error::usage(error).about("--launcher"))?
            }
            None => vec![built::LAUNCHER.to_owned()],
        };
        if words.first().is_none_or(String::is_empty) {
            return Err(Error::usage(
                "no launcher is known; name one, such as --launcher mpiexec or --launcher srun",
            ));
        }
        // In `nice -n 5 mpiexec`, the flag is not the launcher's.
        let launcher = (0..).zip(&words).find_map(|(at, word)| Some((at, Dialect::of_program(word, own)?)));
        let (at, dialect) = launcher.unwrap_or((0, own));
        let may_wrap_ranks = |word: &String| {
            launcher.is_some()
                && Dialect::of_program(word, own).is_none()
                && is_command(Path::new(word), variables("PATH"))
        };
        // A later command may be a flag's value, as in `-launcher ssh`. So only the start is known to be safe.
        let start =
            (at + 1..words.len()).find(|&at| words[at].starts_with('-') || may_wrap_ranks(&words[at]));
        let start = start.filter(|&start| words[start..].iter().any(may_wrap_ranks));
        let has_no_flags = start.is_some_and(|start| may_wrap_ranks(&words[start]));
        let flags = if has_no_flags { Vec::new() } else { dialect.read(&words, at + 1) };
        let room_for_flags = flags.last().map(|flag| flag.words.end).or(start).unwrap_or(words.len());
        let hosts = HostList::find(dialect, &flags, variables)?;
        Ok(Self { words, typed: typed.map(str::to_owned), dialect, flags, room_for_flags, hosts })
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn is_default(&self) -> bool {
        self.typed.is_none()
    }

    pub(super) fn is_srun(&self) -> bool {
        self.dialect.is(&dialect::SRUN)
    }

    fn has(&self, role: Role) -> bool {
        self.flags.iter().any(|flag| flag.role == role)
    }

    fn count(&self, role: Role) -> Option<usize> {
        let value = &self.flags.iter().find(|flag| flag.role == role)?.value;
        value.parse().ok().filter(|&count| count > 0)
    }

    /// The hosts of the launcher's flags, host file or allocation. Empty if none are known.
    pub fn hosts(&self) -> &[String] {
        self.hosts.as_ref().map_or(&[], |list| &list.names)
    }

    pub fn host_file(&self) -> Option<&Path> {
        self.hosts.as_ref()?.file.as_deref()
    }

    /// Whether it can be told to use some of its hosts and not the others.
    pub(super) fn takes_hosts(&self) -> bool {
        self.dialect.has(Role::HostFile) || self.dialect.has(Role::Hosts)
    }

    /// A placement for each combination of the values of `-n` and `--nodes`. Without any count, it is the
    /// [default](Self::default_placement).
    pub fn placements(
        &self,
        ranks: &[usize],
        nodes: &[usize],
        per_node: Option<usize>,
    ) -> Result<Vec<Placement>> {
        for (is_given, role, what) in [
            (
                !ranks.is_empty() || !nodes.is_empty() || per_node.is_some(),
                Role::Ranks,
                "ranks once: with -n, --nodes and --per-node,",
            ),
            (!nodes.is_empty(), Role::Nodes, "hosts once: with --nodes"),
            (per_node.is_some(), Role::PerNode, "ranks on a host once: with --per-node"),
        ] {
            if is_given && self.has(role) {
                return Err(Error::usage(format!("give the number of {what} or in --launcher")));
            }
        }
        let each = |counts: &[usize]| {
            let mut seen = HashSet::new();
            let distinct = counts.iter().filter(|&count| seen.insert(count)).copied().map(Some);
            Vec::from_iter(distinct.chain(counts.is_empty().then_some(None)))
        };
        let (ranks, nodes) = (each(ranks), each(nodes));
        if ranks.len() * nodes.len() > MOST_PLACEMENTS {
            return Err(Error::usage(format!("-n and --nodes are limited to {MOST_PLACEMENTS} placements")));
        }
        let combinations = nodes.iter().flat_map(|&nodes| ranks.iter().map(move |&ranks| (ranks, nodes)));
        combinations.map(|(ranks, nodes)| self.placement(ranks, nodes, per_node)).collect()
    }

    fn placement(
        &self,
        ranks: Option<usize>,
        nodes: Option<usize>,
        per_node: Option<usize>,
    ) -> Result<Placement> {
        if nodes.or(per_node).is_none() {
            return Ok(ranks.map_or_else(|| self.default_placement(), Placement::of_ranks));
        }
        let (nodes, per_node) = (nodes.or(self.count(Role::Nodes)), per_node.or(self.count(Role::PerNode)));
        let nodes = if ranks.is_some() { nodes } else { nodes.or(self.nodes_to_spell()) };
        let placement = Placement::from_counts(ranks, nodes, per_node)?;
        match (placement.nodes, self.hosts().len()) {
            (Some(asked), known @ 1..) if asked > known => {
                Err(Error::usage(format!("{asked} hosts are needed, but the launcher has only {known}")))
            }
            _ => Ok(placement),
        }
    }

    /// What to write for "all hosts", for a launcher that needs a number. srun would take the allocation's
    /// count of tasks, however few it is asked to put on each host.
    fn nodes_to_spell(&self) -> Option<usize> {
        let needs_number = self.is_srun() || !self.dialect.fills_hosts;
        self.count(Role::Nodes).or(needs_number.then_some(self.hosts().len().max(1)))
    }

    /// Whatever the launcher's flags, host list or allocation give. On a lone machine, 2 ranks.
    pub fn default_placement(&self) -> Placement {
        let fallback = |ranks| Placement { is_fallback: true, ..Placement::of_ranks(ranks) };
        let has_count = [Role::Ranks, Role::PerNode, Role::Resources].into_iter().any(|role| self.has(role));
        match &self.hosts {
            _ if has_count || (self.has(Role::Nodes) && self.count(Role::Nodes) != Some(1)) => {
                Placement::default()
            }
            None => fallback(FALLBACK_RANKS),
            Some(list) if list.names.len() == 1 || self.has(Role::Nodes) => {
                fallback(list.slots.max(FALLBACK_RANKS))
            }
            // A shell from `srun -n 1` has the variables of its own step, not those of the allocation.
            Some(list) if list.slots == 0 => Placement::spread(self.nodes_to_spell(), 1),
            Some(_) if self.dialect.fills_hosts => Placement::default(),
            Some(list) if list.names.is_empty() => fallback(FALLBACK_RANKS),
            Some(list) => Placement::spread(Some(list.names.len()), list.slots),
        }
    }

    /// One rank on each host that the launcher has, whatever counts its own flags give. Where nothing points
    /// to several hosts, it is the [default](Self::default_placement).
    pub fn one_per_host(&self) -> Placement {
        match self.count(Role::Nodes).unwrap_or(self.hosts().len()) {
            0 | 1 => self.default_placement(),
            _ => Placement::spread(self.nodes_to_spell(), 1),
        }
    }

    /// The same placement on the hosts that remain without these, named as in [`Self::hosts`] or by MPI. Each
    /// host keeps its number of ranks.
    pub fn without(&self, placement: &Placement, left_out: &[String]) -> Result<Placement> {
        if left_out.is_empty() {
            return Ok(placement.clone());
        }
        let mut hosts = if placement.hosts.is_empty() { self.hosts() } else { &placement.hosts }.to_vec();
        let shared_out =
            placement.ranks.or(self.count(Role::Ranks)).map(|ranks| ranks.div_ceil(hosts.len().max(1)));
        for name in left_out {
            let at = hosts.iter().position(|host| host == name);
            let at = at.or_else(|| hosts.iter().position(|host| is_same_host(host, name)));
            match at.filter(|_| self.takes_hosts()) {
                Some(at) => drop(hosts.remove(at)),
                None if self.takes_hosts() && self.hosts().iter().any(|host| is_same_host(host, name)) => {}
                None => {
                    return Err(Error::launcher(format!(
                        "cannot tell {} to leave out {name}",
                        self.program()
                    )));
                }
            }
        }
        if hosts.is_empty() {
            return Err(Error::launcher("no host is left"));
        }
        hosts.truncate(placement.nodes.or(self.count(Role::Nodes)).unwrap_or(usize::MAX));
        let slots = self.hosts.as_ref().map_or(1, |list| list.slots.max(1));
        let per_node = placement.per_node.or(self.count(Role::PerNode)).or(shared_out).unwrap_or(slots);
        Ok(Placement { environment: placement.environment.clone(), ..Placement::on(hosts, per_node) })
    }

    /// The flags that make mpimark start these ranks again.
    pub fn as_flags(&self, placement: &Placement) -> Vec<String> {
        let counts = [
            ("-n", placement.ranks.filter(|_| placement.per_node.is_none())),
            ("--nodes", placement.nodes.filter(|_| !self.has(Role::Nodes))),
            ("--per-node", placement.per_node.filter(|_| !self.has(Role::PerNode))),
        ];
        let counts = counts.into_iter().filter_map(|(flag, count)| Some([flag.into(), count?.to_string()]));
        let launcher = self.typed.clone().map(|typed| ["--launcher".into(), typed]);
        counts.chain(launcher).flatten().chain(vary_flags(&placement.environment)).collect()
    }
}

/// The flags that give a command's ranks this environment.
pub fn vary_flags(environment: &Environment) -> impl Iterator<Item = String> {
    let escaped = |value: &str| value.replace('\\', "\\\\").replace(',', "\\,");
    environment
        .iter()
        .map(move |(name, value)| format!("--vary={name}={}", escaped(value.as_deref().unwrap_or_default())))
}

/// Host lists and MPI differ on whether a name has its domain.
pub(super) fn is_same_host(one: &str, other: &str) -> bool {
    let extends = |long: &str, short| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('.'));
    one == other || extends(one, other) || extends(other, one)
}
