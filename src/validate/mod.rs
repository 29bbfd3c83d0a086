//! What data to send, what must arrive, and where the two differ. Nothing here calls MPI.

mod area;
mod model;
mod operand;
mod pattern;
mod regions;
mod value;

pub use area::{Area, Findings, Inspector, Mismatch, Side};
pub use model::{Effect, Model};
pub use operand::Terms;
pub use pattern::Pattern;
pub use regions::{Regions, Round, Source, guard_pattern};
pub use value::Value;
