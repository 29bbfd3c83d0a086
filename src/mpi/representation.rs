//! How a rank represents the basic types, and whether the ranks of a communicator differ in that.

use std::ffi::c_int;

use super::comm::Comm;
use super::element::{Class, Element};
use super::ffi;
use crate::error::Result;
use crate::random::mix;

impl Comm<'_> {
    /// Equal on two ranks exactly when data needs no conversion between them.
    pub fn fingerprint(&self) -> Result<u64> {
        // SAFETY: a communicator is proof that this thread may call MPI.
        unsafe { fingerprint() }
    }
}

/// A digest of each basic type's size, as MPI reports it, and of the bytes of one value, which show byte order
/// and format.
///
/// # Safety
/// This thread may call MPI.
unsafe fn fingerprint() -> Result<u64> {
    let mut digest = 0;
    for element in Element::ALL {
        let mut size: c_int = 0;
        // SAFETY: the datatype is predefined, and MPI writes one int.
        unsafe { call!(MPI_Type_size(element.raw(), &mut size))? };
        let mut image = vec![0; element.part_size()];
        match element.class {
            Class::Real | Class::Complex => Element::store_real(-std::f64::consts::PI, &mut image),
            _ => image = 0x0102_0304_0506_0708_u64.to_ne_bytes().to_vec(),
        }
        digest = image.iter().fold(mix(digest, size as u64), |digest, &byte| mix(digest, byte.into()));
    }
    Ok(digest)
}

/// Whether data would need converting between some two ranks of `comm`.
///
/// That is so when they differ in byte order, or in the size or format of a basic type. Speed, host name
/// and core count do not count. It is a property of each communicator: a part of a mixed world can be
/// homogeneous. For an intercommunicator, both groups are compared.
///
/// The call is collective over `comm`, and every rank gets the same answer.
///
/// ```no_run
/// # fn example(comm: mpi_sys::MPI_Comm) -> Result<(), mpimark::Error> {
/// // With rsmpi, `comm` is `world.as_raw()`.
/// // SAFETY: the communicator is live, and this thread may call MPI.
/// if unsafe { mpimark::is_heterogeneous(comm) }? {
///     eprintln!("send typed data, not bytes");
/// }
/// # Ok(())
/// # }
/// ```
///
/// # Errors
/// If an MPI call fails and the communicator's error handler returns.
///
/// # Safety
/// `comm` is a live communicator, and the calling thread may make MPI calls.
pub unsafe fn is_heterogeneous(comm: mpi_sys::MPI_Comm) -> Result<bool, crate::Error> {
    // SAFETY: by the caller's promise.
    let own = unsafe { fingerprint() }.map_err(crate::Error)?;
    // Bytes are never converted. A bit is set in both halves only if two ranks disagree on it.
    let mut seen = [own, !own].map(u64::to_be_bytes);
    // An intercommunicator gives each group the other's bits; a second round returns its own.
    for _ in 0..2 {
        let mut others = [[0u8; 8]; 2];
        // SAFETY: both arrays hold 16 bytes, and the caller vouches for `comm`.
        unsafe {
            let (send, receive) = (seen.as_ptr().cast(), others.as_mut_ptr().cast());
            call!(PMPI_Allreduce(send, receive, 16, ffi::mpimark_BYTE, ffi::RSMPI_BOR, comm))
                .map_err(crate::Error)?;
        }
        seen.as_flattened_mut()
            .iter_mut()
            .zip(others.as_flattened())
            .for_each(|(byte, other)| *byte |= other);
    }
    Ok(u64::from_be_bytes(seen[0]) & u64::from_be_bytes(seen[1]) != 0)
}
