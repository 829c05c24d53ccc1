//! Calls out of the module. The driver provides the heap and printing; launches come from `libcudadevrt.a`.

use crate::nested::Child;
use crate::{KernelArg, Shape};

#[derive(Clone, Copy)]
#[repr(C)]
struct Dim3(u32, u32, u32);

/// The stream of the launching block.
const BLOCK_STREAM: u64 = 0;
/// `cudaStreamTailLaunch`.
const TAIL_STREAM: u64 = 3;
/// `cudaErrorUnknown`.
const UNKNOWN: u32 = 999;

// The launch functions are those of CUDA 12 and later. Their namesakes without `V2` link, but fail.
unsafe extern "C" {
    #[link_name = "malloc"]
    safe fn device_malloc(bytes: usize) -> *mut u8;
    #[link_name = "free"]
    fn device_free(memory: *mut u8);
    fn vprintf(format: *const u8, arguments: *const u64) -> i32;
    fn __cudaCDP2GetParameterBufferV2(kernel: u64, grid: Dim3, block: Dim3, shared_bytes: u32) -> *mut u8;
    fn __cudaCDP2LaunchDeviceV2(parameters: *mut u8, stream: u64) -> u32;
    safe fn __cudaCDP2GetLastError() -> u32;
}

#[inline(always)]
pub(crate) fn malloc(bytes: usize) -> u64 {
    device_malloc(bytes) as u64
}

/// # Safety
/// `address` must come from [`malloc`], and be freed only once.
#[inline(always)]
pub(crate) unsafe fn free(address: u64) {
    // SAFETY: the caller's promise.
    unsafe { device_free(address as *mut u8) }
}

/// # Safety
/// `format` must end with a zero, and have a conversion for each of `words` that fits it.
#[inline(always)]
pub unsafe fn printf(format: &'static [u8], words: &[u64]) {
    // SAFETY: the caller's promise.
    unsafe { vprintf(format.as_ptr(), if words.is_empty() { core::ptr::null() } else { words.as_ptr() }) };
}

/// A kernel's arguments as a list: `(first, (second, ()))`.
pub trait Arguments {
    /// Lays them out as the entry's parameters, from `offset` on: in order, each at a multiple of its alignment.
    ///
    /// # Safety
    /// `buffer` must have room for them, and be aligned for each.
    unsafe fn write(self, buffer: *mut u8, offset: usize);
}

impl Arguments for () {
    #[inline(always)]
    unsafe fn write(self, _: *mut u8, _: usize) {}
}

impl<A: KernelArg, Later: Arguments> Arguments for (A, Later) {
    #[inline(always)]
    unsafe fn write(self, buffer: *mut u8, offset: usize) {
        let (head, rest) = self.0.split();
        // SAFETY: the caller's promise.
        unsafe { self.1.write(buffer, put(rest, buffer, put(head, buffer, offset))) }
    }
}

/// Writes one parameter, and returns the offset of its end.
///
/// # Safety
/// As for [`Arguments::write`].
#[inline(always)]
unsafe fn put<T>(parameter: T, buffer: *mut u8, offset: usize) -> usize {
    if size_of::<T>() == 0 {
        return offset;
    }
    let start = offset.next_multiple_of(align_of::<T>());
    // SAFETY: the caller's promise.
    unsafe { buffer.add(start).cast::<T>().write(parameter) };
    start + size_of::<T>()
}

/// What a `#[kernel]` function returns on the device.
#[must_use = "a kernel runs only when its call is passed to `nested::launch`"]
pub struct Call<A> {
    entry: u64,
    arguments: A,
}

impl<A> Call<A> {
    /// # Safety
    /// `entry` must be the address of a kernel that takes `arguments`.
    #[inline(always)]
    pub unsafe fn new(entry: u64, arguments: A) -> Self {
        Self { entry, arguments }
    }
}

impl<A: Arguments> Child for Call<A> {
    #[inline(always)]
    fn queue(self, Shape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes }: Shape, tail: bool) -> u32 {
        // SAFETY: the entry is a kernel, so the runtime's buffer fits its parameters, which these arguments are.
        unsafe {
            let buffer = __cudaCDP2GetParameterBufferV2(self.entry, Dim3(gx, gy, gz), Dim3(bx, by, bz), shared_bytes);
            if buffer.is_null() {
                let code = __cudaCDP2GetLastError();
                return if code == 0 { UNKNOWN } else { code };
            }
            self.arguments.write(buffer, 0);
            __cudaCDP2LaunchDeviceV2(buffer, if tail { TAIL_STREAM } else { BLOCK_STREAM })
        }
    }
}
