//! One launch, from its start until nothing of it is left.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::channel::{self, Message};
use super::descendants::{Descendants, is_running};
use crate::error::warn;

const TICK: Duration = Duration::from_millis(20);
/// How long a launcher gets to pass on last words, or to end its ranks by itself.
const GRACE: Duration = Duration::from_secs(1);
const WARNING: &str = "mpimark: warning: ";
const CHATTER_LINES: usize = 40;

pub enum Heard {
    Message(Message),
    /// One of ours, from a rank.
    Warning(String),
    /// A message that other output has cut into, or that a crash has cut short.
    Garble,
    /// For a tick.
    Nothing,
    /// The launcher has exited, or a rank has and the others do not know.
    End,
}

pub struct Watch {
    launcher: Child,
    descendants: Descendants,
    lines: Receiver<Line>,
    /// The last lines that were no messages.
    chatter: VecDeque<String>,
    /// The ranks that run on this host.
    ranks: Vec<i32>,
    /// When the launcher or a rank was first seen gone.
    first_loss: Option<Instant>,
}

/// A line of output, and the message that it completes, if any.
type Line = (String, Option<serde_json::Result<Message>>);

fn forward(stream: Option<impl Read + Send + 'static>, lines: SyncSender<Line>) -> std::io::Result<()> {
    let pump = move || {
        let stream = stream.into_iter().flat_map(|stream| BufReader::new(stream).split(b'\n'));
        let mut reader = channel::Reader::default();
        for line in stream.map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).into_owned();
            let message = reader.read(&line);
            if lines.send((line, message)).is_err() {
                break;
            }
        }
    };
    thread::Builder::new().spawn(pump).map(drop)
}

impl Watch {
    pub fn start(mut command: Command) -> std::io::Result<Self> {
        let descendants = Descendants::from_now()?;
        let launcher = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (sender, lines) = mpsc::sync_channel(1024);
        let mut watch = Self {
            launcher,
            descendants,
            lines,
            chatter: VecDeque::new(),
            ranks: Vec::new(),
            first_loss: None,
        };
        forward(watch.launcher.stdout.take(), sender.clone())?;
        forward(watch.launcher.stderr.take(), sender)?;
        Ok(watch)
    }

    pub fn listen(&mut self) -> Heard {
        match self.lines.recv_timeout(TICK) {
            Ok((_, Some(Ok(message)))) => return self.note(message),
            Ok((_, Some(Err(_)))) => return Heard::Garble,
            Ok((line, None)) => match line.split_once(WARNING) {
                Some((_, text)) => return Heard::Warning(text.into()),
                None => self.remember(line),
            },
            Err(RecvTimeoutError::Disconnected) => return Heard::End,
            Err(RecvTimeoutError::Timeout) => {}
        }
        if self.has_exited() || !self.ranks.iter().all(|&rank| is_running(rank)) {
            self.first_loss.get_or_insert_with(Instant::now);
        }
        if self.first_loss.is_some_and(|loss| loss.elapsed() > GRACE) { Heard::End } else { Heard::Nothing }
    }

    fn note(&mut self, message: Message) -> Heard {
        match message {
            // A rank on another host has an id that means nothing here.
            Message::Alive { pid, ref host } if *host == channel::kernel_host_name() => {
                self.ranks.extend(is_running(pid as i32).then_some(pid as i32));
            }
            // From here on ranks leave in their own time.
            Message::Finished => self.ranks.clear(),
            _ => {}
        }
        Heard::Message(message)
    }

    fn remember(&mut self, line: String) {
        if line.contains(char::is_alphanumeric) && !self.chatter.contains(&line) {
            self.chatter.push_back(line);
        }
        if self.chatter.len() > CHATTER_LINES {
            self.chatter.pop_front();
        }
    }

    /// What the launcher and the ranks have printed of late.
    pub fn chatter(&self) -> impl Iterator<Item = &String> {
        self.chatter.iter()
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.launcher.try_wait(), Ok(None))
    }

    /// Waits a moment for the launcher, and drains its output so that it cannot block on it.
    fn await_exit(&mut self) -> bool {
        let deadline = Instant::now() + GRACE;
        while !self.has_exited() && Instant::now() < deadline {
            self.lines.try_iter().for_each(drop);
            thread::sleep(Duration::from_millis(1));
        }
        self.has_exited()
    }

    /// How the launcher ended, if it does so by itself.
    pub fn exit_status(&mut self) -> Option<std::process::ExitStatus> {
        self.await_exit();
        self.launcher.try_wait().ok().flatten()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // Only the launcher can reach ranks on other hosts, and remove its shared-memory files.
        if !self.has_exited() && kill_process(Pid::from_child(&self.launcher), Signal::TERM).is_ok() {
            self.await_exit();
        }
        let survivors = self.descendants.end();
        if !survivors.is_empty() {
            warn(format_args!("could not end these processes: {survivors:?}"));
        }
    }
}
