//! Intel's GPUs, through Level Zero, on which SYCL runs there. Its kernels need a compiler, so its own fills and
//! prefetches stand in for ours.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

use super::gpu::{Api, Gpu, WORK_BYTES, device_for};
use super::loading::{OUT_OF_MEMORY, functions, outcome, text_in};
use crate::error::Result;

pub const FILES: &[&str] = &["libze_loader.so.1"];
const MEANINGS: &[(c_int, &str)] = &[
    (0x7000_0003, OUT_OF_MEMORY),
    (0x7800_0009, "one allocation cannot be so large; lower -m or -W"),
    (0x7800_0001, "no driver has one"),
];
const GPU_ONLY: u32 = 1;
const ALIGNMENT: usize = 4096;

type Handle = *mut c_void;

/// The form of most of Level Zero's structures: a kind, a pointer to extensions, and some fields of 32 bits.
#[repr(C)]
struct Descriptor<const N: usize>(u32, *const c_void, [u32; N]);

const CONTEXT: Descriptor<1> = Descriptor(0xd, null(), [0]);
/// The first engine, in synchronous mode: a command is done when its call returns.
const QUEUE: Descriptor<5> = Descriptor(0xe, null(), [0, 0, 0, 1, 0]);
const DEVICE_MEMORY: Descriptor<2> = Descriptor(0x15, null(), [0, 0]);
const HOST_MEMORY: Descriptor<1> = Descriptor(0x16, null(), [0]);

/// `ze_device_properties_t`, of which only the name is of use.
#[repr(C)]
struct Properties {
    others: Descriptor<24>,
    name: [u8; 256],
}
const DEVICE_PROPERTIES: u32 = 0x3;

functions! {
    struct Loader, checked by |call, code| outcome(call, code, MEANINGS);
    fn zeInit(flags: u32);
    fn zeDriverGet(count: *mut u32, drivers: *mut Handle);
    fn zeDeviceGet(driver: Handle, count: *mut u32, devices: *mut Handle);
    fn zeDeviceGetProperties(device: Handle, properties: *mut Properties);
    fn zeContextCreate(driver: Handle, how: &Descriptor<1>, context: *mut Handle);
    fn zeCommandListCreateImmediate(context: Handle, device: Handle, how: &Descriptor<5>, list: *mut Handle);
    fn zeMemAllocDevice(context: Handle, how: &Descriptor<2>, len: usize, alignment: usize, device: Handle, start: *mut *mut u8);
    fn zeMemAllocShared(
        context: Handle, on_device: &Descriptor<2>, on_host: &Descriptor<1>, len: usize, alignment: usize, device: Handle,
        start: *mut *mut u8
    );
    fn zeMemFree(context: Handle, start: *mut u8);
    fn zeCommandListAppendMemoryCopy(
        list: Handle, target: *mut u8, source: *const u8, len: usize, signal: Handle, waits: u32, events: *mut Handle
    );
    fn zeCommandListAppendMemoryFill(
        list: Handle, target: *mut u8, pattern: &u8, pattern_len: usize, len: usize, signal: Handle, waits: u32,
        events: *mut Handle
    );
    fn zeCommandListAppendMemoryPrefetch(list: Handle, start: *const u8, len: usize);
}

pub struct LevelZero {
    loader: Loader,
    context: Handle,
    device: Handle,
    name: String,
    /// One thread at a time may use a list.
    commands: Mutex<Handle>,
}

// SAFETY: a context and a device may be used on any number of threads, and ours are never released.
unsafe impl Send for LevelZero {}
// SAFETY: as for `Send`.
unsafe impl Sync for LevelZero {}

/// `get` is asked for the count first, and then for that many handles.
fn handles(get: impl Fn(&mut u32, *mut Handle) -> Result<()>) -> Result<Vec<Handle>> {
    let mut count = 0;
    get(&mut count, null_mut())?;
    let mut handles = vec![null_mut(); count as usize];
    get(&mut count, handles.as_mut_ptr())?;
    handles.truncate(count as usize);
    Ok(handles)
}

