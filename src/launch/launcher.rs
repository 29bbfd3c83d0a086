//! The command that starts ranks.

use std::process::Command;

use crate::built;
use crate::error::{Error, Result};

/// The flags by which launchers are told how many ranks to start.
const RANK_FLAGS: [&str; 5] = ["-n", "-np", "--np", "--n", "--ntasks"];

#[derive(Clone)]
pub struct Launcher {
    /// Without the rank count, unless the user put it there.
    words: Vec<String>,
    ranks: Option<usize>,
    /// As the user typed it.
    command: Option<String>,
}

impl Launcher {
    pub const DEFAULT_RANKS: usize = 2;

    /// The user's command, or else the launcher of the MPI that this program was built against.
    pub fn new(command: Option<&str>, ranks: Option<usize>) -> Result<Self> {
        let words = match command {
            Some(command) => {
                shell_words::split(command).map_err(|error| Error::usage(error).about("--launcher"))?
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
        Ok(Self { words, ranks, command: command.map(str::to_owned) })
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    /// The flags that make mpimark start ranks in the same way again.
    pub fn as_flags(&self) -> Vec<String> {
        let ranks = self.ranks.map(|ranks| ["-n".into(), ranks.to_string()]);
        let launcher = self.command.clone().map(|command| ["--launcher".into(), command]);
        ranks.into_iter().chain(launcher).flatten().collect()
    }

    /// Starts this very program on each rank.
    pub fn command(&self) -> Result<Command> {
        let program =
            std::env::current_exe().map_err(|error| Error::usage(error).about("cannot find this program"))?;
        let mut command = Command::new(self.program());
        command.args(&self.words[1..]);
        if let Some(ranks) = self.ranks {
            command.args(["-n", &ranks.to_string()]);
        }
        command.arg(program);

        // Open MPI refuses more ranks than this host has cores, though the user has asked for them. A core may
        // be several of the processors that are counted here.
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(Self::DEFAULT_RANKS);
        if self.command.is_none() && self.ranks.is_some_and(|ranks| ranks > cores) {
            let permissions = [
                ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
                ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
            ];
            command.envs(permissions.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
        }
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(command: &str, ranks: Option<usize>) -> Option<String> {
        Launcher::new(Some(command), ranks).ok().map(|launcher| shell_words::join(launcher.as_flags()))
    }

    #[test]
    fn the_rank_count_is_added_unless_the_launcher_has_one() {
        assert_eq!(flags("srun -N 2", None).unwrap(), "-n 2 --launcher 'srun -N 2'");
        assert_eq!(flags("nice -n 5 mpiexec", Some(4)).unwrap(), "-n 4 --launcher 'nice -n 5 mpiexec'");
        assert_eq!(flags("srun --ntasks=8", None).unwrap(), "--launcher 'srun --ntasks=8'");
        assert_eq!([flags("srun -n4", Some(4)), flags(" ", None), flags("'srun", None)], [None, None, None]);
    }
}
