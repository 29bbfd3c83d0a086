//! A rank's end of the protocol: sends records to the supervisor, on stdout.

use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::frame::Encoder;
use super::host_lock::HostLock;
use super::protocol::{Record, kernel_host_name, report_delay};
use crate::error::{Error, Result};
use crate::random::fresh_key;
use crate::surroundings;

pub struct Reporter {
    launch: u64,
    encoder: Mutex<Encoder>,
    /// Held by the one rank of this host that may report a failure, and by the one that may warn.
    failure_lock: OnceLock<Option<HostLock>>,
    warning_lock: OnceLock<Option<HostLock>>,
}

impl Reporter {
    /// Reports that this rank is alive.
    pub fn connect(launch: u64) -> Result<Self> {
        let encoder = Mutex::new(Encoder::new(fresh_key()));
        let reporter = Self { launch, encoder, failure_lock: OnceLock::new(), warning_lock: OnceLock::new() };
        reporter.send(&Record::Alive { pid: std::process::id(), host: kernel_host_name() })?;
        Ok(reporter)
    }

    pub fn send(&self, record: &Record) -> Result<()> {
        let json = serde_json::to_string(record).map_err(Error::bug)?;
        let mut encoder = self.encoder.lock().unwrap_or_else(PoisonError::into_inner);
        write(encoder.encode(&json))?;
        if !matches!(record, Record::Progress) {
            await_pickup();
            // A launcher that has come back for more has also passed the record on.
            write("\n")?;
            await_pickup();
        }
        Ok(())
    }

    /// Sends [`Record::Progress`] from between two timed iterations, and so without allocating.
    pub fn progress(&self) -> Result<()> {
        write(self.encoder.lock().unwrap_or_else(PoisonError::into_inner).line(b"\"Progress\"\n"))
    }

    /// Rank 0 warns of what holds for the job. Other ranks warn of their host, so one on each is enough.
    pub fn warn(&self, text: &str) {
        if surroundings::is_first() || self.speaks_for_host(&self.warning_lock, "warning") {
            // A rank that cannot report fails at its next record.
            let _ = self.send(&Record::Warning(text.into()));
        }
    }

    /// Sends the reason why the job must end, unless another rank does. Then it waits to be ended, so that
    /// it neither cuts that report short nor adds lines of its own.
    pub fn fail(&self, reason: &Record) {
        const TIME_FOR_ABORT: Duration = Duration::from_secs(10);

        sleep(report_delay(surroundings::rank().unwrap_or(0)));
        if self.speaks_for_host(&self.failure_lock, "failure") {
            // The job ends either way, and that then reads as a crash.
            let _ = self.send(reason);
        } else {
            sleep(TIME_FOR_ABORT);
        }
    }

    fn speaks_for_host(&self, lock: &OnceLock<Option<HostLock>>, topic: &str) -> bool {
        lock.get_or_init(|| HostLock::acquire(&format!("{:x}/{topic}", self.launch))).is_some()
    }
}

/// The lines end in a newline, so nothing stays in the buffer.
fn write(lines: impl AsRef<[u8]>) -> Result<()> {
    let written = io::stdout().write_all(lines.as_ref());
    written.map_err(|error| Error::launcher(error).about("cannot report to the launcher"))
}

/// Waits while the launcher is reading. At an abort, Hydra drops what is still in a rank's pipe: a rank that
/// ran ahead would lose results, and a crash would be blamed on an earlier task.
fn await_pickup() {
    const PATIENCE: Duration = Duration::from_secs(1);

    let (mut before, mut last_read) = (0, Instant::now());
    while let Ok(unread @ 1..) = rustix::io::ioctl_fionread(io::stdout()) {
        if unread != before {
            (before, last_read) = (unread, Instant::now());
        } else if last_read.elapsed() > PATIENCE {
            break;
        }
        sleep(Duration::from_micros(100));
    }
}
