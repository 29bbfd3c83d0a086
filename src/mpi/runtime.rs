//! Starting and ending MPI, in the world model or through a session.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::comm::Comm;
use super::ffi::{self, Text};
use super::session::Session;
use super::startup::{Startup, Threads};
use crate::error::{Error, Result};

/// A running MPI library. All that calls MPI borrows from it, through [`Self::world`].
pub struct Runtime {
    /// Lent out only with a shorter lifetime.
    world: Comm<'static>,
    session: Option<Session>,
    threads: Threads,
    startup_time: Duration,
}

/// The communicator to abort, which is not `MPI_COMM_WORLD` under a session.
struct Abortable(ffi::MPI_Comm);
// SAFETY: the handle is only ever passed to MPI_Abort, by one thread at a time.
unsafe impl Send for Abortable {}

/// Holds the communicator exactly while it is live.
fn abortable() -> MutexGuard<'static, Option<Abortable>> {
    static ABORTABLE: Mutex<Option<Abortable>> = Mutex::new(None);
    ABORTABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a runtime exists. A second one, on another thread, could break the first one's thread level.
static IS_RUNNING: AtomicBool = AtomicBool::new(false);

impl Runtime {
    pub fn start(startup: Startup) -> Result<Self> {
        static WORLD_STARTED: AtomicBool = AtomicBool::new(false);
        if IS_RUNNING.swap(true, Ordering::Acquire)
            || (!startup.session && WORLD_STARTED.swap(true, Ordering::Relaxed))
        {
            return Err(Error::bug("MPI was started twice"));
        }

        let began = Instant::now();
        let (session, raw, threads) = if startup.session {
            let session = Session::init(startup.threads)?;
            let world = session.communicator(c"mpi://WORLD")?;
            let granted = startup.threads == Threads::Single || session.grants(startup.threads)?;
            (Some(session), world, if granted { startup.threads } else { Threads::Single })
        } else {
            // SAFETY: this constant is never written.
            (None, unsafe { ffi::RSMPI_COMM_WORLD }, init(startup.threads)?)
        };
        let startup_time = began.elapsed();

        *abortable() = Some(Abortable(raw));
        // SAFETY: the communicator is new, and ends with the runtime.
        Ok(Self { world: unsafe { Comm::adopt(raw)? }, session, threads, startup_time })
    }

    pub fn world(&self) -> &Comm<'_> {
        &self.world
    }

    pub fn session(&self) -> Result<&Session> {
        self.session.as_ref().ok_or_else(|| Error::bug("MPI was not started through a session"))
    }

    /// Does `work` on a communicator of all ranks, in a further session that ends afterwards. Collective.
    pub fn in_new_session(&self, work: impl FnOnce(&Comm) -> Result<()>) -> Result<()> {
        let session = Session::init(Threads::Single)?;
        // SAFETY: the communicator is new, and is freed before its session ends.
        let comm = unsafe { Comm::adopt(session.communicator(c"mpi://WORLD")?)? };
        work(&comm)?;
        comm.free().and_then(|()| session.finalize())
    }

    /// How long the library took to start on this rank.
    pub fn startup_time(&self) -> Duration {
        self.startup_time
    }

    pub fn require(&self, threads: Threads) -> Result<()> {
        if self.threads >= threads {
            return Ok(());
        }
        let level = threads.name().to_string_lossy();
        Err(Error::lacking(format!("needs {level}, which MPI was not started with or does not grant")))
    }

    /// A communicator for several threads to use at once.
    pub fn share<'a>(&self, comm: &'a Comm<'a>) -> Result<SharedComm<'a>> {
        self.require(Threads::Multiple).map(|()| SharedComm(comm))
    }

    /// The first line of what the loaded library says about itself.
    pub fn library_version(&self) -> Result<String> {
        // SAFETY: the text has the room that MPI asks for.
        let text = unsafe {
            let mut text = Text::new(ffi::RSMPI_MAX_LIBRARY_VERSION_STRING);
            call!(MPI_Get_library_version(text.pointer(), &mut 0))?;
            text.finish()
        };
        Ok(text.lines().next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn host_name(&self) -> Result<String> {
        // SAFETY: the text has the room that MPI asks for.
        unsafe {
            let mut text = Text::new(ffi::RSMPI_MAX_PROCESSOR_NAME);
            call!(MPI_Get_processor_name(text.pointer(), &mut 0))?;
            Ok(text.finish())
        }
    }

    /// Collective.
    pub fn finalize(self) -> Result<()> {
        if super::buffer::is_library_memory_in_use() {
            return Err(Error::bug("MPI was ended before a window that it had allocated was freed"));
        }
        *abortable() = None;
        match self.session {
            Some(session) => self.world.free().and_then(|()| session.finalize()),
            // SAFETY: everything that calls MPI borrows from `self`, which ends here.
            None => unsafe { call!(MPI_Finalize()) },
        }?;
        IS_RUNNING.store(false, Ordering::Release);
        Ok(())
    }
}

/// Starts the world model and gives the thread support that was granted.
fn init(threads: Threads) -> Result<Threads> {
    let mut provided = threads.level();
    // SAFETY: the caller starts MPI once, and MPI accepts null for the command line.
    unsafe {
        match threads {
            Threads::Single => call!(MPI_Init(null_mut(), null_mut()))?,
            _ => call!(MPI_Init_thread(null_mut(), null_mut(), threads.level(), &mut provided))?,
        }
        // Errors of calls that take no communicator are raised on this one.
        call!(MPI_Comm_set_errhandler(ffi::RSMPI_COMM_SELF, ffi::RSMPI_ERRORS_RETURN))?;
    }
    Ok(if provided >= threads.level() { threads } else { Threads::Single })
}

#[derive(Clone, Copy)]
pub struct SharedComm<'a>(&'a Comm<'a>);
// SAFETY: made only when the library has granted MPI_THREAD_MULTIPLE; a `Comm` is never written.
unsafe impl Send for SharedComm<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for SharedComm<'_> {}

impl<'a> SharedComm<'a> {
    pub fn get(self) -> &'a Comm<'a> {
        self.0
    }
}

/// Ends every rank of the job with this exit status.
pub fn abort(status: u8) -> ! {
    // Launchers drop output that they have not yet forwarded when the abort reaches them.
    std::thread::sleep(Duration::from_millis(200));
    if let Some(job) = &*abortable() {
        // SAFETY: the communicator is live.
        unsafe { ffi::MPI_Abort(job.0, status.into()) };
    }
    std::process::exit(status.into())
}
