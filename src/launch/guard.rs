//! A process between the supervisor and the launcher, which ends the launch when its stdin closes.
//!
//! That happens when the supervisor is done with the launch, and also when it dies, even by SIGKILL. Only the
//! launcher can reach ranks on other hosts and remove their shared-memory files. So the guard asks it to stop,
//! keeps reading its output, and kills only what is left after that.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::Builder;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use signal_hook::consts::SIGTERM;

use super::descendants;
use crate::error::warn;

/// Under this name the program is a guard, and its arguments are the launcher's command.
pub const NAME: &str = "mpimark-guard";

/// UCX, which many libraries load, takes 0.4 s to hook the allocator of each new process. This variable spares a
/// guard that, and the second one tells the guard not to pass the first on.
const QUICK_START: [(&str, &str); 2] = [("UCX_MEM_EVENTS", "no"), ("MPIMARK_QUICK_GUARD", "1")];

/// What a guard is started with, unless the user has made that choice for the ranks.
pub fn variables() -> &'static [(&'static str, &'static str)] {
    if std::env::var_os(QUICK_START[0].0).is_none() { &QUICK_START } else { &[] }
}

/// Open MPI takes two seconds to end ranks that ignore SIGTERM.
const TIME_TO_END_RANKS: Duration = Duration::from_secs(3);
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(10);
/// For the daemons of a launcher that has exited by itself.
const TIME_FOR_ORPHANS: Duration = Duration::from_secs(1);

/// A line of JSON from the guard to the supervisor.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    CannotRun(String),
    Line {
        text: String,
        is_stderr: bool,
    },
    OutputEnded,
    /// With the launcher's wait status.
    Exited(i32),
}

fn notify(notice: &Notice) {
    if let Ok(json) = serde_json::to_string(notice) {
        // The supervisor may be gone, and the launcher must not learn that from a broken pipe.
        let _ = io::stdout().write_all((json + "\n").as_bytes());
    }
}

fn forward(stream: Option<impl Read>, is_stderr: bool) {
    const LONGEST_LINE: u64 = 1 << 20;

    let Some(mut stream) = stream.map(BufReader::new) else { return };
    let mut line = Vec::new();
    while stream.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|bytes| bytes > 0) {
        notify(&Notice::Line { text: String::from_utf8_lossy(&line).trim_end().into(), is_stderr });
        line.clear();
    }
}

/// Does a guard's work if this process was started as one, and says whether it was.
pub fn run_if_guard() -> bool {
    let words: Vec<OsString> = std::env::args_os().collect();
    let [name, launcher, arguments @ ..] = &words[..] else { return false };
    if name != NAME {
        return false;
    }
    if let Err(error) = guard(Command::new(launcher).args(arguments)) {
        notify(&Notice::CannotRun(format!("cannot run {}: {error}", launcher.display())));
    }
    let survivors = descendants::kill_all();
    if !survivors.is_empty() {
        warn(format_args!("could not end these processes: {survivors:?}"));
    }
    true
}

fn guard(command: &mut Command) -> io::Result<()> {
    let terminated = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTERM, terminated.clone())?;
    descendants::adopt_orphans()?;
    for (name, _) in QUICK_START.iter().filter(|_| std::env::var_os(QUICK_START[1].0).is_some()) {
        command.env_remove(name);
    }
    // A group of its own lets one signal reach both a wrapper script and the launcher that it runs.
    let mut launcher = command
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (group, stdout, stderr) =
        (Pid::from_child(&launcher), launcher.stdout.take(), launcher.stderr.take());

    let errors = Builder::new().spawn(|| forward(stderr, true))?;
    Builder::new().spawn(|| {
        forward(stdout, false);
        let _ = errors.join();
        notify(&Notice::OutputEnded);
    })?;
    Builder::new().spawn(move || launcher.wait().map(|status| notify(&Notice::Exited(status.into_raw()))))?;

    // Nothing is ever written to it, and an error means the same as its end.
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    stop(group, terminated.load(Ordering::Relaxed));
    Ok(())
}

/// A batch system sends SIGTERM to every process. The launcher then has it already, and Open MPI's would take
/// a second one as the order to exit without cleaning up.
fn stop(launcher: Pid, is_signalled: bool) {
    if !descendants::is_running(launcher.as_raw_pid()) && !is_signalled {
        descendants::await_end(TIME_FOR_ORPHANS);
        return;
    }
    if !is_signalled {
        // It fails if the launcher has just exited.
        let _ = kill_process_group(launcher, Signal::TERM);
    }
    if !descendants::await_end(TIME_TO_END_RANKS) {
        // Hydra only passes the signal on, and waits for ever for ranks that ignore it.
        descendants::kill_ranks();
        descendants::await_end(TIME_TO_CLEAN_UP);
    }
}
