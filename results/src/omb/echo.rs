//! A command that a job script or a terminal shows above a program's output, such as
//! `+ srun -n 2 ./osu_bw -d cuda H D`. It is often the only sign of what the run was.

use super::arguments::Arguments;
use super::programs::{self, Program};
use super::shell::{self, assignment, is_prompt};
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
/// What may stand before a command and changes nothing.
const IDLE_WORDS: [&str; 5] = ["do", "then", "time", "exec", "env"];
const LOG_ENDINGS: [&str; 7] = [".log", ".txt", ".out", ".err", ".dat", ".csv", ".json"];

/// How surely a line runs the program that it names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// As in `osu_bw is done`.
    Mention,
    /// Some other command is given the program, as in `$ ./pin.sh osu_bw`.
    Wrapped,
    Command,
}

#[derive(Clone)]
pub struct Echo {
    pub program: &'static Program,
    pub arguments: Arguments,
    pub setup: Setup,
    /// The rest of the command: wrappers, the launcher and its other options, and the program's folder and
    /// ending, which may be all that names a library.
    pub launcher: Vec<String>,
    pub evidence: Evidence,
    /// Whether it is the body of a loop, and so stands once above all its runs.
    pub is_repeated: bool,
}

impl Echo {
    pub fn find(commands: &[Vec<String>]) -> Option<Self> {
        commands.iter().rev().filter_map(|words| Self::of_command(words)).max_by_key(|echo| echo.evidence)
    }

    /// Besides a loop, a one-sided program prints its title again for each type and operation.
    pub fn has_many_titles(&self) -> bool {
        let names_cases = self.arguments.get("-T").or(self.arguments.get("--op")).is_some();
        self.is_repeated || self.program.is_one_sided() && names_cases
    }

    fn of_command(words: &[String]) -> Option<Self> {
        let words = Vec::from_iter(words.iter().map(String::as_str));
        // A job, its log or a variable may be named after the program.
        let is_label = |place: usize| {
            let is_naming =
                |word: &&str| matches!(option(word), (name, None) if NAMING_OPTIONS.contains(&name));
            words[place].contains('=')
                || LOG_ENDINGS.iter().any(|ending| words[place].ends_with(ending))
                || words[..place].last().is_some_and(is_naming)
        };
        let named = (0..).zip(&words).filter_map(|(place, word)| Some((place, program_in(word)?)));
        let (place, program) = named.min_by_key(|&(place, _)| is_label(place))?;
        let (command, after) = (command_in(&words[..place]), without_redirections(&words[place + 1..]));
        let arguments = Arguments::parse(program, &after);

        let before = command.unwrap_or_default();
        let is_idle = |word: &&str| IDLE_WORDS.contains(word);
        let start = before.iter().position(|word| is_launcher(word)).or(before.contains(&"-np").then_some(0));
        let evidence = match command {
            _ if start.is_some() || !arguments.is_empty() => Evidence::Command,
            None | Some(["echo" | "printf", ..]) => Evidence::Mention,
            _ if is_label(place) => Evidence::Mention,
            _ if before.iter().all(|word| is_idle(word) || assignment(word).is_some()) => Evidence::Command,
            _ => Evidence::Wrapped,
        };
        let is_repeated = words[0] == "do";
        let (setup, launcher) = Default::default();
        let mut echo = Self { program, arguments, setup, launcher, evidence, is_repeated };

        let (wrappers, launch) = before.split_at(start.unwrap_or(before.len()));
        for &word in wrappers.iter().filter(|word| !is_idle(word)) {
            if !echo.set_variable(word) {
                echo.launcher.push(word.into());
            }
        }
        echo.read_launch(launch);
        echo.launcher = shell::without_secrets(&echo.launcher);
        echo.launcher.extend(whereabouts(words[place], program));
        echo.launcher.extend(after.iter().filter(|word| word.starts_with('$')).map(|&word| word.into()));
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
                // A later -n is a wrapper's, such as that of `nice`.
                _ if counts_ranks && self.setup.ranks == 0 && RANK_OPTIONS.contains(&name) => match value() {
                    ranks if ranks.parse::<u32>().is_ok() => self.setup.ranks = ranks.parse().unwrap_or(0),
                    unexpanded => self.launcher.push(format!("-n {unexpanded}")),
                },
                _ if HOST_OPTIONS.contains(&name) => hosts.push(value()),
                // aprun's -e sets a variable.
                _ if NAMING_OPTIONS.contains(&name) => _ = self.set_variable(value()),
                _ if LABEL_OPTIONS.contains(&name) || word == "-x" || IDLE_WORDS.contains(&word) => {}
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

    fn set_variable(&mut self, word: &str) -> bool {
        shell::assign(&mut self.setup.environment, word)
    }
}

/// Of the words before a program, those that belong to its command, and not to a prompt or a remark such as
/// `run 3:`. `None` if nothing shows that there is a command.
fn command_in<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let start = words.iter().enumerate().find_map(|(place, &word)| match word {
        _ if is_prompt(word) => Some(place + 1),
        _ if is_launcher(word) || assignment(word).is_some() || place == 0 && word == "do" => Some(place),
        _ => option(word).0.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| place.saturating_sub(1)),
    });
    start.map(|start| &words[start..])
}

/// A program's arguments, up to any comment.
fn without_redirections<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let (mut words, mut kept) = (words.iter().take_while(|word| !word.starts_with('#')), Vec::new());
    while let Some(&word) = words.next() {
        match word {
            _ if word.ends_with(['<', '>']) || word.ends_with(">&") => _ = words.next(),
            _ if word.contains(['<', '>']) => {}
            _ => kept.push(word),
        }
    }
    kept
}

/// The program's folder, and its file's name if that is not the plain one.
fn whereabouts(path: &str, program: &Program) -> Option<String> {
    let path = path.split(['<', '>']).next()?.trim_start_matches("./");
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let file = file.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let file = if file.strip_prefix("osu_") == Some(&program.name) { "" } else { file };
    Some(format!("{folder}{file}")).filter(|text| !text.is_empty())
}

fn is_launcher(word: &str) -> bool {
    LAUNCHERS.contains(&stem(word))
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

/// The program's name may have an ending, such as `.openmpi` or `_mpich`.
fn program_in(word: &str) -> Option<&'static Program> {
    let (_, file) = word.rsplit_once("osu_")?;
    let ends_name = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    let named =
        programs::all().iter().filter(|program| file.strip_prefix(&program.name).is_some_and(ends_name));
    named.max_by_key(|program| program.name.len())
}
