//! The real launcher: a process under a [`guard`], whose output is turned into events.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::NamedTempFile;

use super::command::LauncherCommand;
use super::descendants::{is_running, is_stopped};
use super::frame::{self, Decoder};
use super::guard::{self, Notice};
use super::launcher::{Event, Launch, Launcher};
use super::placement::Placement;
use super::program::Program;
use super::protocol::{Record, kernel_host_name};
use crate::error::{Error, Kind, Result};
use crate::surroundings::{self, own_status};

/// What lets Open MPI 4 and 5 start more ranks than there are slots. Without `slot`, version 5 puts all
/// ranks on the first host.
const OVERSUBSCRIPTION: [(&str, &str); 2] = [
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"),
];

/// Starts this very program on each rank.
pub struct ProcessLauncher {
    command: LauncherCommand,
    program: Program,
    /// A rank's subcommand and its flags, to which `--worker` is added.
    arguments: Vec<OsString>,
    oversubscribes: bool,
    interrupted: Arc<AtomicBool>,
}

impl ProcessLauncher {
    /// From here on, a signal that asks this process to end is an error of the launch under way.
    pub fn new(command: LauncherCommand, arguments: Vec<OsString>) -> Result<Self> {
        // One for all launchers, so that a signal between two of them is not lost.
        static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
        let interrupted = INTERRUPTED.clone();
        for signal in [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)) {
            signal_hook::flag::register(signal, interrupted.clone())
                .map_err(|error| Error::machine(error).about("cannot catch signals"))?;
        }
        let program =
            Program::own().map_err(|error| Error::machine(error).about("cannot find this program"))?;
        Ok(Self { command, program, arguments, oversubscribes: false, interrupted })
    }

    pub fn own_program(&self) -> &Path {
        &self.program.path
    }

    /// Starts a program under the launcher, or by itself if there is no placement.
    pub(super) fn start(
        &self,
        placement: Option<&Placement>,
        program: &Path,
        arguments: &[OsString],
    ) -> Result<Box<dyn Launch>> {
        check_interruption(&self.interrupted)?;
        self.program.check_is_unchanged()?;
        match self.spawn(placement, program, arguments) {
            Ok(launch) => Ok(Box::new(launch)),
            Err(error) => Err(Error::machine(error).about("cannot start this program again")),
        }
    }

    fn spawn(
        &self,
        placement: Option<&Placement>,
        program: &Path,
        arguments: &[OsString],
    ) -> io::Result<ProcessLaunch> {
        let prefix =
            placement.map(|placement| self.command.prefix(placement)).transpose()?.unwrap_or_default();
        let is_added = |(name, _): &(&str, &str)| self.oversubscribes && std::env::var_os(name).is_none();
        let mut guard = Command::new(&self.program.path);
        for name in surroundings::inherited_wiring() {
            guard.env_remove(name);
        }
        // Some variables are the launcher's to read. The loader's are meant for the ranks, and could break it.
        for (name, value) in
            placement.iter().flat_map(|it| &it.environment).filter(|(name, _)| !name.starts_with("LD_"))
        {
            match value {
                Some(value) => guard.env(name, value),
                None => guard.env_remove(name),
            };
        }
        let mut guard = guard
            .arg0(guard::NAME)
            .args(prefix.words)
            .arg(program)
            .args(arguments)
            .envs(guard::variables().iter().copied())
            .envs(placement.iter().flat_map(|placement| self.command.variables(placement)))
            .envs(OVERSUBSCRIPTION.into_iter().filter(is_added))
            // A signal to this process's group must not take the guard with it.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;

        let (sender, notices) = mpsc::sync_channel(1024);
        let lines = guard.stdout.take().into_iter().flat_map(|stdout| BufReader::new(stdout).lines());
        let parsed = lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
        thread::Builder::new()
            .spawn(move || parsed.into_iter().try_for_each(|notice| sender.send(notice)))?;
        Ok(ProcessLaunch {
            notices,
            guard: Guard(guard),
            _host_file: prefix.host_file,
            program: program.display().to_string(),
            last_poll: Instant::now(),
            elapsed: Duration::ZERO,
            has_remote_ranks: false,
            interrupted: self.interrupted.clone(),
            interrupted_at: None,
            decoders: Default::default(),
            events: VecDeque::new(),
            local_ranks: Vec::new(),
        })
    }
}

impl Launcher for ProcessLauncher {
    fn name(&self) -> &str {
        self.command.program()
    }

    fn launch(&mut self, placement: &Placement, assignment: &str) -> Result<Box<dyn Launch>> {
        let mut arguments = self.arguments.clone();
        // Straight after the subcommand, where no `--` can make a pattern of it.
        arguments.insert(1, format!("--worker={assignment}").into());
        self.start(Some(placement), &self.program.path, &arguments)
    }

    /// A command that the user typed is run as it is.
    fn permit_oversubscription(&mut self) -> bool {
        self.command.is_default() && !std::mem::replace(&mut self.oversubscribes, true)
    }

