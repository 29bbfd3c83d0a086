//! The processes that descend from this one.
//!
//! Launchers put ranks in sessions of their own and may die before them. So a guard adopts its orphans, and
//! whatever descends from it belongs to its launch.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal, WaitOptions};

struct Status {
    parent: i32,
    state: char,
}

fn status(pid: i32) -> Option<Status> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The program's name comes before these fields, in parentheses, and may hold anything.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    Some(Status { state: fields.next()?.chars().next()?, parent: fields.next()?.parse().ok()? })
}

pub fn is_running(pid: i32) -> bool {
    status(pid).is_some_and(|status| status.state != 'Z')
}

pub fn is_stopped(pid: i32) -> bool {
    status(pid).is_some_and(|status| status.state == 'T')
}

pub fn adopt_orphans() -> std::io::Result<()> {
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

fn list() -> Vec<i32> {
    let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    for pid in entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        if let Some(status) = status(pid) {
            children.entry(status.parent).or_default().push(pid);
        }
    }
    let mut found = children.remove(&process::getpid().as_raw_pid()).unwrap_or_default();
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        found.extend(children.remove(pid).unwrap_or_default());
        next += 1;
    }
    found
}

/// Whether all of them end within this time.
pub fn await_end(patience: Duration) -> bool {
    let start = Instant::now();
    while list().into_iter().any(is_running) {
        if start.elapsed() > patience {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

fn kill(pids: impl IntoIterator<Item = i32>) {
    for pid in pids.into_iter().filter_map(Pid::from_raw) {
        // Either fails for a process that has just ended, or is not yet ours to reap.
        let _ = process::kill_process(pid, Signal::KILL);
        let _ = process::waitpid(Some(pid), WaitOptions::NOHANG);
    }
}

/// Kills those that run this program.
pub fn kill_ranks() {
    let Ok(own) = fs::read_link("/proc/self/exe") else { return };
    kill(
        list()
            .into_iter()
            .filter(|pid| fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe == own)),
    );
}

/// Kills and reaps them all. Gives those that the kernel would not let go of.
pub fn kill_all() -> Vec<i32> {
    let deadline = Instant::now() + Duration::from_secs(5);
    loop {
        let remaining = list();
        if remaining.is_empty() || Instant::now() > deadline {
            return remaining;
        }
        kill(remaining);
        std::thread::sleep(Duration::from_millis(2));
    }
}
