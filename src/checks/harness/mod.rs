//! The few C functions on which both the written and the generated checks stand. The same checks run inside
//! mpimark, with `embedded.c`, and as reproducers, with `standalone.c`.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::error::{Error, Kind, Result};
use crate::job::{self, Job};
use crate::mpi::ffi;

#[derive(Clone, Copy)]
#[repr(C)]
#[allow(dead_code, reason = "C makes them")]
enum Event {
    Mismatch,
    FailedCall,
    MachineFailure,
    Absent,
    Observation,
    Excuse,
}

unsafe extern "C" {
    fn mpimark_enter(
        world: ffi::MPI_Comm,
        scratch: *const c_char,
        command: *const *const c_char,
        listener: extern "C" fn(Event, *const c_char, c_int),
    );
    fn mpimark_constant(name: *const c_char, value: &mut i64) -> c_int;
    fn mpimark_name_calls_that_crash(otherwise: *const c_char);
    fn mpimark_set_call(name: *const c_char, length: usize);
    #[cfg(has_mpi_session_init)]
    static mut session: ffi::MPI_Session;
}

static EXCUSE_HOOK: OnceLock<fn(&str)> = OnceLock::new();

/// Has `hook` told why a casualty would now not be the library's fault, or nothing once it would again.
pub fn on_excuse(hook: fn(&str)) {
    EXCUSE_HOOK.get_or_init(|| hook);
}

/// Of the check under way: its first complaint, or its remark.
fn outcome() -> MutexGuard<'static, Result<String>> {
    static OUTCOME: Mutex<Result<String>> = Mutex::new(Ok(String::new()));
    OUTCOME.lock().unwrap_or_else(PoisonError::into_inner)
}

extern "C" fn listen(event: Event, text: *const c_char, code: c_int) {
    let os_error = std::io::Error::last_os_error();
    // SAFETY: embedded.c passes a string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    let news = match event {
        // The other ranks may be waiting for this one.
        Event::FailedCall => job::abandon(&ffi::failure(text.split('(').next().unwrap_or_default(), code)),
        Event::MachineFailure => job::abandon(&Error::machine(os_error).about(text)),
        Event::Excuse => return EXCUSE_HOOK.get().into_iter().for_each(|hook| hook(&text)),
        Event::Mismatch => Err(Error::finding(text)),
        Event::Absent => Err(Error::lacking(text)),
        Event::Observation => Ok(text.into()),
    };
    let mut outcome = outcome();
    if outcome.is_ok() {
        *outcome = news;
    }
}

/// The first thing that the check under way has found wrong on this rank.
pub fn complaint() -> Option<Error> {
    outcome().as_ref().err().cloned()
}

/// Notes a fault, as `mismatch` does in C.
pub fn mismatch(text: &str) {
    listen(Event::Mismatch, CString::new(text).unwrap_or_default().as_ptr(), 0);
}

/// Sets the globals of `check.h` for `body`. The inner result is what that has said. `command` is what it may spawn.
pub fn run(job: &Job, scratch: &Path, command: &[&Path], body: impl FnOnce()) -> Result<Result<String>> {
    let c_string = |path: &Path| CString::new(path.as_os_str().as_bytes()).map_err(Error::usage);
    let (scratch, words) = (c_string(scratch)?, command.iter().map(|word| c_string(word)));
    let words: Vec<CString> = words.collect::<Result<_>>()?;
    let command = Vec::from_iter(words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]));
    // SAFETY: the strings outlive the body, and only this thread runs checks.
    unsafe {
        #[cfg(has_mpi_session_init)]
        if let Ok(own) = job.runtime.session() {
            session = own.raw();
        }
        mpimark_enter(job.world().raw(), scratch.as_ptr(), command.as_ptr(), listen);
    }
    body();
    Ok(std::mem::replace(&mut *outcome(), Ok(String::new())).map_err(|error| match error.kind {
        Kind::Finding => error.about(format_args!("rank {}", job.world().rank())),
        _ => error,
    }))
}

/// The value of a constant, a handle or a function of the harness.
pub fn constant(name: &str) -> Result<i64> {
    let (text, mut value) = (CString::new(name).map_err(Error::bug)?, 0);
    // SAFETY: C reads the string and writes the value.
    let is_known = unsafe { mpimark_constant(text.as_ptr(), &mut value) } != 0;
    if is_known { Ok(value) } else { Err(Error::bug(format!("embedded.c does not list {name}"))) }
}

pub const BETWEEN_CALLS: &CStr = c"between two calls";

/// From now on, a crash says [`during`] which call it came, or that it came [`BETWEEN_CALLS`].
pub fn name_calls_that_crash() {
    // SAFETY: it only sets handlers, which write a line and raise the signal again. The text is static.
    unsafe { mpimark_name_calls_that_crash(BETWEEN_CALLS.as_ptr()) }
}

pub fn during<T>(name: &str, call: impl FnOnce() -> T) -> T {
    // SAFETY: C copies at most that many bytes.
    let set = |name: &str| unsafe { mpimark_set_call(name.as_ptr().cast(), name.len()) };
    set(name);
    let result = call();
    set("");
    result
}
