//! What ranks tell their supervisor: one marked line of JSON each, among whatever else is on stdout.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use mpimark_results::write::print;
use mpimark_results::{Row, Run};

const MARK: &str = "@mpimark:";

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// From each rank, once MPI runs.
    Alive {
        pid: u32,
        host: String,
    },
    Started(Box<Run>),
    /// From each rank, so that a crash is not blamed on a task whose last words were lost with it.
    Begin(String),
    Row(Box<Row>),
    /// A long task is getting on.
    Progress,
    /// With a remark, or with an error that all ranks survived.
    Done(String, Result<String>),
    /// From a rank that is about to abort the job.
    Fatal(Error),
    /// From each rank, after MPI has ended.
    Finished,
}

pub fn send(message: &Message) -> Result<()> {
    print(&format!("{MARK}{}\n", serde_json::to_string(message).map_err(Error::usage)?))?;
    if !matches!(message, Message::Progress) {
        await_pickup();
    }
    Ok(())
}

/// At an abort, Hydra drops what it has not yet read from a rank's pipe. A rank that ran ahead of it would
/// lose results, and its crash would be blamed on an earlier task.
fn await_pickup() {
    let deadline = Instant::now() + Duration::from_secs(1);
    let is_unread = || rustix::io::ioctl_fionread(std::io::stdout()).is_ok_and(|bytes| bytes > 0);
    while is_unread() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_micros(100));
    }
}

/// Finds the messages in a launcher's output. A launcher forwards pieces, not lines, so one rank's message
/// can land in the middle of another's, and it may put a rank's label in front.
#[derive(Default)]
pub struct Reader {
    /// The beginnings of interrupted messages, the latest last.
    unfinished: String,
}

impl Reader {
    /// The message that this line completes, if any.
    pub fn read(&mut self, line: &str) -> Option<serde_json::Result<Message>> {
        let text = format!("{}{}", self.unfinished, line.trim_end_matches('\r'));
        let (before, json) = text.rsplit_once(MARK)?;
        let message = serde_json::from_str(json);
        // The cut may have come inside the mark itself, so only a label is dropped.
        let is_label = !before.contains('@');
        self.unfinished = if message.is_ok() && !is_label { before.into() } else { String::new() };
        Some(message)
    }
}

/// Within which process ids have a meaning. MPI's own name for a host may be any other.
pub fn kernel_host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_survives_another_landing_anywhere_in_it() {
        let line =
            |task: &str| format!("{MARK}{}\n", serde_json::to_string(&Message::Begin(task.into())).unwrap());
        let (outer, inner) = (line("outer"), line("inner"));
        for cut in 0..outer.len() {
            let (output, mut reader) =
                (format!("noise\n{}{inner}{}[1] {inner}", &outer[..cut], &outer[cut..]), Reader::default());
            let begun = |message| if let Message::Begin(task) = message { task } else { String::new() };
            let tasks: Vec<String> =
                output.lines().filter_map(|line| reader.read(line)).flatten().map(begun).collect();
            assert_eq!(tasks, ["inner", "outer", "inner"], "cut at {cut}");
        }
    }
}
