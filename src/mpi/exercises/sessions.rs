//! Sessions. These run in a job that a session has started.

use std::ffi::{CString, c_int};

use super::{expect, sum_and_free};
use crate::error::{Error, Result};
use crate::mpi::Runtime;
use crate::mpi::ffi::{self, Text};
use crate::mpi::info::Info;

pub fn process_sets(runtime: &Runtime) -> Result<()> {
    const CAPACITY: c_int = 1024;
    let (session, mut count) = (runtime.session()?, 0);
    let mut names = Vec::new();
    // SAFETY: the session is live, and each name has the room that its length says.
    unsafe {
        call_in_session!(MPI_Session_get_num_psets(session.0, ffi::RSMPI_INFO_NULL, &mut count))?;
        for index in 0..count {
            let (mut name, mut length, info) = (Text::new(CAPACITY), CAPACITY, ffi::RSMPI_INFO_NULL);
            call_in_session!(MPI_Session_get_nth_pset(session.0, info, index, &mut length, name.pointer()))?;
            names.push(name.finish());
        }
    }

    for (set, size) in [("mpi://WORLD", runtime.world().size()), ("mpi://SELF", 1)] {
        let listed = names.iter().find(|name| name.eq_ignore_ascii_case(set));
        let listed =
            listed.ok_or_else(|| Error::finding(format!("{set} is not among the process sets {names:?}")))?;
        let name = CString::new(listed.as_str()).map_err(Error::finding)?;
        // SAFETY: the session is live, and MPI writes the handle.
        let info = unsafe {
            let mut info = ffi::RSMPI_INFO_NULL;
            call_in_session!(MPI_Session_get_pset_info(session.0, name.as_ptr(), &mut info))?;
            Info(info)
        };
        let reported = info.get(c"mpi_size")?;
        info.free()?;
        expect(&format!("mpi_size of {set}"), Some(size.to_string()), reported)?;
    }
    Ok(())
}

pub fn communicators(runtime: &Runtime) -> Result<()> {
    let session = runtime.session()?;
    // SAFETY: each communicator is new.
    let sizes = unsafe {
        [
            sum_and_free(session.communicator(c"mpi://WORLD")?, 1)?,
            sum_and_free(session.communicator(c"mpi://SELF")?, 1)?,
        ]
    };
    expect("ranks in mpi://WORLD and mpi://SELF", [runtime.world().size() as c_int, 1], sizes)
}
