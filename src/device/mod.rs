//! GPU memory. A back end allocates, uploads and downloads, and nothing else in the program knows of it.

#![allow(unsafe_code)]

mod cuda;
mod gpu;

use std::sync::OnceLock;

pub use gpu::Gpu;

use crate::error::{Error, Result};
use crate::surroundings;

/// Where a buffer lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Host,
    Device,
    /// Migrates between the host and the device as either touches it.
    Managed,
}

impl Place {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::Managed => "managed",
        }
    }
}

static GPU: OnceLock<Result<cuda::Cuda>> = OnceLock::new();

/// This rank's GPU, chosen by its rank on the host. The first call must come before MPI starts, since
/// libraries look then for the device that they are to serve.
pub fn gpu() -> Result<&'static dyn Gpu> {
    let opened = GPU.get_or_init(|| cuda::Cuda::open(surroundings::local_rank().unwrap_or(0)));
    opened.as_ref().map(|gpu| gpu as &dyn Gpu).map_err(Error::clone)
}

/// The name of this rank's GPU, if it uses one.
pub fn name_in_use() -> Option<String> {
    GPU.get()?.as_ref().ok().map(|gpu| gpu.name().into())
}
