//! The one GPU that a rank uses.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::gpu::{Api, Gpu, WORK_BYTES};
use super::loading::load;
use super::{cuda, hip, level_zero};
use crate::error::{Error, Result};
use crate::surroundings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Wanted {
    /// That of the first vendor whose driver has one.
    Any,
    Only(Api),
}

static GPU: OnceLock<Result<Box<dyn Gpu>>> = OnceLock::new();

fn open_with(api: Api) -> Result<Box<dyn Gpu>> {
    let (files, open, tool): (_, fn(_, _) -> _, _) = match api {
        Api::Cuda => (cuda::FILES, cuda::open, "nvidia-smi"),
        Api::Hip => (hip::FILES, hip::open, "rocminfo"),
        Api::LevelZero => (level_zero::FILES, level_zero::open, "sycl-ls"),
    };
    let name = api.name();
    let library = load(files).ok_or_else(|| {
        Error::lacking(format!("no {name} driver: {} cannot be loaded on this host", files[0]))
    })?;
    let opened = open(library, surroundings::local_rank().unwrap_or(0));
    opened.map_err(|error| Error::lacking(format!("no usable {name} device: {error}; see `{tool}`")))
}

fn open_any() -> Result<Box<dyn Gpu>> {
    let mut reasons = Vec::new();
    let opened =
        Api::ALL.into_iter().find_map(|api| open_with(api).map_err(|error| reasons.push(error.message)).ok());
    opened.ok_or_else(|| Error::lacking(format!("no GPU ({})", reasons.join("; "))))
}

/// Chooses this rank's GPU by its rank on the host. Only the first call chooses, and it must come before MPI
/// starts, since libraries look then for the device that they are to serve.
pub fn open(wanted: Wanted) -> Result<&'static dyn Gpu> {
    let opened = GPU.get_or_init(|| if let Wanted::Only(api) = wanted { open_with(api) } else { open_any() });
    opened.as_deref().map_err(Error::clone)
}

pub fn gpu() -> Result<&'static dyn Gpu> {
    open(Wanted::Any)
}

/// This rank's GPU, if it has opened one.
pub fn in_use() -> Option<&'static dyn Gpu> {
    GPU.get()?.as_deref().ok()
}

/// Keeps the GPU busy, a few microseconds at a time.
#[derive(Clone, Copy)]
pub struct Work {
    gpu: &'static dyn Gpu,
    scratch: usize,
}

impl Work {
    /// The first piece of work may compile a kernel, and so is done here.
    pub fn prepare() -> Result<Self> {
        static WORK: OnceLock<Result<Work>> = OnceLock::new();
        let prepare = || {
            let work = Self { gpu: gpu()?, scratch: gpu()?.allocate(WORK_BYTES, false)? as usize };
            work.during(|| ()).map(|()| work)
        };
        WORK.get_or_init(prepare).clone()
    }

    /// One piece of work on the GPU, while the processor does `meanwhile`.
    pub fn during(self, meanwhile: impl FnOnce()) -> Result<()> {
        // SAFETY: the memory has that size, and is never freed.
        unsafe { self.gpu.begin_work(self.scratch as *mut u8)? };
        meanwhile();
        self.gpu.finish_work()
    }
}
