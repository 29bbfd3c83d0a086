//! NVIDIA's GPUs, through the CUDA driver.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use super::gpu::{Api, Gpu, WORK_BYTES, device_for};
use super::loading::{OUT_OF_MEMORY, functions, outcome, text_in};
use crate::error::{Error, Result};

/// Without its version, the name may be that of a toolkit's stub.
pub const FILES: &[&str] = &["libcuda.so.1"];
const MEANINGS: &[(c_int, &str)] =
    &[(2, OUT_OF_MEMORY), (34, "it is a toolkit's stub"), (100, "there is none")];
const ATTACH_GLOBAL: c_uint = 1;
const STREAM_NON_BLOCKING: c_uint = 1;
const KERNELS: &str = concat!(include_str!("kernels.ptx"), "\0");
const THREADS_PER_BLOCK: usize = 256;

type Handle = *mut c_void;
type Address = u64;

functions! {
    struct Driver, checked by |call, code| outcome(call, code, MEANINGS);
    fn cuInit(flags: c_uint);
    fn cuDeviceGetCount(count: *mut c_int);
    fn cuDeviceGet(device: *mut c_int, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, room: c_int, device: c_int);
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    fn cuCtxSetCurrent(context: Handle);
    fn cuCtxSynchronize();
    fn cuMemAlloc_v2(start: *mut Address, len: usize);
    fn cuMemAllocManaged(start: *mut Address, len: usize, flags: c_uint);
    fn cuMemFree_v2(start: Address);
    fn cuMemsetD8_v2(target: Address, value: u8, len: usize);
    fn cuMemcpyHtoD_v2(target: Address, source: *const u8, len: usize);
    fn cuMemcpyDtoH_v2(target: *mut u8, source: Address, len: usize);
    fn cuModuleLoadData(module: *mut Handle, text: *const u8);
    fn cuModuleGetFunction(kernel: *mut Handle, module: Handle, name: *const c_char);
    fn cuStreamCreate(stream: *mut Handle, flags: c_uint);
    fn cuStreamSynchronize(stream: Handle);
    fn cuLaunchKernel(
        kernel: Handle, blocks_x: c_uint, blocks_y: c_uint, blocks_z: c_uint, threads_x: c_uint, threads_y: c_uint,
        threads_z: c_uint, shared_bytes: c_uint, stream: Handle, arguments: *mut *mut u64, extra: *mut Handle
    );
}

pub struct Cuda {
    driver: Driver,
    context: Handle,
    name: String,
    /// Compiled when first needed.
    kernels: OnceLock<Result<Kernels>>,
}

struct Kernels {
    stream: Handle,
    touch: Handle,
    compute: Handle,
}

// SAFETY: the driver's handles may be used on any number of threads, and ours are never released.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cuda {}

pub fn open(library: &'static libloading::Library, local_rank: usize) -> Result<Box<dyn Gpu>> {
    let driver = Driver::of(library);
    let (mut count, mut device, mut context, mut name) = (0, 0, null_mut(), [0u8; 256]);
    // SAFETY: the driver writes one value for each pointer, and no more name than fits.
    unsafe {
        driver.cuInit(0)?;
        driver.cuDeviceGetCount(&mut count)?;
        driver.cuDeviceGet(&mut device, device_for(local_rank, count as usize)? as c_int)?;
        driver.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device)?;
        driver.cuDevicePrimaryCtxRetain(&mut context, device)?;
    }
    let cuda = Cuda { driver, context, name: text_in(&name), kernels: OnceLock::new() };
    cuda.synchronously(|_| Ok(()))?;
    Ok(Box::new(cuda))
}

impl Cuda {
    /// Even the synchronous calls may return before the device has the data, and MPI would not wait for it.
    fn synchronously(&self, work: impl FnOnce(&Driver) -> Result<()>) -> Result<()> {
        // SAFETY: the context is live.
        unsafe {
            self.driver.cuCtxSetCurrent(self.context)?;
            work(&self.driver)?;
            self.driver.cuCtxSynchronize()
        }
    }

