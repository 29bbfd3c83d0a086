//! A message between two ranks, and the calls that complete it at once.

use std::ffi::{c_int, c_void};

use super::comm::Comm;
use super::ffi::{self, narrow};
use super::payload::Message;
use crate::error::{Error, Result};

/// A message with its envelope.
#[derive(Clone)]
pub struct Route<'a> {
    pub(super) comm: &'a Comm<'a>,
    pub(super) message: Message<'a>,
    pub(super) peer: c_int,
    pub tag: c_int,
}

impl<'a> Route<'a> {
    pub fn new(comm: &'a Comm<'a>, message: Message<'a>, peer: usize, tag: c_int) -> Result<Self> {
        Ok(Self { comm, message, peer: narrow(peer)?, tag })
    }

    /// The same for a receive that names no source.
    pub fn with_any_source(self) -> Self {
        // SAFETY: this constant is never written.
        Self { peer: unsafe { ffi::RSMPI_ANY_SOURCE }, ..self }
    }

    pub fn message(&self) -> &Message<'a> {
        &self.message
    }

    #[inline]
    pub fn send(&self) -> Result<()> {
        let (data, datatype) = self.message.parts();
        // SAFETY: a message's buffer holds its payload.
        unsafe {
            call_counted!(self.message.payload, |count| MPI_Send
                / MPI_Send_c(data, count, datatype, self.peer, self.tag, self.comm.raw))
        }
    }

    #[inline]
    pub fn receive(&self) -> Result<()> {
        let (data, datatype) = self.message.parts();
        // SAFETY: a message's buffer holds its payload.
        unsafe {
            let status = ffi::RSMPI_STATUS_IGNORE;
            call_counted!(self.message.payload, |count| MPI_Recv
                / MPI_Recv_c(data, count, datatype, self.peer, self.tag, self.comm.raw, status))
        }
    }

    /// Returns once the peer's thread has come to the same point, unseen by profilers.
    pub fn greet(&self, incoming: &Self) -> Result<()> {
        let ((out, datatype), (into, _)) = (self.message.parts(), incoming.message.parts());
        // SAFETY: nothing is read or written.
        unsafe {
            let (comm, status) = (self.comm.raw, ffi::RSMPI_STATUS_IGNORE);
            call!(PMPI_Sendrecv(
                out,
                0,
                datatype,
                self.peer,
                self.tag,
                into,
                0,
                datatype,
                incoming.peer,
                incoming.tag,
                comm,
                status
            ))
        }
    }

    /// `MPI_Sendrecv`: sends this route's message while receiving one like it.
    #[inline]
    pub fn send_and_receive(&self, incoming: &Self) -> Result<()> {
        let ((out, datatype), into) = (self.message.parts(), self.room_in(incoming)?);
        let (to, from, comm) = (self.peer, incoming.peer, self.comm.raw);
        // SAFETY: both buffers hold the payload.
        unsafe {
            let status = ffi::RSMPI_STATUS_IGNORE;
            call_counted!(self.message.payload, |n| MPI_Sendrecv
                / MPI_Sendrecv_c(
                    out,
                    n,
                    datatype,
                    to,
                    self.tag,
                    into,
                    n,
                    datatype,
                    from,
                    incoming.tag,
                    comm,
                    status
                ))
        }
    }

    /// The other route's buffer, if it holds this one's payload.
    #[inline]
    fn room_in(&self, incoming: &Self) -> Result<*mut c_void> {
        if incoming.message.buffer().len() < self.message.payload.room(1) {
            return Err(Error::bug("the two messages of an exchange differ in size"));
        }
        Ok(incoming.message.parts().0)
    }

    /// `MPI_Isendrecv` and its wait: sends this route's message while receiving one like it.
    #[inline]
    pub fn exchange(&self, incoming: &Self) -> Result<()> {
        let ((out, datatype), into) = (self.message.parts(), self.room_in(incoming)?);
        // SAFETY: both buffers hold the payload, and the request completes before they are released.
        unsafe {
            let (mut request, comm) = (ffi::RSMPI_REQUEST_NULL, self.comm.raw);
            call_counted!(self.message.payload, |count| MPI_Isendrecv
                / MPI_Isendrecv_c(
                    out,
                    count,
                    datatype,
                    self.peer,
                    self.tag,
                    into,
                    count,
                    datatype,
                    incoming.peer,
                    incoming.tag,
                    comm,
                    &mut request
                ))?;
            call!(MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE))
        }
    }
}
