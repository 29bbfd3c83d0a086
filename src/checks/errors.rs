//! Error classes, codes and strings of the user's own.

#![allow(unsafe_code)]

use std::ffi::c_int;

use super::check::Check;
use super::expect::expect;
use crate::error::Result;
use crate::mpi::Comm;
use crate::mpi::ffi::{self, Text};

pub fn all() -> Vec<Check> {
    vec![Check::in_world(
        "errors/removal",
        &["MPI_Remove_error_string", "MPI_Remove_error_code", "MPI_Remove_error_class"],
        error_removal,
    )]
}

fn error_removal(_: &Comm) -> Result<()> {
    let describe = |code| -> Result<String> {
        let mut text = Text::new(ffi::mpimark_MAX_ERROR_STRING as c_int);
        // SAFETY: the text has the room that MPI asks for.
        unsafe { call!(MPI_Error_string(code, text.pointer(), &mut 0))? };
        Ok(text.finish())
    };
    let (mut class, mut code) = (0, 0);
    // SAFETY: MPI writes two ints and copies the string.
    let (before, after) = unsafe {
        call!(MPI_Add_error_class(&mut class))?;
        call!(MPI_Add_error_code(class, &mut code))?;
        call!(MPI_Add_error_string(code, c"out of cheese".as_ptr()))?;
        let before = describe(code)?;
        call!(MPI_Remove_error_string(code))?;
        let after = describe(code)?;
        call!(MPI_Remove_error_code(code))?;
        call!(MPI_Remove_error_class(class))?;
        (before, after)
    };
    let has_text = [before, after].map(|text| text.contains("out of cheese"));
    expect("whether the code has its string, before and after the removal", [true, false], has_text)
}
