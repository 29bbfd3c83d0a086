//! Starting ranks under a launcher, and outliving their crashes and hangs. Nothing here calls MPI.
//!
//! A [`Supervisor`] gives each launch an [`Assignment`] of tasks. The ranks work through it, and a [`Reporter`]
//! sends their [`Record`]s over stdout, which reaches the supervisor from any host. After a casualty, the
//! remaining tasks get a new launch.

mod command;
mod descendants;
mod frame;
mod guard;
mod host_lock;
mod launcher;
mod process;
mod progress;
mod protocol;
mod reporter;
mod supervisor;
mod tracker;

pub use command::LauncherCommand;
pub use guard::run_if_guard;
pub use host_lock::HostLock;
pub use launcher::Placement;
pub use process::ProcessLauncher;
pub use progress::Progress;
pub use protocol::{Assignment, Record};
pub use reporter::Reporter;
pub use supervisor::{Batch, Supervisor};
pub use tracker::{Casualty, Tracker};
