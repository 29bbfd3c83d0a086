//! How each launcher is told how many ranks to start, and where.

/// What a launcher's flag sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Ranks,
    Nodes,
    PerNode,
    /// The number of ranks, in terms of sockets, GPUs or the like.
    Resources,
    Hosts,
    HostFile,
}

pub struct Dialect {
    /// The spellings of each flag. mpimark writes the first, and joins the value to one that ends in a sign.
    pub flags: &'static [(Role, &'static str)],
    /// What stands between a host and its ranks in a host file. `None` if the file holds names alone.
    pub slots_mark: Option<&'static str>,
    /// The variables that name a host file.
    pub host_file_variables: &'static [&'static str],
    /// Whether it fills its hosts when it is given no count.
    pub fills_hosts: bool,
}

use Role::{HostFile, Hosts, Nodes, PerNode, Ranks, Resources};

/// MPICH's and MVAPICH's `mpiexec`.
pub static HYDRA: Dialect = Dialect {
    flags: &[
        (Ranks, "-n -np --n --np --ntasks"),
        (PerNode, "-ppn --ppn"),
        (Hosts, "-hosts -host -hostlist --hosts --host"),
        (HostFile, "-f -hostfile -machinefile -machine --hostfile --machinefile"),
    ],
    slots_mark: Some(":"),
    host_file_variables: &["HYDRA_HOST_FILE"],
    fills_hosts: true,
};

pub static INTEL: Dialect = Dialect {
    flags: &[
        (Ranks, "-n -np --n --np --ntasks"),
        (PerNode, "-ppn -perhost -grr --ppn"),
        (Hosts, "-hosts -host --hosts --host"),
        (HostFile, "-f -hostfile -machinefile -machine --hostfile --machinefile"),
    ],
    slots_mark: None,
    host_file_variables: &["I_MPI_HYDRA_HOST_FILE"],
    fills_hosts: true,
};

pub static OPEN_MPI: Dialect = Dialect {
    flags: &[
        (Ranks, "-n -np -c --n --np --ntasks"),
        (PerNode, "-N -npernode --npernode"),
        (Resources, "-npersocket --npersocket --map-by -map-by --rankfile -rankfile -rf"),
        (Hosts, "--host -host -H"),
        (HostFile, "--hostfile -hostfile --machinefile -machinefile --default-hostfile"),
    ],
    slots_mark: Some(" slots="),
    host_file_variables: &[
        "OMPI_MCA_orte_default_hostfile",
        "PRTE_MCA_prte_default_hostfile",
        "OMPI_MCA_prte_default_hostfile",
    ],
    fills_hosts: true,
};

pub static SRUN: Dialect = Dialect {
    flags: &[
        (Ranks, "-n --ntasks"),
        (Nodes, "-N --nodes"),
        (PerNode, "--ntasks-per-node= --tasks-per-node"),
        (Resources, "--ntasks-per-socket --ntasks-per-gpu"),
        // It takes a value with a slash for a file.
        (Hosts, "-w --nodelist"),
        (HostFile, "--nodelist= -F --nodefile"),
    ],
    slots_mark: None,
    host_file_variables: &["SLURM_HOSTFILE"],
    fills_hosts: true,
};

/// MVAPICH's other launcher. Only its host file says how many ranks a host gets.
pub static MPIRUN_RSH: Dialect = Dialect {
    flags: &[(Ranks, "-np -n"), (HostFile, "-hostfile -machinefile")],
    slots_mark: Some(":"),
    host_file_variables: &[],
    fills_hosts: false,
};

/// `flux run` spreads `-n` evenly over `-N`, and refuses it beside `--tasks-per-node`.
pub static FLUX: Dialect = Dialect {
    flags: &[
        (Ranks, "-n --ntasks"),
        (Nodes, "-N --nodes"),
        (Resources, "--tasks-per-node --tasks-per-core --cores"),
        (Hosts, "--requires=host:"),
    ],
    slots_mark: None,
    host_file_variables: &[],
    fills_hosts: false,
};

