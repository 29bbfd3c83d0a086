//! Starting ranks under a launcher, and outliving their crashes and hangs. Nothing here calls MPI.
//!
//! A [`Supervisor`] gives each launch an [`Assignment`] of tasks. The ranks work through it, and a [`Reporter`]
//! sends their [`Record`]s over stdout, which reaches the supervisor from any host. After a casualty, the
//! remaining tasks get a new launch.

mod command;
mod descendants;
mod dialect;
mod foreign;
mod frame;
mod guard;
mod host_list;
mod host_lock;
mod launcher;
mod placement;
mod process;
mod program;
mod progress;
mod protocol;
mod reporter;
mod supervisor;
mod tracker;

pub use command::{LauncherCommand, vary_flags};
pub use foreign::Ended;
pub use guard::run_if_guard;
pub use host_lock::HostLock;
pub use placement::{Environment, MOST_HOSTS, MOST_PLACEMENTS, MOST_RANKS, Placement};
pub use process::ProcessLauncher;
pub use program::is_command;
pub use progress::{Progress, on_progress};
pub use protocol::{Assignment, Record};
pub use reporter::Reporter;
pub use supervisor::{Batch, Supervisor};
pub use tracker::{Casualty, LaunchFailure, Tracker};
