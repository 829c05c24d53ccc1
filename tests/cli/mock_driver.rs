//! A CUDA driver that gets as far as compiling a kernel. A test compiles it as a library of its own.

use std::ffi::{c_char, c_int, c_uint};

fn setting(name: &str, default: c_int) -> c_int {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: &mut c_int) -> c_int {
    *version = setting("MOCK_VERSION", 13_000);
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(_: c_uint) -> c_int {
    setting("MOCK_INIT", 0)
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: &mut c_int) -> c_int {
    *count = setting("MOCK_DEVICES", 0);
    0
}

/// Like a real driver, it has no text for a code that it does not know.
#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(code: c_int, text: &mut *const c_char) -> c_int {
    *text = if code == 803 { c"system has unsupported display driver".as_ptr() } else { std::ptr::null() };
    c_int::from(text.is_null())
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetName(name: &mut [u8; 5], _: c_int, _: c_int) -> c_int {
    *name = *b"Mock\0";
    0
}

/// 9 will do for every attribute, the compute capability included.
#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: &mut c_int, _: c_int, _: c_int) -> c_int {
    *value = 9;
    0
}

/// Functions that write nothing, and answer with what a variable says. In C a callee may ignore its arguments.
macro_rules! answer {
    ($($variable:literal: $($name:ident)*;)*) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> c_int {
            setting($variable, 0)
        }
    )*)*};
}

answer! {
    "MOCK_OPEN": cuDeviceGet cuDeviceTotalMem_v2 cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent;
    "MOCK_STREAM": cuStreamCreateWithPriority cuStreamSynchronize cuStreamDestroy_v2;
    "MOCK_MEMORY": cuMemAlloc_v2 cuMemFree_v2 cuMemsetD8Async cuMemcpyHtoDAsync_v2;
    "MOCK_COMPILE": cuModuleLoadDataEx cuModuleUnload;
    "MOCK_LINKER": cuLinkCreate_v2 cuLinkDestroy;
    "MOCK_LINK": cuLinkAddData_v2;
}