    /// Also makes the context this thread's.
    fn kernels(&self) -> Result<&Kernels> {
        let (driver, mut module, mut stream) = (&self.driver, null_mut(), null_mut());
        // SAFETY: the context is live, the texts end in a zero, and the driver writes one handle in each call.
        unsafe {
            driver.cuCtxSetCurrent(self.context)?;
            let compile = || {
                driver.cuModuleLoadData(&mut module, KERNELS.as_ptr())?;
                driver.cuStreamCreate(&mut stream, STREAM_NON_BLOCKING)?;
                let kernel = |name: &CStr| {
                    let mut kernel = null_mut();
                    driver.cuModuleGetFunction(&mut kernel, module, name.as_ptr()).map(|()| kernel)
                };
                Ok(Kernels { stream, touch: kernel(c"touch")?, compute: kernel(c"compute")? })
            };
            self.kernels.get_or_init(compile).as_ref().map_err(Error::clone)
        }
    }

    /// Starts at least so many threads.
    ///
    /// # Safety
    /// The kernel takes these arguments, and keeps to our memory with them.
    unsafe fn launch<const N: usize>(
        &self,
        pick: fn(&Kernels) -> Handle,
        threads: usize,
        mut arguments: [u64; N],
    ) -> Result<()> {
        let (kernels, blocks) = (self.kernels()?, threads.div_ceil(THREADS_PER_BLOCK) as c_uint);
        let (mut pointers, width) =
            (arguments.each_mut().map(std::ptr::from_mut), THREADS_PER_BLOCK as c_uint);
        // SAFETY: by the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            self.driver.cuLaunchKernel(
                pick(kernels),
                blocks,
                1,
                1,
                width,
                1,
                1,
                0,
                kernels.stream,
                pointers.as_mut_ptr(),
                null_mut(),
            )
        }
    }
}

impl Gpu for Cuda {
    fn api(&self) -> Api {
        Api::Cuda
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, len: usize, managed: bool) -> Result<*mut u8> {
        let mut start = 0;
        // SAFETY: the driver writes the address, and then zeroes what it has just allocated.
        self.synchronously(|driver| unsafe {
            match managed {
                true => driver.cuMemAllocManaged(&mut start, len, ATTACH_GLOBAL)?,
                false => driver.cuMemAlloc_v2(&mut start, len)?,
            }
            driver.cuMemsetD8_v2(start, 0, len)
        })?;
        Ok(start as *mut u8)
    }

    unsafe fn free(&self, start: *mut u8) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|driver| unsafe { driver.cuMemFree_v2(start as Address) })
    }

    unsafe fn upload(&self, target: *mut u8, bytes: &[u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|driver| unsafe {
            driver.cuMemcpyHtoD_v2(target as Address, bytes.as_ptr(), bytes.len())
        })
    }

    unsafe fn download(&self, source: *const u8, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.synchronously(|driver| unsafe {
            driver.cuMemcpyDtoH_v2(bytes.as_mut_ptr(), source as Address, bytes.len())
        })
    }

    unsafe fn draw_in(&self, start: *const u8, len: usize) -> Result<()> {
        // SAFETY: the kernel reads no further than the last byte.
        unsafe { self.launch(|kernels| kernels.touch, len / 4096 + 2, [start as Address, len as u64 - 1])? };
        self.finish_work()
    }

    unsafe fn begin_work(&self, scratch: *mut u8) -> Result<()> {
        const { assert!((WORK_BYTES / size_of::<f32>()).is_multiple_of(THREADS_PER_BLOCK)) };
        // SAFETY: there are exactly as many threads as floats.
        unsafe { self.launch(|kernels| kernels.compute, WORK_BYTES / size_of::<f32>(), [scratch as Address]) }
    }

    fn finish_work(&self) -> Result<()> {
        // SAFETY: the stream is live.
        unsafe { self.driver.cuStreamSynchronize(self.kernels()?.stream) }
    }
}
