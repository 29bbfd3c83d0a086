//! The only module that calls MPI. Every return code becomes a `Result`.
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
mod ffi;

mod access;
mod bookkeeping;
mod buffer;
mod cache;
pub mod collective;
mod comm;
mod element;
mod epoch;
pub mod exercises;
mod gpu_awareness;
mod info;
mod op;
mod payload;
pub mod process;
pub mod representation;
mod request;
mod route;
mod runtime;
mod session;
mod shape;
mod transfers;
mod window;
#[cfg(test)]
mod window_tests;

pub use access::Target;
pub use buffer::Buffer;
pub use comm::{Comm, Neighbors, balanced_dimensions};
pub use element::{Class, Element};
pub use epoch::{Epoch, Lock, Partner};
pub use gpu_awareness::is_cuda_aware;
pub use op::Op;
pub use payload::{Message, Payload};
pub use route::Route;
pub use runtime::{Runtime, Startup, Threads, abort, now};
pub use shape::Shape;
pub use transfers::{Direction, Transfers};
pub use window::{Window, WindowKind};
