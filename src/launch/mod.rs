//! Launchers: the one that started this process, if any.

pub mod surroundings;
