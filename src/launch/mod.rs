//! Starting ranks under the MPI's launcher, and outliving their crashes and hangs.
//!
//! A supervisor gives a launch a list of tasks. The ranks work through it and report on stdout, which
//! reaches the supervisor from any host. After a casualty the rest of the list gets a new launch.

pub mod channel;
mod descendants;
mod launcher;
mod progress;
mod supervisor;
mod watch;

pub use launcher::Launcher;
pub use progress::Progress;
pub use supervisor::{Casualty, Supervisor, Tracker};
