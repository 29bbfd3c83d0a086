//! One run of the program.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::library::{self, LAUNCHER};
use super::{Outcome, PROGRAM, environment, shim, workshop};

/// Far above what any test needs: only a hang meets it.
const TIME_LIMIT: Duration = Duration::from_secs(90);
/// Inherited by every process of a job, which launchers move into sessions of their own.
const MARK: &str = "MPIMARK_TEST_JOB";

pub struct Job {
    launcher: PathBuf,
    /// None for a command that starts its own ranks.
    ranks: Option<usize>,
    words: Vec<String>,
    /// What goes before all else on the command line.
    wrapper: Vec<String>,
    shims: Vec<String>,
    variables: Vec<(String, String)>,
    /// The working folder, new for each job.
    folder: TempDir,
}

impl Job {
    /// Any program under the launcher. `arguments` are split as a shell would.
    pub fn of(ranks: usize, program: impl AsRef<Path>, arguments: &str) -> Self {
        assert!(!LAUNCHER.is_empty(), "the tests need the MPI's mpiexec, and the build found none");
        let mut words = vec![program.as_ref().display().to_string()];
        words.extend(shell_words::split(arguments).unwrap());
        let (launcher, folder) = (LAUNCHER.into(), TempDir::new().unwrap());
        Self {
            launcher,
            ranks: Some(ranks),
            words,
            wrapper: Vec::new(),
            shims: Vec::new(),
            variables: Vec::new(),
            folder,
        }
    }

    /// `mpiexec -n RANKS mpimark COMMAND`.
    pub fn mpimark(ranks: usize, command: &str) -> Self {
        Self::of(ranks, PROGRAM, command)
    }

    /// `mpiexec -n RANKS osu_COMMAND`.
    pub fn osu(ranks: usize, command: &str) -> Self {
        let (name, arguments) = command.split_once(' ').unwrap_or((command, ""));
        Self::of(ranks, Self::link(name), arguments)
    }

    /// `mpimark COMMAND` with no launcher around it.
    pub fn alone(command: &str) -> Self {
        Self { ranks: None, ..Self::mpimark(1, command) }
    }

    /// A bash script with no launcher around it, in which `$0` is the program.
    pub fn script(text: &str) -> Self {
        Self { ranks: None, ..Self::of(1, "bash", &shell_words::join(["-c", text, PROGRAM])) }
    }

    /// `mpimark run ARGUMENTS` on this many ranks, with JSON on stdout.
    pub fn suite(ranks: usize, arguments: &str) -> Self {
        let job = Self::alone(&format!("run {arguments} -n {ranks} --format json"));
        if ranks > 2 { job.shim("take_turns") } else { job }
    }

    /// The program under the name `osu_BENCHMARK`.
    pub fn link(benchmark: &str) -> PathBuf {
        let link = workshop().join(format!("osu_{benchmark}"));
        // One that is there may have been copied with the target folder, and lead to another build.
        let fresh = tempfile::Builder::new().make_in(workshop(), |path| symlink(PROGRAM, path)).unwrap();
        fresh.persist(&link).unwrap();
        link
    }

    /// Preloads `shims/NAME.c` in the ranks only. A command that starts its own is given a `--launcher`.
    pub fn shim(mut self, name: &str) -> Self {
        self.shims.push(shim::build(name).display().to_string());
        self
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.push((name.into(), value.to_string()));
        self
    }

    /// Lengthens a variable, if [`Self::env`] has set it.
    pub fn append(mut self, name: &str, more: &str) -> Self {
        self.variables.iter_mut().filter(|(own, _)| own == name).for_each(|(_, value)| *value += more);
        self
    }

    /// Shim settings, written as `NAME=VALUE NAME='A VALUE'`.
    pub fn settings(self, settings: &str) -> Self {
        shell_words::split(settings).unwrap().iter().fold(self, |job, setting| {
            let (name, value) = setting.split_once('=').unwrap();
            job.env(name, value)
        })
    }

