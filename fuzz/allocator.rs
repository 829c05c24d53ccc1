//! libFuzzer enforces `-malloc_limit_mb` only where a sanitizer tells it of each allocation. This does so instead.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

type Hook = extern "C" fn(*const c_void, usize);

static HOOK: OnceLock<Hook> = OnceLock::new();

// SAFETY: only a sanitizer defines this name, and none is linked.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_install_malloc_and_free_hooks(on_malloc: Hook, _on_free: *const c_void) -> c_int {
    HOOK.set(on_malloc).is_ok().into()
}

fn report(bytes: usize) {
    if let Some(hook) = HOOK.get() {
        hook(ptr::null(), bytes);
    }
}

struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        report(layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        report(layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(start, layout) }
    }
}
