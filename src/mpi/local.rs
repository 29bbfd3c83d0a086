//! Calls that work on one rank's own memory.

use std::ffi::c_int;

use super::buffer::Buffer;
use super::comm::Comm;
use super::ffi::narrow;
use super::op::Op;
use super::payload::{Message, Payload};
use crate::error::{Error, Result};

#[inline]
pub fn reduce(_running: &Comm, operand: &Message, op: Op, result: &Message) -> Result<()> {
    if !std::ptr::eq(operand.payload, result.payload) {
        return Err(Error::bug("the buffers of a reduction hold different payloads"));
    }
    let ((from, datatype), (into, _)) = (operand.parts(), result.parts());
    // SAFETY: both buffers hold the payload.
    unsafe {
        call_counted!(operand.payload, |n| MPI_Reduce_local
            / MPI_Reduce_local_c(from, into, n, datatype, op.raw()))
    }
}

/// The most bytes that a payload takes when packed.
pub fn packed_size(comm: &Comm, payload: &Payload) -> Result<usize> {
    let mut bytes: c_int = 0;
    // SAFETY: MPI writes one int.
    unsafe {
        call!(MPI_Pack_size(narrow::<c_int>(payload.items())?, payload.datatype, comm.raw, &mut bytes))?
    };
    usize::try_from(bytes).map_err(|_| Error::usage("MPI_Pack counts its bytes in an int; lower -m"))
}

#[inline]
pub fn pack(comm: &Comm, message: &Message, packed: &Buffer) -> Result<()> {
    let ((data, datatype), items, room): (_, c_int, c_int) =
        (message.parts(), narrow(message.payload.items())?, narrow(packed.len())?);
    // SAFETY: the message's buffer holds its payload, and MPI is told the other's length.
    unsafe { call!(MPI_Pack(data, items, datatype, packed.pointer(), room, &mut 0, comm.raw)) }
}

#[inline]
pub fn unpack(comm: &Comm, packed: &Buffer, message: &Message) -> Result<()> {
    let ((data, datatype), items, room): (_, c_int, c_int) =
        (message.parts(), narrow(message.payload.items())?, narrow(packed.len())?);
    // SAFETY: the message's buffer holds its payload, and MPI is told the other's length.
    unsafe { call!(MPI_Unpack(packed.pointer(), room, &mut 0, data, items, datatype, comm.raw)) }
}
