//! A CUDA driver that gets as far as counting its devices. A test compiles it as a library of its own.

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
