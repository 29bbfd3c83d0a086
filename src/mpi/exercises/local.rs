//! Calls that involve no other rank: info objects, status fields and error codes.

use std::ffi::c_int;

use super::{blank_status, expect};
use crate::error::Result;
use crate::mpi::Comm;
use crate::mpi::ffi::{self, Text};
use crate::mpi::info::Info;

pub fn info_string(_: &Comm) -> Result<()> {
    let info = Info::with(c"colour", c"turquoise")?;
    let get = |key: &std::ffi::CStr, room: c_int| -> Result<(bool, c_int, String)> {
        let (mut value, mut length, mut found) = (Text::new(64), room, 0);
        // SAFETY: the value has more room than its length says.
        unsafe {
            call!(MPI_Info_get_string(info.0, key.as_ptr(), &mut length, value.pointer(), &mut found))?
        };
        Ok((found != 0, length, value.finish()))
    };
    let answers = [get(c"colour", 32)?, get(c"colour", 4)?, get(c"colour", 0)?, get(c"absent", 32)?];
    info.free()?;
    let expected = [(true, 10, "turquoise"), (true, 10, "tur"), (true, 10, ""), (false, 32, "")];
    expect(
        "flag, length and value",
        expected.map(|(found, length, value)| (found, length, value.into())),
        answers,
    )
}

/// Makes an info object whose keys are the library's choice. It must be a real one all the same.
fn usable_info(make: impl FnOnce(&mut ffi::MPI_Info) -> Result<()>) -> Result<()> {
    // SAFETY: this constant is never written.
    let null = unsafe { ffi::RSMPI_INFO_NULL };
    let mut info = Info(null);
    make(&mut info.0)?;
    expect("whether the info object is MPI_INFO_NULL", false, info.0 == null)?;
    // SAFETY: the handle is live, and MPI copies the strings.
    unsafe { call!(MPI_Info_set(info.0, c"colour".as_ptr(), c"red".as_ptr()))? };
    let value = info.get(c"colour")?;
    info.free()?;
    expect("a value set in the info object", Some("red"), value.as_deref())
}

pub fn info_from_environment(_: &Comm) -> Result<()> {
    // SAFETY: MPI accepts no command line, and writes the handle.
    usable_info(|info| unsafe { call!(MPI_Info_create_env(0, std::ptr::null_mut(), info)) })
}

pub fn info_on_hardware(_: &Comm) -> Result<()> {
    // SAFETY: MPI writes the handle.
    usable_info(|info| unsafe { call!(MPI_Get_hw_resource_info(info)) })
}

pub fn status_fields(_: &Comm) -> Result<()> {
    let (mut status, mut read) = (blank_status(), [-1; 3]);
    // SAFETY: each call reads or writes one field of the status and at most one int.
    unsafe {
        call!(MPI_Status_set_source(&mut status, 3))?;
        call!(MPI_Status_set_tag(&mut status, 5))?;
        call!(MPI_Status_set_error(&mut status, 8))?;
        call!(MPI_Status_get_source(&raw mut status, &mut read[0]))?;
        call!(MPI_Status_get_tag(&raw mut status, &mut read[1]))?;
        call!(MPI_Status_get_error(&raw mut status, &mut read[2]))?;
    }
    expect(
        "source, tag and error in the status",
        [3, 5, 8],
        [status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR],
    )?;
    expect("source, tag and error as read back", [3, 5, 8], read)
}

pub fn error_removal(_: &Comm) -> Result<()> {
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
