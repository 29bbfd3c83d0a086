//! Names are pasted into C, CMake and Rust, so each must be one identifier.

use crate::Error;

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    if name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word_character) {
        return Ok(());
    }
    Err(Error::new(format!(
        "{name:?} is not a C identifier; use letters, digits and `_`, as in MPI_Bcast_init"
    )))
}
