//! Collective operations: a table of them, and a value that calls one.

mod arguments;
mod call;
mod flow;
mod operation;
mod table;

pub use call::{CallOptions, Collective, Root};
pub use flow::Flow;
pub use operation::{Form, Operation, Spacing};
pub use table::OPERATIONS;
