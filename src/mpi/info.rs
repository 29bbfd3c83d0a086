//! Info objects.

use std::ffi::CStr;

use super::ffi::{self, Text};
use crate::error::Result;

pub struct Info(pub(super) ffi::MPI_Info);

impl Info {
    pub fn with(key: &CStr, value: &CStr) -> Result<Self> {
        // SAFETY: MPI writes the handle and copies the two strings.
        unsafe {
            let mut raw = ffi::RSMPI_INFO_NULL;
            call!(MPI_Info_create(&mut raw))?;
            call!(MPI_Info_set(raw, key.as_ptr(), value.as_ptr()))?;
            Ok(Self(raw))
        }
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