/// Its `-n` counts resource sets, which have one rank each unless `-a` says otherwise.
pub static JSRUN: Dialect = Dialect {
    flags: &[(Ranks, "--np -p"), (PerNode, "--rs_per_host -r"), (Resources, "-n --nrs -a --tasks_per_rs")],
    slots_mark: None,
    host_file_variables: &[],
    fills_hosts: true,
};

/// A flag among the words of a launcher's command.
#[derive(Clone)]
pub struct Flag {
    pub role: Role,
    pub value: String,
    pub words: std::ops::Range<usize>,
}

impl Dialect {
    /// That of the `mpiexec` which comes with this vendor's MPI.
    pub fn of_vendor(vendor: &str) -> &'static Self {
        match vendor {
            "Open MPI" => &OPEN_MPI,
            "Intel MPI" => &INTEL,
            _ => &HYDRA,
        }
    }

    /// That of a program, if its name is a launcher's. `own` is for `mpiexec` and `mpirun`.
    pub fn of_program(path: &str, own: &'static Self) -> Option<&'static Self> {
        let name = path.rsplit('/').next()?;
        let known = [
            ("mpirun_rsh", &MPIRUN_RSH),
            ("jsrun", &JSRUN),
            ("srun", &SRUN),
            ("mpiexec", own),
            ("mpirun", own),
        ];
        let found = known.into_iter().find(|(known, _)| name.contains(known)).map(|(_, dialect)| dialect);
        found.or((name == "flux").then_some(&FLUX))
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    fn spellings(&self) -> impl Iterator<Item = (Role, &'static str)> {
        self.flags.iter().flat_map(|&(role, spellings)| spellings.split(' ').map(move |it| (role, it)))
    }

    pub fn has(&self, role: Role) -> bool {
        self.spellings().any(|(other, _)| other == role)
    }

    /// No words if it has no such flag.
    pub fn spell(&self, role: Role, value: impl ToString) -> Vec<String> {
        match self.spellings().find(|&(other, _)| other == role) {
            Some((_, flag)) if flag.ends_with(['=', ':']) => vec![flag.to_owned() + &value.to_string()],
            Some((_, flag)) => vec![flag.into(), value.to_string()],
            None => Vec::new(),
        }
    }

    /// The flag that begins at this word, as `-n 4`, `-n4` or `--ntasks=4`.
    fn flag_at(&self, words: &[String], at: usize) -> Option<Flag> {
        self.spellings().find_map(|(role, spelling)| {
            let rest = words[at].strip_prefix(spelling.trim_end_matches('='))?;
            let (value, length) = match rest.strip_prefix('=') {
                Some(value) => (value, 1),
                None if rest.is_empty() => (words.get(at + 1)?.as_str(), 2),
                None if spelling.ends_with(':') || rest.starts_with(|c: char| c.is_ascii_digit()) => {
                    (rest, 1)
                }
                None => return None,
            };
            let role = if role == Hosts && value.contains('/') { HostFile } else { role };
            // Of Open MPI's mappings, only `ppr` has a count.
            let is_count = !spelling.ends_with("map-by") || value.starts_with("ppr");
            is_count.then(|| Flag { role, value: value.into(), words: at..at + length })
        })
    }

    /// The flags from the word `first` on.
    pub fn read(&self, words: &[String], first: usize) -> Vec<Flag> {
        let (mut flags, mut at) = (Vec::<Flag>::new(), first);
        while at < words.len() {
            let follows_a_flag = flags.last().is_some_and(|flag| flag.words.end == at);
            match self.flag_at(words, at) {
                Some(flag) => {
                    at = flag.words.end;
                    flags.push(flag);
                }
                // In `mpiexec -n 2 numactl -N 0`, the launcher's flags end here.
                None if follows_a_flag && !words[at].starts_with('-') && words[at] != ":" => break,
                None => at += 1,
            }
        }
        flags
    }
}
