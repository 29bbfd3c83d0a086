//! The commands that read stored files. They need no launcher.

mod bad_input;
mod compare;
mod fixtures;
mod report;
