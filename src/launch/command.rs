//! The launcher's command line: the user's, or that of the MPI that this program was built against.

use std::ffi::OsString;
use std::path::Path;

use super::launcher::Placement;
use crate::built;
use crate::error::{Error, Result};

/// The flags by which launchers are told how many ranks to start.
const RANK_FLAGS: [&str; 5] = ["-n", "-np", "--np", "--n", "--ntasks"];

#[derive(Clone)]
pub struct LauncherCommand {
    /// Without the rank count, unless the user put it there.
    words: Vec<String>,
    ranks: Option<usize>,
    /// As the user typed it.
    typed: Option<String>,
}

impl LauncherCommand {
    pub const DEFAULT_RANKS: usize = 2;

    /// From the values of `--launcher` and `-n`.
    pub fn new(typed: Option<&str>, ranks: Option<usize>) -> Result<Self> {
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
        let sets_ranks = |word: &String| {
            let flag = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '=');
            RANK_FLAGS.contains(&flag)
        };
        // In `nice -n 5 mpiexec`, the flag is not the launcher's.
        let is_launcher =
            |word: &String| ["mpiexec", "mpirun", "srun"].iter().any(|name| word.contains(name));
        let own_words = &words[words.iter().position(is_launcher).unwrap_or(0)..];
        let ranks = match (own_words.iter().any(sets_ranks), ranks) {
            (true, Some(_)) => {
                return Err(Error::usage("give the number of ranks once: with -n or in --launcher"));
            }
            (true, None) => None,
            (false, ranks) => Some(ranks.unwrap_or(Self::DEFAULT_RANKS)),
        };
        Ok(Self { words, ranks, typed: typed.map(str::to_owned) })
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn is_default(&self) -> bool {
        self.typed.is_none()
    }

    /// The ranks that the user asked for.
    pub fn placement(&self) -> Placement {
        Placement { ranks: self.ranks, ..Placement::default() }
    }

    /// The flags that make mpimark start ranks in the same way again.
    pub fn as_flags(&self) -> Vec<String> {
        let ranks = self.ranks.map(|ranks| ["-n".into(), ranks.to_string()]);
        let launcher = self.typed.clone().map(|typed| ["--launcher".into(), typed]);
        ranks.into_iter().chain(launcher).flatten().collect()
    }

    /// The words that start `program` on each rank.
    pub fn starting(&self, program: &Path, placement: &Placement) -> Vec<OsString> {
        let mut words = self.words.clone();
        words.extend(placement.ranks.into_iter().flat_map(|ranks| ["-n".into(), ranks.to_string()]));
        // Each launcher has its own flag for passing variables to other hosts, and `env` works with all.
        words.extend(placement.environment.first().map(|_| "env".into()));
        words.extend(placement.environment.iter().map(|(name, value)| format!("{name}={value}")));
        words.into_iter().map(OsString::from).chain([program.into()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(typed: &str, ranks: Option<usize>) -> Option<String> {
        LauncherCommand::new(Some(typed), ranks).ok().map(|command| shell_words::join(command.as_flags()))
    }

    #[test]
    fn the_rank_count_is_added_unless_the_launcher_has_one() {
        assert_eq!(flags("srun -N 2", None).unwrap(), "-n 2 --launcher 'srun -N 2'");
        assert_eq!(flags("nice -n 5 mpiexec", Some(4)).unwrap(), "-n 4 --launcher 'nice -n 5 mpiexec'");
        assert_eq!(flags("srun --ntasks=8", None).unwrap(), "--launcher 'srun --ntasks=8'");
        assert_eq!([flags("srun -n4", Some(4)), flags(" ", None), flags("'srun", None)], [None, None, None]);
    }

    #[test]
    fn a_launch_has_its_own_ranks_and_environment() {
        let command = LauncherCommand::new(Some("srun -l"), None).unwrap();
        let placement = Placement { ranks: Some(8), environment: vec![("A".into(), "b c".into())] };
        let words = |placement| command.starting(Path::new("/mpimark"), placement);
        assert_eq!(words(&placement), ["srun", "-l", "-n", "8", "env", "A=b c", "/mpimark"]);
        assert_eq!(words(&command.placement()), ["srun", "-l", "-n", "2", "/mpimark"]);
    }
}
