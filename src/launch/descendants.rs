//! The processes that a launch has started on this host, and no others.
//!
//! Launchers put ranks in sessions of their own and may die before them. So this process adopts its
//! orphans, and whatever descends from it and did not before the launch belongs to the launch.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal, WaitOptions};

struct Status {
    parent: i32,
    is_zombie: bool,
}

fn status(pid: i32) -> Option<Status> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The program's name comes before these fields, in parentheses, and may hold anything.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    Some(Status { is_zombie: fields.next()? == "Z", parent: fields.next()?.parse().ok()? })
}

pub fn is_running(pid: i32) -> bool {
    status(pid).is_some_and(|status| !status.is_zombie)
}

pub struct Descendants {
    /// Children that this process had already, such as those of a shell that it replaced.
    strangers: HashSet<i32>,
}

impl Descendants {
    pub fn from_now() -> std::io::Result<Self> {
        process::set_child_subreaper(Some(process::getpid()))?;
        Ok(Self { strangers: Self { strangers: HashSet::new() }.list().into_iter().collect() })
    }

    pub fn list(&self) -> Vec<i32> {
        let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        for pid in entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
            if let Some(status) = status(pid).filter(|_| !self.strangers.contains(&pid)) {
                children.entry(status.parent).or_default().push(pid);
            }
        }
        let mut found = children.remove(&(std::process::id() as i32)).unwrap_or_default();
        let mut next = 0;
        while let Some(pid) = found.get(next) {
            found.extend(children.remove(pid).unwrap_or_default());
            next += 1;
        }
        found
    }

    /// Kills and reaps them all. Gives those that the kernel would not let go of.
    pub fn end(&self) -> Vec<i32> {
        let deadline = Instant::now() + Duration::from_secs(5);
        loop {
            let remaining = self.list();
            if remaining.is_empty() || Instant::now() > deadline {
                return remaining;
            }
            for pid in remaining.into_iter().filter_map(Pid::from_raw) {
                // Either fails for a process that has just ended, or is not yet ours to reap.
                let _ = process::kill_process(pid, Signal::KILL);
                let _ = process::waitpid(Some(pid), WaitOptions::NOHANG);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
