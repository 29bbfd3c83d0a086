//! Safe wrappers of MPI. Every return code becomes a `Result`, and whatever makes a call borrows from the
//! [`Runtime`]. Checks that test a call for its own sake use [`ffi`] directly.
//!
//! Nothing here calls MPI from `Drop`: a rank that fails alone would hang in a collective free. Handles
//! are freed by name, and an error travels up to [`abort`].

#![allow(unsafe_code)]
#![allow(
    unused_variables,
    unused_mut,
    unused_unsafe,
    reason = "the arguments of a call that the library lacks go unused"
)]

#[macro_use]
pub mod ffi;
#[macro_use]
mod payload;

mod access;
mod bookkeeping;
mod buffer;
mod cache;
pub mod collective;
mod comm;
mod element;
mod epoch;
mod file;
mod gpu_awareness;
mod info;
pub mod loaded;
pub mod local;
mod op;
pub mod page_cache;
pub mod process;
pub mod representation;
mod request;
mod route;
mod runtime;
mod session;
mod shape;
mod startup;
pub mod tool;
mod transfers;
pub mod usable;
mod values;
mod window;

pub use access::Target;
pub use buffer::Buffer;
pub use comm::{Comm, Neighbors, balanced_dimensions};
pub use element::{Class, Element};
pub use epoch::{Epoch, Lock, Partner};
pub use file::{File, FileCall, PendingAccess};
pub use gpu_awareness::is_gpu_aware;
pub use op::Op;
pub use payload::{Message, Payload};
pub use request::{InFlight, Partitions};
pub use route::Route;
pub use runtime::{Runtime, SharedComm, abort};
pub use shape::Shape;
pub use startup::{Startup, Threads};
pub use transfers::{Direction, Transfers};
pub use window::{Window, WindowKind};
