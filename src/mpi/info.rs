//! Info objects.

use std::ffi::CStr;
use std::marker::PhantomData;

use super::ffi::{self, Text};
use crate::error::Result;

/// It goes with raw calls, and so has no borrow to vouch for it: whoever makes one promises that MPI runs for as
/// long as it is used.
pub struct Info(ffi::MPI_Info, PhantomData<*const ()>);

impl Info {
    /// # Safety
    /// The handle is live, and the promise above is kept.
    pub unsafe fn adopt(raw: ffi::MPI_Info) -> Self {
        Self(raw, PhantomData)
    }

    pub fn raw(&self) -> ffi::MPI_Info {
        self.0
    }

    /// # Safety
    /// The promise above is kept.
    pub unsafe fn new() -> Result<Self> {
        // SAFETY: MPI writes the handle.
        unsafe {
            let mut raw = ffi::RSMPI_INFO_NULL;
            call!(MPI_Info_create(&mut raw))?;
            Ok(Self::adopt(raw))
        }
    }

    /// # Safety
    /// The promise above is kept.
    pub unsafe fn with(key: &CStr, value: &CStr) -> Result<Self> {
        // SAFETY: by the caller's promise.
        let info = unsafe { Self::new()? };
        info.set(key, value).map(|()| info)
    }

    pub fn set(&self, key: &CStr, value: &CStr) -> Result<()> {
        // SAFETY: the handle is live, and MPI copies the two strings.
        unsafe { call!(MPI_Info_set(self.0, key.as_ptr(), value.as_ptr())) }
    }

    pub fn get(&self, key: &CStr) -> Result<Option<String>> {
        const CAPACITY: i32 = 255;
        let (mut text, mut found) = (Text::new(CAPACITY), 0);
        // SAFETY: the text has room for CAPACITY characters and a terminator.
        unsafe { call!(MPI_Info_get(self.0, key.as_ptr(), CAPACITY, text.pointer(), &mut found))? };
        Ok((found != 0).then(|| text.finish()))
    }

    pub fn free(mut self) -> Result<()> {
        // SAFETY: the handle is live, and ends with `self`.
        unsafe { call!(MPI_Info_free(&mut self.0)) }
    }
}