    fn hosts(&self, placement: &Placement) -> Vec<String> {
        // Outside an allocation each launch waits in the queue, where a busy host would seem lost.
        let is_queued = self.command.is_srun() && surroundings::job_id().is_none();
        match &placement.hosts[..] {
            _ if is_queued || !self.command.takes_hosts() => Vec::new(),
            [] => self.command.hosts().to_vec(),
            hosts => hosts.to_vec(),
        }
    }

    fn advice(&self) -> Option<&str> {
        self.command.is_srun().then_some(surroundings::SRUN_ADVICE)
    }
}

/// Whether SIGHUP is ignored. Catching it would undo that, for the launcher too.
fn is_under_nohup() -> bool {
    let ignored = own_status("SigIgn").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
    ignored.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}

fn check_interruption(interrupted: &AtomicBool) -> Result<()> {
    if interrupted.load(Ordering::Relaxed) {
        Err(Error::new(Kind::Interrupted, "interrupted"))
    } else {
        Ok(())
    }
}

/// Dropping it has the guard end the launch, and waits for that.
struct Guard(Child);

impl Drop for Guard {
    fn drop(&mut self) {
        // This closes its stdin first. It says by itself what it could not end.
        let _ = self.0.wait();
    }
}

struct ProcessLaunch {
    /// Dropped before the guard, which would otherwise block on writing to it.
    notices: Receiver<Notice>,
    guard: Guard,
    _host_file: Option<NamedTempFile>,
    program: String,
    last_poll: Instant,
    elapsed: Duration,
    interrupted: Arc<AtomicBool>,
    interrupted_at: Option<Instant>,
    /// For stdout and for stderr, to which some launchers move a rank's output.
    decoders: [Decoder; 2],
    events: VecDeque<Event>,
    local_ranks: Vec<i32>,
    has_remote_ranks: bool,
}

impl ProcessLaunch {
    fn read_line(&mut self, line: String, is_stderr: bool) {
        let Ok(records) = self.decoders[usize::from(is_stderr)].decode(&line) else {
            return self.events.push_back(Event::RecordLost);
        };
        for record in records.iter().map(|json| serde_json::from_str(&String::from_utf8_lossy(json))) {
            // A rank on another host has an id that means nothing here.
            match &record {
                Ok(Record::Alive { pid, host })
                    if *host == kernel_host_name() && is_running(pid.cast_signed()) =>
                {
                    self.local_ranks.push(pid.cast_signed());
                }
                Ok(Record::Alive { .. }) => self.has_remote_ranks = true,
                _ => {}
            }
            self.events.push_back(record.map_or(Event::RecordLost, Event::Record));
        }
        let lacks_program = line.contains(&self.program) && line.contains("No such file or directory");
        self.events.extend((!frame::is_in(&line)).then_some(Event::Output(line)));
        self.events.extend(lacks_program.then_some(Event::CannotExecute));
    }

    fn receive(&mut self) -> Result<()> {
        const TICK: Duration = Duration::from_millis(20);

        match self.notices.recv_timeout(TICK) {
            Ok(Notice::Line { text, is_stderr }) => self.read_line(text, is_stderr),
            Ok(Notice::Exited(raw)) => {
                self.events.push_back(Event::LauncherExited(ExitStatus::from_raw(raw)))
            }
            Ok(Notice::OutputEnded) => self.events.push_back(Event::OutputEnded),
            Ok(Notice::CannotRun(cause)) => {
                return Err(Error::launcher(format!("{cause}; name a launcher with --launcher")));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::machine(format!("{} was killed", guard::NAME)));
            }
            Err(RecvTimeoutError::Timeout) if self.local_ranks.iter().all(|&rank| is_running(rank)) => {}
            Err(RecvTimeoutError::Timeout) => {
                self.local_ranks.clear();
                self.events.push_back(Event::RankExited);
            }
        }
        Ok(())
    }
}

impl Launch for ProcessLaunch {
    fn poll(&mut self) -> Result<Option<Event>> {
        /// A longer time between two polls means that this process was suspended, and its ranks with it.
        const LONGEST_STEP: Duration = Duration::from_secs(1);
        /// For the results that are still on their way through the launcher at an interrupt.
        const LAST_CALL: Duration = Duration::from_secs(1);

        let received = if self.events.is_empty() { self.receive() } else { Ok(()) };
        let step = std::mem::replace(&mut self.last_poll, Instant::now()).elapsed();
        self.elapsed += if step > LONGEST_STEP { Duration::ZERO } else { step };
        let event = received.map(|()| self.events.pop_front());
        let Err(interruption) = check_interruption(&self.interrupted) else { return event };
        let is_in_time = self.interrupted_at.get_or_insert(self.last_poll).elapsed() < LAST_CALL;
        // The signal may have reached the ranks too, and their end is then no fault.
        match event {
            Ok(event) if is_in_time && event.as_ref().is_none_or(Event::is_routine) => Ok(event),
            _ => Err(interruption),
        }
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }

    fn is_suspended(&self) -> bool {
        let are_all_here = !self.has_remote_ranks && !self.local_ranks.is_empty();
        (are_all_here && self.local_ranks.iter().all(|&rank| is_stopped(rank)))
            || surroundings::is_job_suspended()
    }

    fn end(&mut self) {
        self.guard.0.stdin.take();
    }
}
