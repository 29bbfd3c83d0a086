//! AMD's GPUs, through HIP. It loads only kernels that were compiled for one model, so its own fills and
//! prefetches stand in for ours.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use super::gpu::{Api, Gpu, WORK_BYTES, device_for};
use super::loading::{OUT_OF_MEMORY, functions, outcome, text_in};
use crate::error::Result;

/// The plain name first, since it leads to the release that the user's modules have chosen.
pub const FILES: &[&str] = &["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];
const MEANINGS: &[(c_int, &str)] = &[(2, OUT_OF_MEMORY), (100, "there is none"), (101, "there is none")];
const ATTACH_GLOBAL: c_uint = 1;
const STREAM_NON_BLOCKING: c_uint = 1;
/// The runtime tells the direction of a copy by its addresses.
const MEMCPY_DEFAULT: c_int = 4;

type Stream = *mut c_void;

functions! {
    struct Runtime, checked by |call, code| outcome(call, code, MEANINGS);
    fn hipGetDeviceCount(count: *mut c_int);
    fn hipSetDevice(device: c_int);
    fn hipDeviceGetName(name: *mut c_char, room: c_int, device: c_int);
    fn hipDeviceSynchronize();
    fn hipMalloc(start: *mut *mut u8, len: usize);
    fn hipMallocManaged(start: *mut *mut u8, len: usize, flags: c_uint);
    fn hipFree(start: *mut u8);
    fn hipMemset(target: *mut u8, value: c_int, len: usize);
    fn hipMemcpy(target: *mut u8, source: *const u8, len: usize, direction: c_int);
    fn hipStreamCreateWithFlags(stream: *mut Stream, flags: c_uint);
    fn hipStreamSynchronize(stream: Stream);
    fn hipMemsetAsync(target: *mut u8, value: c_int, len: usize, stream: Stream);
    fn hipMemPrefetchAsync(start: *const u8, len: usize, device: c_int, stream: Stream);
}

pub struct Hip {
    runtime: Runtime,
    device: c_int,
    name: String,
    stream: Stream,
}

// SAFETY: a stream may be used on any number of threads, and ours is never released.
unsafe impl Send for Hip {}
// SAFETY: as for `Send`.
unsafe impl Sync for Hip {}

pub fn open(library: &'static libloading::Library, local_rank: usize) -> Result<Box<dyn Gpu>> {
    let (runtime, mut count, mut stream, mut name) = (Runtime::of(library), 0, null_mut(), [0u8; 256]);
    // SAFETY: the runtime writes one value for each pointer, and no more name than fits.
    let device = unsafe {
        runtime.hipGetDeviceCount(&mut count)?;
        let device = device_for(local_rank, count as usize)? as c_int;
        runtime.hipSetDevice(device)?;
        runtime.hipDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device)?;
        runtime.hipStreamCreateWithFlags(&mut stream, STREAM_NON_BLOCKING)?;
        device
    };
    Ok(Box::new(Hip { runtime, device, name: text_in(&name), stream }))
}

impl Hip {
    /// Each thread chooses its device for itself.
    fn runtime(&self) -> Result<&Runtime> {
        // SAFETY: it takes no pointer.
        unsafe { self.runtime.hipSetDevice(self.device) }.map(|()| &self.runtime)
    }

    /// Even the synchronous calls may return before the device has the data, and MPI would not wait for it.
    fn synchronously(&self, work: impl FnOnce(&Runtime) -> Result<()>) -> Result<()> {
        work(self.runtime()?)?;
        // SAFETY: it takes no argument.
        unsafe { self.runtime.hipDeviceSynchronize() }
    }
}

impl Gpu for Hip {
    fn api(&self) -> Api {
        Api::Hip
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, len: usize, managed: bool) -> Result<*mut u8> {
        let mut start = null_mut();
        // SAFETY: the runtime writes the address, and then zeroes what it has just allocated.
        self.synchronously(|runtime| unsafe {
            match managed {
                true => runtime.hipMallocManaged(&mut start, len, ATTACH_GLOBAL)?,
                false => runtime.hipMalloc(&mut start, len)?,
            }
            runtime.hipMemset(start, 0, len)
        })?;
        Ok(start)
    }

    unsafe fn free(&self, start: *mut u8) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|runtime| unsafe { runtime.hipFree(start) })
    }

    unsafe fn upload(&self, target: *mut u8, bytes: &[u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|runtime| unsafe {
            runtime.hipMemcpy(target, bytes.as_ptr(), bytes.len(), MEMCPY_DEFAULT)
        })
    }

    unsafe fn download(&self, source: *const u8, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|runtime| unsafe {
            runtime.hipMemcpy(bytes.as_mut_ptr(), source, bytes.len(), MEMCPY_DEFAULT)
        })
    }

    unsafe fn draw_in(&self, start: *const u8, len: usize) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.runtime()?.hipMemPrefetchAsync(start, len, self.device, self.stream)? };
        self.finish_work()
    }

    unsafe fn begin_work(&self, scratch: *mut u8) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.runtime()?.hipMemsetAsync(scratch, 1, WORK_BYTES, self.stream) }
    }

    fn finish_work(&self) -> Result<()> {
        // SAFETY: the stream is live.
        unsafe { self.runtime.hipStreamSynchronize(self.stream) }
    }
}
