//! A command that a job script or a terminal shows above a program's output, such as
//! `+ srun -n 2 ./osu_bw -d cuda H D`. It is often the only sign of what the run was.

use super::arguments::Arguments;
use super::programs::{self, Program};
use crate::Setup;

const LAUNCHERS: [&str; 11] = [
    "mpirun",
    "mpiexec",
    "mpirun_rsh",
    "srun",
    "aprun",
    "jsrun",
    "lrun",
    "ibrun",
    "prterun",
    "orterun",
    "flux",
];
const RANK_OPTIONS: [&str; 3] = ["n", "np", "ntasks"];
const HOST_OPTIONS: [&str; 5] = ["H", "host", "hosts", "w", "nodelist"];
/// Options that only say where the output goes and how it is labelled, with and without a value.
const NAMING_OPTIONS: [&str; 7] = ["o", "output", "e", "error", "J", "job-name", "jobid"];
const LABEL_OPTIONS: [&str; 5] = ["l", "label", "tag-output", "prepend-rank", "timestamp-output"];
/// Parts of the names of variables whose values must not reach a page.
const SECRETS: [&str; 4] = ["KEY", "PASSW", "SECRET", "TOKEN"];

#[derive(Clone)]
pub struct Echo {
    pub program: &'static Program,
    pub arguments: Arguments,
    pub setup: Setup,
    /// The launcher, its other options, and the program's folder, which may be all that names a library.
    pub launcher: Vec<String>,
    /// False where the line only speaks of the program, as in `osu_bw is done`.
    pub is_command: bool,
    /// Whether it is the body of a loop, and so stands once above all its runs.
    pub is_repeated: bool,
}

impl Echo {
    pub fn find(line: &str) -> Option<Self> {
        line.contains("osu_").then(|| line.split([';', '|', '&']).find_map(Self::of_command))?
    }

    /// Besides a loop, a one-sided program prints its title again for each type and operation.
    pub fn has_many_titles(&self) -> bool {
        let names_cases = self.arguments.get("-T").or(self.arguments.get("--op")).is_some();
        self.is_repeated || self.program.is_one_sided() && names_cases
    }

    fn of_command(command: &str) -> Option<Self> {
        let words: Vec<&str> =
            command.split_whitespace().map(|word| word.trim_matches(['\'', '"', '`'])).collect();
        let (place, program) =
            (0..).zip(&words).find_map(|(place, word)| Some((place, program_in(word)?)))?;
        let (before, after) = (&words[..place], &words[place + 1..]);
        let end = after.iter().position(|word| word.starts_with('#') || word.contains(['<', '>']));
        let arguments = Arguments::parse(program, &after[..end.unwrap_or(after.len())]);

        let start = before.iter().position(|word| LAUNCHERS.contains(&stem(word)));
        let follows_prompt = before.last().is_some_and(|word| word.ends_with(['+', '$', '%']));
        let is_command = start.is_some() || follows_prompt || !arguments.is_empty();
        let is_repeated = before.first() == Some(&"do");
        let mut echo = Self {
            program,
            arguments,
            setup: Setup::default(),
            launcher: Vec::new(),
            is_command,
            is_repeated,
        };
        if is_command {
            let (prompt, launch) = before.split_at(start.unwrap_or(place));
            prompt.iter().for_each(|word| _ = echo.set_variable(word));
            echo.read_launch(launch);
            let folder = words[place].rsplit_once('/').filter(|&(folder, _)| folder != ".");
            echo.launcher.extend(folder.map(|(folder, _)| format!("{folder}/")));
        }
        Some(echo)
    }

    fn read_launch(&mut self, launch: &[&str]) {
        // jsrun's -n counts sets of resources, not ranks.
        let counts_ranks = launch.first().is_some_and(|launcher| stem(launcher) != "jsrun");
        let (mut words, mut hosts) = (launch.iter().copied(), Vec::new());
        while let Some(word) = words.next() {
            let (name, attached) = option(word);
            let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
            match name {
                _ if counts_ranks && RANK_OPTIONS.contains(&name) => match value() {
                    ranks if ranks.parse::<u32>().is_ok() => self.setup.ranks = ranks.parse().unwrap_or(0),
                    unexpanded => self.launcher.push(format!("-n {unexpanded}")),
                },
                _ if HOST_OPTIONS.contains(&name) => hosts.push(value()),
                // aprun's -e sets a variable.
                _ if NAMING_OPTIONS.contains(&name) => _ = self.set_variable(value()),
                _ if LABEL_OPTIONS.contains(&name) || word == "-x" || word == "env" => {}
                "genv" | "env" => match value() {
                    assignment if self.set_variable(assignment) => {}
                    name => _ = self.set_variable(&format!("{name}={}", words.next().unwrap_or_default())),
                },
                _ if self.set_variable(word) => {}
                _ => self.launcher.push(word.into()),
            }
        }
        self.read_hosts(&hosts.join(","));
    }

    /// A host's slots are its ranks only if all the slots are used.
    fn read_hosts(&mut self, list: &str) {
        // Slurm's `node[1,3-4]` stays one name.
        let entries = if list.contains('[') { vec![list] } else { list.split_terminator(',').collect() };
        for entry in &entries {
            let slots =
                entry.split_once(':').and_then(|(host, slots)| Some((host, slots.parse::<u16>().ok()?)));
            let (host, slots) = slots.unwrap_or((entry, 1));
            *self.setup.hosts.entry(host.into()).or_default() += usize::from(slots);
        }
        let slots: usize = self.setup.hosts.values().sum();
        if slots != self.setup.ranks {
            self.launcher.extend((slots > self.setup.hosts.len()).then(|| format!("--host {list}")));
            self.setup.hosts.values_mut().for_each(|ranks| *ranks = 0);
        }
    }

    /// False unless the word is `NAME=VALUE`, with a name as variables have them.
    fn set_variable(&mut self, word: &str) -> bool {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_uppercase())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let Some((name, value)) = word.split_once('=').filter(|(name, _)| is_name(name)) else {
            return false;
        };
        if !SECRETS.iter().any(|part| name.contains(part)) {
            self.setup.environment.insert(name.into(), value.trim_matches(['\'', '"']).into());
        }
        true
    }
}

/// The name and any attached value of `-n`, `-n4` or `--ntasks=4`. Other words have no name.
fn option(word: &str) -> (&str, Option<&str>) {
    let name = if word.starts_with('-') { word.trim_start_matches('-') } else { "" };
    match (name.split_once('='), name.strip_prefix('n').filter(|ranks| ranks.parse::<u32>().is_ok())) {
        (Some((name, value)), _) => (name, Some(value)),
        (None, Some(ranks)) => ("n", Some(ranks)),
        (None, None) => (name, None),
    }
}

/// A program's name without its folder or an ending such as `.openmpi`.
fn stem(word: &str) -> &str {
    let file = word.rsplit('/').next().unwrap_or(word).trim_start_matches(['$', '+', '(']);
    file.split('.').next().unwrap_or(file)
}

fn program_in(word: &str) -> Option<&'static Program> {
    let (_, name) = word.rsplit_once("osu_")?;
    programs::find(name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?)
}
