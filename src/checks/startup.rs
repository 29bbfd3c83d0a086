//! Starting and ending MPI, in the world model and through sessions.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int};

use super::check::{Check, Launch};
use super::expect::expect;
use super::raw::sum_and_free;
use crate::error::{Error, Result};
use crate::mpi::ffi::{self, Text};
use crate::mpi::{Info, Runtime, Startup};

/// The check that only starts and ends MPI.
pub const PLAIN_START: &str = "startup/init-and-finalize";

pub fn all() -> Vec<Check> {
    vec![
        Check::in_own_launch(Startup::PLAIN, PLAIN_START, &["MPI_Init", "MPI_Finalize"], |runtime| {
            runtime.world().meet()
        }),
        Check::in_own_launch(
            Startup::SESSION,
            "sessions/communicator",
            &[
                "MPI_Session_init",
                "MPI_Group_from_session_pset",
                "MPI_Comm_create_from_group",
                "MPI_Session_finalize",
            ],
            communicators,
        ),
        Check::in_own_launch(
            Startup::SESSION,
            "sessions/process-sets",
            &["MPI_Session_get_num_psets", "MPI_Session_get_nth_pset", "MPI_Session_get_pset_info"],
            process_sets,
        ),
        Check::in_own_launch(Startup::SESSION, "sessions/second", &["MPI_Session_init"], communicators)
            .launched(Launch::SecondSession),
    ]
}

fn process_sets(runtime: &Runtime) -> Result<()> {
    const CAPACITY: c_int = 1024;
    let (session, mut count) = (runtime.session()?, 0);
    let mut names = Vec::new();
    // SAFETY: the session is live, and each name has the room that its length says.
    unsafe {
        call_in_session!(MPI_Session_get_num_psets(session.raw(), ffi::RSMPI_INFO_NULL, &mut count))?;
        for index in 0..count {
            let (mut name, mut length, info) = (Text::new(CAPACITY), CAPACITY, ffi::RSMPI_INFO_NULL);
            call_in_session!(MPI_Session_get_nth_pset(
                session.raw(),
                info,
                index,
                &mut length,
                name.pointer()
            ))?;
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
            call_in_session!(MPI_Session_get_pset_info(session.raw(), name.as_ptr(), &mut info))?;
            Info::adopt(info)
        };
        let reported = info.get(c"mpi_size")?;
        info.free()?;
        expect(&format!("mpi_size of {set}"), Some(size.to_string()), reported)?;
    }
    Ok(())
}

fn communicators(runtime: &Runtime) -> Result<()> {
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
