//! OMB's programs, and their text output as results. A file may hold many programs; each repeat of one
//! command is a launch.

pub(crate) mod arguments;
mod block;
mod echo;
pub(crate) mod line;
pub(crate) mod programs;
mod reader;
mod shell;
#[cfg(test)]
mod tests;
mod titles;

pub use programs::title;
pub(crate) use reader::has_title;
pub use reader::parse;
