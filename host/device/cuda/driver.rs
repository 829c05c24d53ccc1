//! Loads NVIDIA's driver at run time, so that the program links with no CUDA toolkit and starts with no GPU.

use std::cell::Cell;
use std::env;
use std::ffi::{CStr, c_char, c_int};
use std::sync::LazyLock;

use libloading::Library;

/// The driver's code for a call that needs a newer driver.
pub const NEEDS_NEWER_DRIVER: c_int = 36;
pub const NO_DEVICE: c_int = 100;
const UNKNOWN: c_int = 999;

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

/// The driver's function of this name, if there is a driver and it has one.
///
/// # Safety
/// `F` must be a pointer to a function of that signature.
pub unsafe fn find<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: the caller's promise, and the library is never unloaded.
    Some(*unsafe { LIBRARY.as_ref().ok()?.get::<F>(name.as_bytes()) }.ok()?)
}

/// What cust is told of a call that gave `code`, or that found no function.
pub fn answer(code: Option<c_int>) -> c_int {
    let code = code.unwrap_or_else(|| if LIBRARY.is_ok() { NEEDS_NEWER_DRIVER } else { NO_DEVICE });
    if code != 0 {
        LAST_FAILURE.set(code);
    }
    // cust reads the code as an enum, in which a newer driver's codes are no values. These are CUDA 11.3's.
    match code {
        0..=8 | 34 | 100..=102 | 200..=202 | 205..=224 | 300..=304 | 400 | 401 | 500 | 600 => code,
        700..=705 | 708..=720 | 800..=809 | 900..=911 => code,
        _ => UNKNOWN,
    }
}

/// The driver's own code for the last call on this thread that failed.
pub fn last_failure() -> c_int {
    LAST_FAILURE.get()
}

/// The driver's text for an error code.
pub fn describe(code: c_int) -> String {
    text(code).to_string_lossy().into_owned()
}

fn text(code: c_int) -> &'static CStr {
    let mut text = std::ptr::null();
    // SAFETY: the signature is the one in cuda.h, and on success the driver points `text` at a static C string.
    unsafe {
        match find::<unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int>("cuGetErrorString") {
            Some(function) if function(code, &mut text) == 0 && !text.is_null() => CStr::from_ptr(text),
            None if LIBRARY.is_err() => c"no NVIDIA driver was found",
            _ => c"unknown error",
        }
    }
}

/// It never fails, not even with no driver, since printing one of cust's errors would then panic.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorString(code: c_int, result: *mut *const c_char) -> c_int {
    // SAFETY: the caller gives a place for the result.
    unsafe { result.write(text(code).as_ptr()) };
    0
}
