//! MPI 4.1's buffers for buffered sends: on a communicator, on a session, and automatic.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use super::check::Check;
use super::expect::{expect, expect_all};
use super::raw::ring;
use crate::error::Result;
use crate::mpi::{Buffer, Comm, Runtime, Startup, ffi};

pub fn all() -> Vec<Check> {
    vec![
        Check::in_world(
            "buffers/automatic",
            &["MPI_BUFFER_AUTOMATIC", "MPI_Buffer_flush", "MPI_Buffer_iflush"],
            automatic,
        ),
        Check::in_world(
            "buffers/communicator",
            &[
                "MPI_Comm_attach_buffer",
                "MPI_Comm_flush_buffer",
                "MPI_Comm_iflush_buffer",
                "MPI_Comm_detach_buffer",
            ],
            on_communicator,
        ),
        Check::in_own_launch(
            Startup::SESSION,
            "buffers/session",
            &[
                "MPI_Session_attach_buffer",
                "MPI_Session_flush_buffer",
                "MPI_Session_iflush_buffer",
                "MPI_Session_detach_buffer",
            ],
            on_session,
        ),
    ]
}

/// Too long to be sent eagerly, so that the message does stay in the attached buffer.
const ELEMENTS: c_int = 100_000;
const ROOM: c_int = 1 << 20;

/// Sends round the ring twice, flushing once in each way. Gives what is wrong with the data, if anything.
fn send_buffered(
    comm: &Comm,
    flush: impl Fn() -> Result<()>,
    begin_flush: impl Fn(&mut ffi::MPI_Request) -> Result<()>,
) -> Result<Result<()>> {
    let [rank, left, right] = ring(comm)?;
    let mut verdict = Ok(());
    for round in 0..2 {
        let message =
            |from: c_int| -> Vec<c_int> { (0..ELEMENTS).map(|index| index * 7 + from + round).collect() };
        let mut data = message(rank);
        // SAFETY: the data holds that many ints, and neither call keeps the pointer.
        unsafe {
            let (int, status) = (ffi::mpimark_INT, ffi::RSMPI_STATUS_IGNORE);
            call!(MPI_Bsend(data.as_ptr().cast(), ELEMENTS, int, right, 0, comm.raw()))?;
            data.fill(-1);
            call!(MPI_Recv(data.as_mut_ptr().cast(), ELEMENTS, int, left, 0, comm.raw(), status))?;
            if round == 0 {
                flush()?;
            } else {
                let mut request = ffi::RSMPI_REQUEST_NULL;
                begin_flush(&mut request)?;
                call!(MPI_Wait(&mut request, status))?;
            }
        }
        verdict = verdict.and(expect_all("a buffered message", &message(left), &data));
    }
    Ok(verdict)
}

/// Detaches, and compares what comes back with what was attached.
fn detach(attached: *mut c_void, call: impl FnOnce(*mut c_void, &mut c_int) -> Result<()>) -> Result<()> {
    let (mut address, mut size): (*mut c_void, c_int) = (std::ptr::null_mut(), 0);
    call((&raw mut address).cast(), &mut size)?;
    expect("the address of the detached buffer", attached, address)
}

fn on_communicator(comm: &Comm) -> Result<()> {
    let buffer = Buffer::new(ROOM as usize)?;
    // SAFETY: the buffer has that room, and is detached before it is dropped, or leaked after an error.
    unsafe {
        call!(MPI_Comm_attach_buffer(comm.raw(), buffer.pointer(), ROOM))?;
        let flush = || call!(MPI_Comm_flush_buffer(comm.raw()));
        let data = send_buffered(comm, flush, |request| call!(MPI_Comm_iflush_buffer(comm.raw(), request)))?;
        detach(buffer.pointer(), |address, size| call!(MPI_Comm_detach_buffer(comm.raw(), address, size)))
            .and(data)
    }
}

fn on_session(runtime: &Runtime) -> Result<()> {
    let (buffer, session) = (Buffer::new(ROOM as usize)?, runtime.session()?);
    // SAFETY: as on a communicator.
    unsafe {
        call_in_session!(MPI_Session_attach_buffer(session.raw(), buffer.pointer(), ROOM))?;
        let flush = || call_in_session!(MPI_Session_flush_buffer(session.raw()));
        let begin_flush =
            |request: &mut _| call_in_session!(MPI_Session_iflush_buffer(session.raw(), request));
        let data = send_buffered(runtime.world(), flush, begin_flush)?;
        detach(buffer.pointer(), |address, size| {
            call_in_session!(MPI_Session_detach_buffer(session.raw(), address, size))
        })
        .and(data)
    }
}

fn automatic(comm: &Comm) -> Result<()> {
    // SAFETY: MPI provides the memory itself.
    unsafe {
        let automatic = constant!(MPI_BUFFER_AUTOMATIC as mpimark_BUFFER_AUTOMATIC: *mut c_void)?;
        call!(MPI_Buffer_attach(automatic, 0))?;
        let data =
            send_buffered(comm, || call!(MPI_Buffer_flush()), |request| call!(MPI_Buffer_iflush(request)))?;
        detach(automatic, |address, size| call!(MPI_Buffer_detach(address, size))).and(data)
    }
}
