//! The calls on info objects that came with MPI 4.

#![allow(unsafe_code)]

use std::ffi::c_int;

use super::check::Check;
use super::expect::expect;
use crate::error::Result;
use crate::mpi::ffi::{self, Text};
use crate::mpi::{Comm, Info};

pub fn all() -> Vec<Check> {
    vec![
        Check::in_world("info/get-string", &["MPI_Info_get_string"], info_string),
        Check::in_world("info/create-env", &["MPI_Info_create_env"], info_from_environment),
        Check::in_world("info/hardware", &["MPI_Get_hw_resource_info"], info_on_hardware),
    ]
}

fn info_string(_: &Comm) -> Result<()> {
    // SAFETY: it is freed below.
    let info = unsafe { Info::with(c"colour", c"turquoise")? };
    let get = |key: &std::ffi::CStr, room: c_int| -> Result<(bool, c_int, String)> {
        let (mut value, mut length, mut found) = (Text::new(64), room, 0);
        // SAFETY: the value has more room than its length says.
        unsafe {
            call!(MPI_Info_get_string(info.raw(), key.as_ptr(), &mut length, value.pointer(), &mut found))?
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
    let mut raw = null;
    make(&mut raw)?;
    expect("whether the info object is MPI_INFO_NULL", false, raw == null)?;
    // SAFETY: the handle is live until it is freed below, and MPI copies the strings.
    let info = unsafe {
        call!(MPI_Info_set(raw, c"colour".as_ptr(), c"red".as_ptr()))?;
        Info::adopt(raw)
    };
    let value = info.get(c"colour")?;
    info.free()?;
    expect("a value set in the info object", Some("red"), value.as_deref())
}

fn info_from_environment(_: &Comm) -> Result<()> {
    // SAFETY: MPI accepts no command line, and writes the handle.
    usable_info(|info| unsafe { call!(MPI_Info_create_env(0, std::ptr::null_mut(), info)) })
}

fn info_on_hardware(_: &Comm) -> Result<()> {
    // SAFETY: MPI writes the handle.
    usable_info(|info| unsafe { call!(MPI_Get_hw_resource_info(info)) })
}