pub fn open(library: &'static libloading::Library, local_rank: usize) -> Result<Box<dyn Gpu>> {
    let (loader, mut context, mut commands, mut devices) =
        (Loader::of(library), null_mut(), null_mut(), Vec::new());
    let mut properties =
        Properties { others: Descriptor(DEVICE_PROPERTIES, null(), [0; 24]), name: [0; 256] };
    // SAFETY: each array has room for the count that is passed with it, and every other pointer is to one value.
    let device = unsafe {
        loader.zeInit(GPU_ONLY)?;
        for driver in handles(|count, drivers| loader.zeDriverGet(count, drivers))? {
            let own = handles(|count, devices| loader.zeDeviceGet(driver, count, devices))?;
            devices.extend(own.into_iter().map(|device| (driver, device)));
        }
        let (driver, device) = devices[device_for(local_rank, devices.len())?];
        loader.zeDeviceGetProperties(device, &mut properties)?;
        loader.zeContextCreate(driver, &CONTEXT, &mut context)?;
        loader.zeCommandListCreateImmediate(context, device, &QUEUE, &mut commands)?;
        device
    };
    Ok(Box::new(LevelZero {
        loader,
        context,
        device,
        name: text_in(&properties.name),
        commands: commands.into(),
    }))
}

impl LevelZero {
    fn command(&self, append: impl FnOnce(&Loader, Handle) -> Result<()>) -> Result<()> {
        append(&self.loader, *self.commands.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// # Safety
    /// Each side is a slice, or lies in one allocation.
    unsafe fn copy(&self, target: *mut u8, source: *const u8, len: usize) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.command(|loader, list| unsafe {
            if len == 0 {
                Ok(())
            } else {
                loader.zeCommandListAppendMemoryCopy(list, target, source, len, null_mut(), 0, null_mut())
            }
        })
    }

    /// # Safety
    /// The bytes lie in one allocation.
    unsafe fn fill(&self, target: *mut u8, value: u8, len: usize) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.command(|loader, list| unsafe {
            loader.zeCommandListAppendMemoryFill(list, target, &value, 1, len, null_mut(), 0, null_mut())
        })
    }
}

impl Gpu for LevelZero {
    fn api(&self) -> Api {
        Api::LevelZero
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, len: usize, managed: bool) -> Result<*mut u8> {
        let (Self { loader, context, device, .. }, mut start) = (self, null_mut());
        // SAFETY: the driver writes the address, and then zeroes what it has just allocated.
        unsafe {
            match managed {
                true => loader.zeMemAllocShared(
                    *context,
                    &DEVICE_MEMORY,
                    &HOST_MEMORY,
                    len,
                    ALIGNMENT,
                    *device,
                    &mut start,
                )?,
                false => {
                    loader.zeMemAllocDevice(*context, &DEVICE_MEMORY, len, ALIGNMENT, *device, &mut start)?
                }
            }
            self.fill(start, 0, len).map(|()| start)
        }
    }

    unsafe fn free(&self, start: *mut u8) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.loader.zeMemFree(self.context, start) }
    }

    unsafe fn upload(&self, target: *mut u8, bytes: &[u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.copy(target, bytes.as_ptr(), bytes.len()) }
    }

    unsafe fn download(&self, source: *const u8, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.copy(bytes.as_mut_ptr(), source, bytes.len()) }
    }

    unsafe fn draw_in(&self, start: *const u8, len: usize) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.command(|loader, list| unsafe { loader.zeCommandListAppendMemoryPrefetch(list, start, len) })
    }

    unsafe fn begin_work(&self, scratch: *mut u8) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe { self.fill(scratch, 1, WORK_BYTES) }
    }

    /// The list is synchronous, so the work is done already.
    fn finish_work(&self) -> Result<()> {
        Ok(())
    }
}
