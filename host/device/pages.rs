//! The host's memory as the system supplies it: in pages.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// The bytes of a huge page on x86-64.
pub const HUGE_PAGE: usize = 2 << 20;
/// A multiple of every system's ordinary page.
const PAGE: usize = 64 << 10;

/// Asks that the untouched part of a large `memory` come in huge pages.
///
/// The first write to a fresh page is a page fault. With pages of 4 KiB, those take several times as long as the copy
/// that causes them.
pub fn prefer_huge<T>(memory: &[T]) {
    advise(memory.as_ptr().cast(), size_of_val(memory));
}

fn advise(start: *const u8, bytes: usize) {
    let skipped = start.align_offset(HUGE_PAGE);
    let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no value, and a system that refuses it supplies ordinary pages.
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast_mut().cast(), whole, libc::MADV_HUGEPAGE)
        };
    }
}

/// Zeros that share no page with other memory, so that they can be pinned.
pub(crate) struct Pages {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its memory, as a `Vec` does.
unsafe impl Send for Pages {}

impl Pages {
    /// At least `bytes`, unless the system refuses them.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        let page = if bytes < HUGE_PAGE { PAGE } else { HUGE_PAGE };
        let layout = Layout::from_size_align(bytes.max(1), page).ok()?.pad_to_align();
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })?;
        advise(start.as_ptr(), layout.size());
        // SAFETY: these are the bytes that were just allocated.
        unsafe { start.write_bytes(0, layout.size()) };
        Some(Self { start, layout })
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn bytes(&self) -> usize {
        self.layout.size()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the memory came from the global allocator, with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}
