//! What a running benchmark prints and draws. Stored results are written by `mpimark_results`.

mod destination;
mod graph;
mod omb;
mod stdout;
mod table;
mod validation;

pub use destination::{Destination, Format};
pub use graph::{GraphWriter, Graphs};
pub use omb::{OmbWriter, VERSION as OMB_VERSION, counts_table};
pub use stdout::{Columns, capture, print, print_once};
pub use table::TableWriter;
