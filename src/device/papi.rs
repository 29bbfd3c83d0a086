//! The processor's and the kernel's counters, through PAPI.

use std::ffi::{CString, c_char, c_int};
use std::marker::PhantomData;
use std::sync::LazyLock;

use super::loading::{functions, load};
use crate::error::{Error, Result};

/// Its file's name changes with every minor release.
const RELEASES: [(c_int, c_int); 7] = [(7, 3), (7, 2), (7, 1), (7, 0), (6, 0), (5, 7), (5, 6)];
const NO_SET: c_int = -1;

fn check(call: &str, code: c_int) -> Result<()> {
    let meaning = match code {
        0.. => return Ok(()),
        -7 => "there is no such event".into(),
        -8 | -23 | -24 => "it cannot be counted beside the others".into(),
        -15 => "the kernel does not allow it; see /proc/sys/kernel/perf_event_paranoid".into(),
        _ => format!("{call} failed with error {code}"),
    };
    Err(Error::lacking(meaning))
}

functions! {
    struct Papi, checked by check;
    fn PAPI_library_init(version: c_int);
    fn PAPI_create_eventset(set: *mut c_int);
    fn PAPI_add_named_event(set: c_int, name: *const c_char);
    fn PAPI_start(set: c_int);
    fn PAPI_read(set: c_int, counts: *mut i64);
    fn PAPI_stop(set: c_int, counts: *mut i64);
    fn PAPI_cleanup_eventset(set: c_int);
    fn PAPI_destroy_eventset(set: *mut c_int);
}

/// It starts only for a caller that names its own release, and has no way of telling which that is.
fn start() -> Result<Papi> {
    let versioned = RELEASES.map(|(major, minor)| format!("libpapi.so.{major}.{minor}"));
    let files = Vec::from_iter(["libpapi.so"].into_iter().chain(versioned.iter().map(String::as_str)));
    let library = load(&files)
        .ok_or_else(|| Error::lacking("libpapi.so cannot be loaded; install PAPI, or load its module"))?;
    let papi = Papi::of(library);
    let mut versions = (5..16).flat_map(|major| (0..16).map(move |minor| (major << 24) | (minor << 16)));
    // SAFETY: it takes no pointer.
    let has_started = versions.any(|version| unsafe { papi.PAPI_library_init(version) }.is_ok());
    has_started
        .then_some(papi)
        .ok_or_else(|| Error::lacking("PAPI does not start; see `papi_component_avail`"))
}

/// Events that are being counted for the thread that made this.
pub struct Events {
    papi: &'static Papi,
    set: c_int,
    counts: Vec<i64>,
    _this_thread: PhantomData<*const ()>,
}

impl Events {
    pub fn start(names: &[String]) -> Result<Self> {
        static PAPI: LazyLock<Result<Papi>> = LazyLock::new(start);
        let papi = PAPI.as_ref().map_err(Error::clone)?;
        let mut events = Self { papi, set: NO_SET, counts: vec![0; names.len()], _this_thread: PhantomData };
        // SAFETY: PAPI writes one int, and reads each name before it returns.
        unsafe {
            papi.PAPI_create_eventset(&mut events.set)?;
            for name in names {
                let added = papi
                    .PAPI_add_named_event(events.set, CString::new(&**name).map_err(Error::usage)?.as_ptr());
                added.map_err(|why| {
                    Error::lacking(format!(
                        "cannot count {name}: {why}; `papi_avail` and `papi_native_avail` list the events"
                    ))
                })?;
            }
            papi.PAPI_start(events.set)
                .map_err(|why| why.about(format_args!("cannot count {}", names.join(", "))))?;
        }
        Ok(events)
    }

    /// Each event's count so far.
    #[inline]
    pub fn read(&mut self) -> Result<&[i64]> {
        // SAFETY: there is a count for each event of the set.
        unsafe { self.papi.PAPI_read(self.set, self.counts.as_mut_ptr())? };
        Ok(&self.counts)
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        // SAFETY: there is a count for each event of the set. If the set never started, these calls only say so.
        unsafe {
            let _ = self.papi.PAPI_stop(self.set, self.counts.as_mut_ptr());
            let _ = self.papi.PAPI_cleanup_eventset(self.set);
            let _ = self.papi.PAPI_destroy_eventset(&mut self.set);
        }
    }
}
