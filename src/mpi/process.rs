//! What a rank asks of the operating system.

use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;
use std::time::Duration;

use crate::error::{Error, Result};

/// Forked copies of this rank that only sleep. They are ended and reaped on drop.
pub struct Sleepers(Vec<libc::pid_t>);

impl Sleepers {
    pub fn fork(count: usize) -> Result<Self> {
        let mut sleepers = Self(Vec::new());
        for _ in 0..count {
            // SAFETY: the child calls only `sleep` and `_exit`, which are safe after a fork.
            let child = unsafe {
                let child = libc::fork();
                if child == 0 {
                    libc::sleep(2);
                    libc::_exit(0);
                }
                child
            };
            if child < 0 {
                let cause = std::io::Error::last_os_error();
                return Err(Error::machine(format!("cannot fork: {cause}; ask for fewer processes with -t")));
            }
            sleepers.0.push(child);
        }
        Ok(sleepers)
    }
}

impl Drop for Sleepers {
    fn drop(&mut self) {
        for &child in &self.0 {
            // SAFETY: the id is that of a child that has not been reaped, so it names no other process.
            unsafe {
                libc::kill(child, libc::SIGKILL);
                libc::waitpid(child, std::ptr::null_mut(), 0);
            }
        }
    }
}

/// Many libraries spin while they wait. With more ranks than cores, each message then costs a time slice of
/// milliseconds. So a rank asks for the shortest slice, and starts a thread whose waking lets the scheduler act on
/// it. Unlike a timer's signal, that interrupts no system call of the library.
///
/// Where the system refuses any of this, the checks are only slower.
pub struct ShortTurns(Option<JoinHandle<()>>);

impl ShortTurns {
    pub fn take() -> Self {
        const TURN: Duration = Duration::from_micros(100);

        // SAFETY: the structure is plain integers, and the kernel only reads it.
        unsafe {
            let mut attributes: libc::sched_attr = std::mem::zeroed();
            attributes.size = size_of_val(&attributes) as u32;
            attributes.sched_nice = libc::getpriority(libc::PRIO_PROCESS, 0);
            attributes.sched_runtime = TURN.as_nanos() as u64;
            libc::syscall(libc::SYS_sched_setattr, 0, &attributes, 0);
        }
        let wake_for_ever = || loop {
            std::thread::sleep(TURN);
        };
        Self(std::thread::Builder::new().spawn(wake_for_ever).ok())
    }

    /// The waking helps only on the rank's own core. So if the host's `ranks` outnumber the cores that this one may
    /// use, it keeps both its threads to one of them.
    pub fn share_cores(&self, place: usize, ranks: usize) {
        // SAFETY: the sets are plain bits, passed with their size. The waking thread never ends, so its id is valid.
        unsafe {
            let [mut allowed, mut own]: [libc::cpu_set_t; 2] = std::mem::zeroed();
            libc::sched_getaffinity(0, size_of_val(&allowed), &mut allowed);
            let cores = (0..libc::CPU_SETSIZE as usize).filter(|&core| libc::CPU_ISSET(core, &allowed));
            let cores = Vec::from_iter(cores);
            if (1..ranks).contains(&cores.len()) {
                libc::CPU_SET(cores[place % cores.len()], &mut own);
                for thread in self.0.iter().map(JoinHandleExt::as_pthread_t).chain([libc::pthread_self()]) {
                    libc::pthread_setaffinity_np(thread, size_of_val(&own), &own);
                }
            }
        }
    }
}
