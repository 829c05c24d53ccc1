//! Defines the driver functions that cust calls, and forwards them to a driver that is loaded at run time.
//!
//! So the program links with no CUDA toolkit and starts with no GPU. A driver function that is called but not listed
//! here is a link error.

use std::cell::Cell;
use std::env;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::{LazyLock, OnceLock};

use cust::sys::{
    CUDA_MEMCPY2D, CUcontext, CUdevice, CUdeviceptr, CUevent, CUfunction, CUlinkState, CUmodule, CUstream,
};
use libloading::Library;

/// What cust is told of any failure. It reads the code as an enum, for which a newer driver's codes are no values.
const UNKNOWN: c_int = 999;
/// The driver's code for a call that needs a newer driver.
pub const NEEDS_NEWER_DRIVER: c_int = 36;

static LIBRARY: LazyLock<Result<Library, String>> = LazyLock::new(|| {
    let usual = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    let name = env::var_os("WARPLAB_CUDA_DRIVER").filter(|name| !name.is_empty()).unwrap_or_else(|| usual.into());
    // SAFETY: this runs the driver's initialisers, as linking against it would.
    unsafe { Library::new(name) }.map_err(|error| error.to_string())
});

thread_local! {
    static LAST_FAILURE: Cell<c_int> = const { Cell::new(0) };
}

/// Loads the driver, or says why it cannot be.
pub fn load() -> Result<(), String> {
    LIBRARY.as_ref().map(|_| ()).map_err(String::clone)
}

/// The driver's own code for the last call on this thread that failed.
pub fn last_failure() -> c_int {
    LAST_FAILURE.get()
}

/// The driver's text for an error code.
pub fn describe(code: c_int) -> String {
    let mut text = std::ptr::null();
    // SAFETY: on success the driver points `text` at a static C string.
    unsafe {
        if cuGetErrorString(code, &mut text) == 0 && !text.is_null() {
            return CStr::from_ptr(text).to_string_lossy().into_owned();
        }
    }
    "unknown error".into()
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> c_int {
            type Function = unsafe extern "C" fn($($type),*) -> c_int;
            static FUNCTION: OnceLock<Option<Function>> = OnceLock::new();
            // SAFETY: the signature is the one in cuda.h, and the library is never unloaded.
            let find = || Some(*unsafe { LIBRARY.as_ref().ok()?.get::<Function>(stringify!($name).as_bytes()) }.ok()?);
            // SAFETY: the caller keeps the driver's contract.
            match FUNCTION.get_or_init(find).map_or(NEEDS_NEWER_DRIVER, |call| unsafe { call($($argument),*) }) {
                0 => 0,
                code => {
                    LAST_FAILURE.set(code);
                    UNKNOWN
                }
            }
        }
    )*};
}

forward! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuGetErrorString(code: c_int, text: *mut *const c_char);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, len: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxGetLimit(value: *mut usize, limit: c_int);
    cuCtxSetLimit(limit: c_int, value: usize);
    cuLinkCreate_v2(count: c_uint, options: *mut c_int, values: *mut *mut c_void, state: *mut CUlinkState);
    cuLinkAddData_v2(
        state: CUlinkState, kind: c_int, data: *mut c_void, bytes: usize, name: *const c_char, count: c_uint,
        options: *mut c_int, values: *mut *mut c_void
    );
    cuLinkComplete(state: CUlinkState, cubin: *mut *mut c_void, bytes: *mut usize);
    cuLinkDestroy(state: CUlinkState);
    cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, count: c_uint, options: *mut c_int, values: *mut *mut c_void);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetGlobal_v2(address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char);
    cuFuncGetModule(module: *mut CUmodule, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, attribute: c_int, value: c_int);
    cuModuleUnload(module: CUmodule);
    cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
    cuStreamSynchronize(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    cuStreamDestroy_v2(stream: CUstream);
    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
    cuEventDestroy_v2(event: CUevent);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemsetD8Async(address: CUdeviceptr, value: u8, bytes: usize, stream: CUstream);
    cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, bytes: usize);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpy2DAsync_v2(copy: *const CUDA_MEMCPY2D, stream: CUstream);
    cuMemHostRegister_v2(start: *mut c_void, bytes: usize, flags: c_uint);
    cuMemHostUnregister(start: *mut c_void);
    cuLaunchKernel(
        function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint, block_y: c_uint,
        block_z: c_uint, shared: c_uint, stream: CUstream, parameters: *mut *mut c_void, extra: *mut *mut c_void
    );
}
