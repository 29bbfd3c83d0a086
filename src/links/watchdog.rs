//! Names the two hosts of a transfer that does not end. Both may reach all others, so no search would find them.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result, warn};

pub fn watch<T>(
    [from, to]: [&str; 2],
    patience: Duration,
    transfer: impl FnOnce() -> Result<T>,
) -> Result<T> {
    thread::scope(|scope| {
        let (_until_done, done) = mpsc::channel::<()>();
        let wait = move || {
            if done.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                let seconds = patience.as_secs_f64();
                warn(format_args!("a transfer from {from} to {to} has not ended after {seconds} s"));
            }
        };
        let spawned = thread::Builder::new().spawn_scoped(scope, wait);
        spawned.map_err(|error| Error::machine(error).about("cannot start a thread"))?;
        transfer()
    })
}
