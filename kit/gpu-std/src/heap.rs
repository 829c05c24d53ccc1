//! Global memory that kernels allocate for themselves.
//!
//! ```
//! use gpu_std::{SliceMut, heap, kernel};
//!
//! #[kernel]
//! fn scratch(result: SliceMut<u32>) {
//!     let Some(memory) = heap::malloc::<u32>(10) else { return };
//!     // SAFETY: the view is used before the memory is freed, which happens once.
//!     unsafe {
//!         memory.view().store(9, 42);
//!         result.store(0, memory.view().load(9));
//!         memory.free();
//!     }
//! }
//! ```

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::SliceMut;
use crate::sys::{self, Address};

/// An array on the device's heap.
///
/// It is plain data, so that a thread can hand it to others through shared or global memory. That is also why using it
/// is `unsafe`: nothing but the simulator knows whether a copy has been freed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Allocation<T> {
    address: u64,
    len: u64,
    element: PhantomData<T>,
}

// SAFETY: all zeros is `EMPTY`.
unsafe impl<T: Pod> Zeroable for Allocation<T> {}
// SAFETY: two 64-bit numbers, which only unsafe functions rely on.
unsafe impl<T: Pod> Pod for Allocation<T> {}

/// `len` uninitialised elements, or `None` if the heap has no room for them.
///
/// They last until some thread frees them, in this launch or a later one. The host cannot copy them.
#[inline(always)]
#[track_caller]
#[must_use = "the memory must be freed"]
pub fn malloc<T: Pod>(len: usize) -> Option<Allocation<T>> {
    const { assert!(align_of::<T>() <= 16, "the heap aligns to 16 bytes") };
    const { assert!(size_of::<T>() > 0, "the elements must have a size") };
    if len == 0 {
        return Some(Allocation::EMPTY);
    }
    // No heap is this large, and a device's allocator need not survive rounding such a size up.
    if len > (1 << 46) / size_of::<T>() {
        return None;
    }
    let address = sys::malloc(len * size_of::<T>());
    (address != 0).then_some(Allocation { address, len: len as u64, element: PhantomData })
}

impl<T: Pod> Allocation<T> {
    /// No elements. Freeing it does nothing.
    pub const EMPTY: Self = Self { address: 0, len: 0, element: PhantomData };

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The elements.
    ///
    /// # Safety
    /// It must be empty or come from [`malloc`], and not be freed until all use of the view has ended.
    #[inline(always)]
    pub unsafe fn view(self) -> SliceMut<T> {
        // SAFETY: the caller's promise.
        unsafe { SliceMut::from_raw_parts(Address(self.address as _), self.len()) }
    }

    /// Gives the memory back.
    ///
    /// # Safety
    /// It must be empty or come from [`malloc`], and be freed only once.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn free(self) {
        if self.address != 0 {
            // SAFETY: the caller's promise.
            unsafe { sys::free(self.address) }
        }
    }
}
