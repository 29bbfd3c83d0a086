//! The hosts that a launcher has, from its flags, its host file or the scheduler's allocation.
//!
//! The launcher stays the judge of where ranks go. This list only tells a cluster from a lone machine, and lets
//! mpimark launch on a part of it when a host does not answer.

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use super::dialect::{self, Dialect, Flag, Role};
use super::placement::MOST_HOSTS;
use crate::error::{Error, Result};

/// Looks up a variable of the environment.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The files in which PBS, LSF and Grid Engine list an allocation.
const ALLOCATION_FILES: [&str; 3] = ["PBS_NODEFILE", "LSB_DJOB_HOSTFILE", "PE_HOSTFILE"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostList {
    /// Each host once. Empty if there is a list that only the launcher can read.
    pub names: Vec<String>,
    /// The ranks that every host has room for, as far as the list says. 0 if some have none.
    pub slots: usize,
    pub file: Option<PathBuf>,
}

impl HostList {
    /// `None` on a lone machine.
    pub fn find(dialect: &Dialect, flags: &[Flag], variables: Variables) -> Result<Option<Self>> {
        let flag = |role| flags.iter().find(|flag| flag.role == role).map(|flag| flag.value.clone());
        let first_set = |names: &[&str]| names.iter().find_map(|name| variables(name));
        let list = if let Some(hosts) = flag(Role::Hosts) {
            Self::from_line(&hosts)
        } else if let Some(path) = flag(Role::HostFile).or_else(|| first_set(dialect.host_file_variables)) {
            Self::from_file(&path)
        } else if dialect.is(&dialect::FLUX) {
            let answer = Command::new("flux").args(["getattr", "hostlist"]).output();
            Self::from_line(&String::from_utf8_lossy(&answer.map(|it| it.stdout).unwrap_or_default()))
        } else if let Some(hosts) = variables("SLURM_JOB_NODELIST") {
            let count = |name| variables(name)?.parse::<usize>().ok();
            Self::from_line(&hosts).map(|list| {
                let slots = count("SLURM_NTASKS").and_then(|tasks| tasks.checked_div(list.names.len()));
                Self { slots: slots.or(count("SLURM_NTASKS_PER_NODE")).unwrap_or(1), ..list }
            })
        } else if let Some(path) = first_set(&ALLOCATION_FILES) {
            Self::from_file(&path)
        } else {
            return Ok(None);
        };
        list.map(Some)
    }

    fn from_file(path: &str) -> Result<Self> {
        const LONGEST: u64 = 64 << 20;

        let mut bytes = Vec::new();
        // A pipe could not be read again by the launcher, which has its own words for a missing file.
        if std::fs::metadata(path).is_ok_and(|file| file.is_file()) {
            let _ = std::fs::File::open(path).and_then(|file| file.take(LONGEST + 1).read_to_end(&mut bytes));
        }
        let list = if bytes.len() as u64 > LONGEST {
            Err(Error::usage(format!("a host file is limited to {} MiB", LONGEST >> 20)))
        } else {
            Self::from_text(&String::from_utf8_lossy(&bytes))
        };
        list.map(|list| Self { file: Some(path.into()), ..list }).map_err(|error| error.about(path))
    }

    /// Lines such as `a`, `a:4`, `a slots=4` or `a 4 queue`.
    fn from_text(text: &str) -> Result<Self> {
        let mut tally = Tally::default();
        for line in text.trim_start_matches('\u{feff}').lines() {
            let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
            let Some(hosts) = words.next() else { continue };
            let slots = words.find_map(|word| word.trim_start_matches("slots=").parse().ok());
            tally.add_all(hosts, slots.unwrap_or(1))?;
        }
        Ok(tally.into())
    }

    /// A list such as `a,b:2` or `n[01-04,7],gpu[1-2]`.
    fn from_line(hosts: &str) -> Result<Self> {
        let mut tally = Tally::default();
        tally.add_all(hosts, 1).map(|()| tally.into())
    }
}

/// A host that is named again gets more slots.
#[derive(Default)]
struct Tally {
    names: Vec<String>,
    slots: HashMap<String, usize>,
}

impl Tally {
    fn add_all(&mut self, hosts: &str, slots: usize) -> Result<()> {
        let mut is_in_brackets = false;
        let ends_entry = |c: char| {
            is_in_brackets = c == '[' || (is_in_brackets && c != ']');
            c.is_whitespace() || (c == ',' && !is_in_brackets)
        };
        for entry in hosts.split(ends_entry).filter(|entry| !entry.is_empty()) {
            let mut parts = entry.split(':');
            let (pattern, own_slots) =
                (parts.next().unwrap_or(entry), parts.next().and_then(|it| it.parse().ok()));
            for name in expand(pattern)? {
                if !self.slots.contains_key(&name) {
                    self.names.push(name.clone());
                }
                let total = self.slots.entry(name).or_default();
                *total = total.saturating_add(own_slots.unwrap_or(slots));
            }
            check_count(self.names.len())?;
        }
        Ok(())
    }
}

impl From<Tally> for HostList {
    fn from(Tally { names, slots }: Tally) -> Self {
        Self { names, slots: slots.into_values().min().unwrap_or(1), file: None }
    }
}

fn check_count(hosts: usize) -> Result<()> {
    match hosts {
        ..=MOST_HOSTS => Ok(()),
        _ => Err(Error::usage(format!("the list of hosts is past the limit of {MOST_HOSTS}"))),
    }
}

/// The names that a pattern such as `rack[1-2]n[08-10,12]` stands for.
fn expand(pattern: &str) -> Result<Vec<String>> {
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((before, (ranges, after))) =
        rest.split_once('[').and_then(|(before, inside)| Some((before, inside.split_once(']')?)))
    {
        let mut numbers = Vec::new();
        for range in ranges.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (Ok(from), Ok(to)) = (first.parse::<usize>(), last.parse::<usize>()) else {
                return Err(Error::usage(format!("cannot read the hosts {pattern:.80}")));
            };
            check_count(
                to.saturating_sub(from).saturating_add(numbers.len() + 1).saturating_mul(names.len()),
            )?;
            numbers.extend((from..=to).map(|number| format!("{number:00$}", first.len().min(64))));
        }
        names = names
            .iter()
            .flat_map(|name| numbers.iter().map(move |it| format!("{name}{before}{it}")))
            .collect();
        rest = after;
    }
    Ok(names.into_iter().map(|name| name + rest).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_vendors_host_file_gives_the_same_list() {
        for text in [
            "b:2\na:3\n",
            "b:2:binding=user:0 ifhn=b-ib\na:2",
            "\u{feff}# ours\r\n\r\n  b slots=2 max_slots=8 # first\r\na\tslots=4\r\n",
            "b\na\nb\na\n",
            "b 2 all.q@b UNDEFINED\na 2 all.q@a UNDEFINED\n",
        ] {
            let expected = HostList { names: vec!["b".into(), "a".into()], slots: 2, file: None };
            assert_eq!(HostList::from_text(text).unwrap(), expected, "{text:?}");
        }
    }

    #[test]
    fn ranges_are_expanded_up_to_the_limit() {
        let names = |line| HostList::from_line(line).map(|list| list.names.join(" ")).ok();
        assert_eq!(
            names("n[08-10,3],x,r[1-2]c[9-10]-ib\n").unwrap(),
            "n08 n09 n10 n3 x r1c9-ib r1c10-ib r2c9-ib r2c10-ib"
        );
        assert_eq!(HostList::from_line("n[1-100000]").unwrap().names.len(), MOST_HOSTS);
        for line in ["n[0-100000]", "n[0-18446744073709551615]", "a[1-999]b[1-999]", "n[1-100000],x", "n[a]"]
        {
            assert_eq!(names(line), None, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_distinct_hosts_or_a_refusal(text in "([ab:,# \n\\[\\]-]|[0-9][,:\\]-]){0,40}") {
            if let Ok(HostList { names, .. }) = HostList::from_text(&text) {
                prop_assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), names.len());
            }
        }
    }
}
