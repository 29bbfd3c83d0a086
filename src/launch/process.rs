//! The real launcher: a process under a [`guard`], whose output is turned into events.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::command::LauncherCommand;
use super::descendants::is_running;
use super::frame::{self, Decoder};
use super::guard::{self, Notice};
use super::launcher::{Event, Launch, Launcher, Placement};
use super::protocol::{Record, kernel_host_name};
use crate::error::{Error, Kind, Result};
use crate::surroundings::own_status;

/// What lets Open MPI 4 and 5 start more ranks than there are slots. Without `slot`, version 5 puts all
/// ranks on the first host.
const OVERSUBSCRIPTION: [(&str, &str); 2] = [
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"),
];

/// Starts this very program on each rank.
pub struct ProcessLauncher {
    command: LauncherCommand,
    /// A rank's subcommand and its flags, to which `--worker` is added.
    arguments: Vec<OsString>,
    oversubscribes: bool,
    interrupted: Arc<AtomicBool>,
}

impl ProcessLauncher {
    /// From here on, a signal that asks this process to end is an error of the launch under way.
    pub fn new(command: LauncherCommand, arguments: Vec<OsString>) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)) {
            signal_hook::flag::register(signal, interrupted.clone())
                .map_err(|error| Error::machine(error).about("cannot catch signals"))?;
        }
        Ok(Self { command, arguments, oversubscribes: false, interrupted })
    }

    fn spawn(&self, placement: &Placement, assignment: &str) -> io::Result<ProcessLaunch> {
        let program = std::env::current_exe()?;
        // Straight after the subcommand, where no `--` can make a pattern of it.
        let (subcommand, flags) = self.arguments.split_at(1);
        let is_added = |(name, _): &(&str, &str)| self.oversubscribes && std::env::var_os(name).is_none();
        let mut guard = Command::new(&program)
            .arg0(guard::NAME)
            .args(self.command.starting(&program, placement))
            .args(subcommand)
            .arg(format!("--worker={assignment}"))
            .args(flags)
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
            _guard: Guard(guard),
            began: Instant::now(),
            interrupted: self.interrupted.clone(),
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
        check_interruption(&self.interrupted)?;
        match self.spawn(placement, assignment) {
            Ok(launch) => Ok(Box::new(launch)),
            Err(error) => Err(Error::machine(error).about("cannot start this program again")),
        }
    }

    /// A command that the user typed is run as it is.
    fn permit_oversubscription(&mut self) -> bool {
        self.command.is_default() && !std::mem::replace(&mut self.oversubscribes, true)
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
    _guard: Guard,
    began: Instant,
    interrupted: Arc<AtomicBool>,
    /// For stdout and for stderr, to which some launchers move a rank's output.
    decoders: [Decoder; 2],
    events: VecDeque<Event>,
    local_ranks: Vec<i32>,
}

impl ProcessLaunch {
    fn read_line(&mut self, line: String, is_stderr: bool) {
        let Ok(records) = self.decoders[usize::from(is_stderr)].decode(&line) else {
            return self.events.push_back(Event::RecordLost);
        };
        for record in records.iter().map(|json| serde_json::from_slice(json)) {
            // A rank on another host has an id that means nothing here.
            if let Ok(Record::Alive { pid, host }) = &record
                && *host == kernel_host_name()
                && is_running(pid.cast_signed())
            {
                self.local_ranks.push(pid.cast_signed());
            }
            self.events.push_back(record.map_or(Event::RecordLost, Event::Record));
        }
        self.events.extend((!frame::is_in(&line)).then_some(Event::Output(line)));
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
        let received = if self.events.is_empty() { self.receive() } else { Ok(()) };
        check_interruption(&self.interrupted).and(received).map(|()| self.events.pop_front())
    }

    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }
}
