//! The harness's values on their way to and from rank 0. They travel as JSON, which reads the same on any host.
//!
//! Only rank 0 ever holds one for each rank, so what another rank receives does not grow with the job.

use std::ffi::c_int;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::comm::Comm;
use super::ffi::{self, narrow};
use crate::error::{Error, JobError, JobResult, Result};

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(Error::bug)
}

fn decode<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    serde_json::from_slice(text)
        .map_err(|error| Error::finding(format!("a message between ranks is garbled: {error}")))
}

/// Where texts of these lengths start when laid end to end, and after that where the last one ends.
fn offsets(lengths: &[c_int]) -> Result<Vec<c_int>> {
    let mut offsets = vec![0];
    for &length in lengths {
        offsets.push(narrow(offsets[offsets.len() - 1] as usize + length.max(0) as usize)?);
    }
    Ok(offsets)
}

impl Comm<'_> {
    /// Every rank's value in rank order on rank 0, and none on the others. Collective.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>> {
        let own = encode(value)?;
        let length: c_int = narrow(own.len())?;
        let mut lengths: Vec<c_int> = vec![0; if self.rank() == 0 { self.size() } else { 0 }];
        // SAFETY: the root has an int for each rank.
        unsafe {
            let (own, all, int) = ((&raw const length).cast(), lengths.as_mut_ptr().cast(), ffi::mpimark_INT);
            call!(PMPI_Gather(own, 1, int, all, 1, int, 0, self.raw))?;
        }
        let offsets = offsets(&lengths)?;
        let mut texts = vec![0u8; offsets[lengths.len()] as usize];
        // SAFETY: the root has room for each text at its offset.
        unsafe {
            let (own, all, byte) = (own.as_ptr().cast(), texts.as_mut_ptr().cast(), ffi::mpimark_BYTE);
            call!(PMPI_Gatherv(
                own,
                length,
                byte,
                all,
                lengths.as_ptr(),
                offsets.as_ptr(),
                byte,
                0,
                self.raw
            ))?;
        }
        offsets.windows(2).map(|ends| decode(&texts[ends[0] as usize..ends[1] as usize])).collect()
    }

    /// This rank's among the values that rank 0 passes, one for each rank. The others' are ignored. Collective.
    pub fn scatter<T: Serialize + DeserializeOwned>(&self, values: &[T]) -> Result<T> {
        if self.rank() == 0 && values.len() != self.size() {
            return Err(Error::bug("a scatter needs one value for each rank"));
        }
        let texts: Vec<Vec<u8>> = values.iter().map(encode).collect::<Result<_>>()?;
        let lengths: Vec<c_int> = texts.iter().map(|text| narrow(text.len())).collect::<Result<_>>()?;
        let (offsets, texts, mut length) = (offsets(&lengths)?, texts.concat(), 0 as c_int);
        // SAFETY: the root has an int for each rank.
        unsafe {
            let (all, own, int) = (lengths.as_ptr().cast(), (&raw mut length).cast(), ffi::mpimark_INT);
            call!(PMPI_Scatter(all, 1, int, own, 1, int, 0, self.raw))?;
        }
        let mut text = vec![0u8; length.max(0) as usize];
        // SAFETY: the root has each text at its offset, and this rank has room for its own.
        unsafe {
            let (all, own, byte) = (texts.as_ptr().cast(), text.as_mut_ptr().cast(), ffi::mpimark_BYTE);
            call!(PMPI_Scatterv(
                all,
                lengths.as_ptr(),
                offsets.as_ptr(),
                byte,
                own,
                length,
                byte,
                0,
                self.raw
            ))?;
        }
        decode(&text)
    }

    /// The value that rank 0 passes. The others' are ignored. Collective.
    pub fn broadcast<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<T> {
        self.broadcast_from(0, value)
    }

    fn broadcast_from<T: Serialize + DeserializeOwned>(&self, root: usize, value: &T) -> Result<T> {
        let mut text = if self.rank() == root { encode(value)? } else { Vec::new() };
        let (mut length, root): (c_int, c_int) = (narrow(text.len())?, narrow(root)?);
        // SAFETY: one int is read or written, and then as many bytes as the text holds.
        unsafe {
            call!(PMPI_Bcast((&raw mut length).cast(), 1, ffi::mpimark_INT, root, self.raw))?;
            text.resize(length.max(0) as usize, 0);
            call!(PMPI_Bcast(text.as_mut_ptr().cast(), length, ffi::mpimark_BYTE, root, self.raw))?;
        }
        decode(&text)
    }

    /// Does `work` on rank 0 alone. The other ranks get the default value, or rank 0's error. Collective.
    pub fn on_first<T: Default>(&self, work: impl FnOnce() -> Result<T>) -> JobResult<T> {
        self.agree(if self.rank() == 0 { work() } else { Ok(T::default()) })
    }

    /// Turns an error on any rank into the same, shared error on all: that of the lowest rank.
    ///
    /// Only for work that leaves no rank waiting when another fails.
    pub fn agree<T>(&self, outcome: Result<T>) -> JobResult<T> {
        let from_end = self.max(if outcome.is_err() { self.size() - self.rank() } else { 0 } as f64)?;
        if from_end == 0.0 {
            return Ok(outcome?);
        }
        let lowest = self.size().saturating_sub(from_end as usize);
        match self.broadcast_from(lowest, &outcome.as_ref().err().cloned())? {
            Some(error) => Err(JobError::Shared(error)),
            None => Ok(outcome?),
        }
    }
}
