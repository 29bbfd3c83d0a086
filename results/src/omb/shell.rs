//! Shell commands as a log shows them: their words, and what they leave set for the runs that follow.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::may_be_secret;

/// How the names begin of variables that matter to a run, and that a script may have inherited as exported.
/// Its own, such as a counter, must not part the launches of one command.
#[rustfmt::skip]
const INHERITED: [&str; 20] = [
    "I_MPI_", "MPICH_", "MPIR_CVAR_", "MV2_", "MVP_", "OMPI_MCA_", "PMIX_MCA_", "PRTE_MCA_", "FI_", "HCOLL_",
    "PSM2_", "PSM3_", "UCC_", "UCX_", "CUDA_", "NCCL_", "ROCR_", "OMP_", "LD_", "PATH",
];
const MODULE_CHANGES: [&str; 7] = ["load", "add", "unload", "rm", "swap", "switch", "purge"];

pub type Variables = BTreeMap<String, String>;

/// The words of each command of a line, without their quotes. A log is no valid script: a quote may stay
/// open, and `#` may be a prompt.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word, mut quote) = (Vec::new(), Vec::new(), String::new(), None);
    let is_closed = |mark: char| line.matches(mark).count().is_multiple_of(2);
    let marks = Vec::from_iter(['\'', '"', '`'].into_iter().filter(|&mark| is_closed(mark)));
    for letter in line.chars().map(Some).chain([None]) {
        let ends_command = letter.is_none_or(|it| ";|".contains(it) || it == '&' && !word.ends_with('>'));
        match letter {
            Some(_) if letter == quote => quote = None,
            Some(letter) if quote.is_some() => word.push(letter),
            Some(mark) if marks.contains(&mark) => quote = letter,
            Some(letter) if !ends_command && !letter.is_whitespace() => word.push(letter),
            _ => {
                // A whole command may be quoted, as after `sh -c`.
                match word.contains("osu_") {
                    true => words.extend(word.split_whitespace().map(String::from)),
                    false => words.extend((!word.is_empty()).then(|| word.clone())),
                }
                word.clear();
                commands.extend(ends_command.then(|| std::mem::take(&mut words)));
            }
        }
    }
    commands
}

pub fn is_prompt(word: &str) -> bool {
    word.ends_with(['+', '$', '%']) && !word.contains('=')
}

/// The parts of `NAME=VALUE`, with a name as variables have them.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// Sixteen bits tell a few values apart, and are too few to find one by trying.
fn hidden(value: &str) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("hidden-{:04x}", hasher.finish() as u16)
}

/// False unless the word is an assignment.
pub fn assign(variables: &mut Variables, word: &str) -> bool {
    let Some((name, value)) = assignment(word) else { return false };
    variables.insert(name.into(), if may_be_secret(name) { hidden(value) } else { value.into() });
    true
}

/// The words with the values of `--token VALUE`, `--export=ALL,TOKEN=VALUE` and their like hidden.
pub fn without_secrets(words: &[String]) -> Vec<String> {
    let shown = |(before, word): (&str, &String)| match word.split_once('=') {
        _ if may_be_secret(before) && !before.contains(['=', '/']) && !word.starts_with('-') => hidden(word),
        Some((name, value)) if may_be_secret(word) => format!("{name}={}", hidden(value)),
        _ => word.clone(),
    };
    [""].into_iter().chain(words.iter().map(String::as_str)).zip(words).map(shown).collect()
}

/// What the commands so far have set.
#[derive(Default)]
pub struct Shell {
    variables: Variables,
    /// The module commands since the last run.
    modules: Vec<String>,
}

impl Shell {
    pub fn follow(&mut self, commands: &[Vec<String>]) {
        let mut has_prompt = false;
        for command in commands {
            let prompt = command.iter().position(|word| is_prompt(word));
            has_prompt |= prompt.is_some();
            match &command[prompt.map_or(0, |place| place + 1)..] {
                [verb, words @ ..] if verb == "export" => {
                    words.iter().for_each(|word| _ = assign(&mut self.variables, word));
                }
                [verb, names @ ..] if verb == "unset" => {
                    names.iter().for_each(|name| _ = self.variables.remove(name));
                }
                [verb, words @ ..] if verb == "module" => {
                    let changes = words.iter().any(|word| MODULE_CHANGES.contains(&&**word));
                    self.modules.extend(changes.then(|| words.join(" ")));
                }
                // With no prompt, it is more likely what `env` printed.
                words if has_prompt && words.iter().all(|word| assignment(word).is_some()) => {
                    for word in words {
                        let is_known = |(name, _)| self.variables.contains_key(name);
                        if INHERITED.iter().any(|start| word.starts_with(start))
                            || assignment(word).is_some_and(is_known)
                        {
                            assign(&mut self.variables, word);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// The variables of the run that starts now. The latest module commands count as one.
    pub fn start_run(&mut self) -> Variables {
        if !self.modules.is_empty() {
            self.variables.insert("module".into(), std::mem::take(&mut self.modules).join("; "));
        }
        self.variables.clone()
    }
}