    /// Gives each rank the host name of its letter.
    pub fn hosts(self, letters: &str) -> Self {
        let named = letters.chars().enumerate();
        named.fold(self.shim("machine"), |job, (rank, letter)| job.env(&format!("HOST_{rank}"), letter))
    }

    pub fn launcher(self, launcher: impl Into<PathBuf>) -> Self {
        Self { launcher: launcher.into(), ..self }
    }

    /// Starts the whole job through another command, such as `salloc`.
    pub fn under<'a>(self, wrapper: impl Iterator<Item = &'a str>) -> Self {
        Self { wrapper: wrapper.map(str::to_owned).collect(), ..self }
    }

    /// Puts a file in the working folder.
    pub fn file(self, name: &str, contents: &str) -> Self {
        fs::write(self.folder.path().join(name), contents).unwrap();
        self
    }

    pub fn folder(&self) -> PathBuf {
        self.folder.path().into()
    }

    pub fn run(self) -> Outcome {
        self.run_while(|_| ())
    }

    /// Calls `meanwhile` once the job has started.
    pub fn run_while(self, meanwhile: impl FnOnce(&mut Child)) -> Outcome {
        let streams = TempDir::new().unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| streams.path().join(name));
        let turn = environment::take_turn();

        let words = [self.wrapper.clone(), self.command_line(streams.path())].concat();
        let child = Command::new(&words[0])
            .args(&words[1..])
            .envs(library::environment())
            .envs(self.variables)
            .env(MARK, self.folder.path())
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn();
        let mut running = Running { child: child.unwrap(), folder: self.folder.path() };
        meanwhile(&mut running.child);
        let (status, stragglers) = (running.wait(), running.processes().len());
        drop((running, turn));

        let [stdout, stderr] =
            [stdout, stderr].map(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned());
        let command = shell_words::join(words);
        let Some(status) = status else { panic!("`{command}` hung\n{stdout}\n{stderr}") };
        Outcome { command, status: status.code(), stdout, stderr, stragglers, folder: self.folder }
    }

    fn command_line(&self, scratch: &Path) -> Vec<String> {
        let launcher = self.launcher.display().to_string();
        let preload = match self.shims.is_empty() {
            true => Vec::new(),
            false => vec!["env".into(), format!("LD_PRELOAD={}", self.shims.join(":"))],
        };
        match self.ranks {
            Some(ranks) => [&[launcher, "-n".into(), ranks.to_string()], &preload[..], &self.words].concat(),
            None if preload.is_empty() => self.words.clone(),
            None => {
                let (script, launcher) = (scratch.join("mpiexec"), shell_words::quote(&launcher));
                let preload = shell_words::join(preload);
                let text =
                    format!("#!/bin/sh\nranks=$2\nshift 2\nexec {launcher} -n $ranks {preload} \"$@\"\n");
                fs::write(&script, text).unwrap();
                fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
                [&self.words[..], &["--launcher".into(), script.display().to_string()]].concat()
            }
        }
    }
}

/// Dropping it ends whatever is left of the job.
struct Running<'a> {
    child: Child,
    folder: &'a Path,
}

impl Running<'_> {
    fn wait(&mut self) -> Option<std::process::ExitStatus> {
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() && start.elapsed() < TIME_LIMIT {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.child.try_wait().unwrap()
    }

    /// The ids of the processes that carry this job's mark.
    fn processes(&self) -> Vec<String> {
        let mark = format!("{MARK}={}", self.folder.display());
        let is_marked = |entry: &fs::DirEntry| {
            let variables = fs::read(entry.path().join("environ")).unwrap_or_default();
            variables.split(|&byte| byte == 0).any(|variable| variable == mark.as_bytes())
        };
        let entries = fs::read_dir("/proc").unwrap().flatten();
        entries.filter(is_marked).map(|entry| entry.file_name().display().to_string()).collect()
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let left = self.processes();
        if !left.is_empty() {
            // Some may have ended by themselves since.
            let _ = Command::new("sh").args(["-c", "kill -KILL \"$@\"", "sh"]).args(left).output();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
