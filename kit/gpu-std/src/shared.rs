//! Memory that the threads of one block share. It starts uninitialised.

use bytemuck::Pod;

use crate::{Shared, sys};

/// A [`Shared`] array of a size known at compile time: `shared_array![f32; 256]`.
///
/// As with CUDA's `__shared__`, each place where the macro stands is one array, however often a thread reaches it: two
/// calls of one function share its array. Each expansion of a macro, and each instance of a generic function, has its own.
#[macro_export]
macro_rules! shared_array {
    ($element:ty; $len:expr) => {{
        const { assert!(::core::mem::align_of::<$element>() <= 16, "shared arrays are aligned to 16 bytes") };
        // Only its type counts, which no other closure has, nor this one in another instance of a generic function.
        let address = $crate::sys::static_shared::<[$element; $len], _>(|| ());
        // SAFETY: the address is that of a shared array of exactly this size, which lives as long as the block.
        unsafe { $crate::Shared::<$element>::from_raw_parts(address, const { $len }) }
    }};
}

/// The block's dynamic shared memory, whose size [`Shape::with_shared_bytes`](crate::Shape::with_shared_bytes) gives.
///
/// With the static arrays, which have at most 48 KiB, it can be as large as the device's `Limits::shared_bytes`: 64 KiB
/// on every supported card. Every thread must take the same arrays in the same order.
pub struct Dynamic {
    bytes: Shared<u8>,
    taken: usize,
}

/// All of the block's dynamic shared memory, to carve arrays from.
#[inline(always)]
pub fn dynamic() -> Dynamic {
    let (address, len) = sys::dynamic_shared();
    // SAFETY: the launch gave the block this many bytes at this address.
    Dynamic { bytes: unsafe { Shared::from_raw_parts(address, len as usize) }, taken: 0 }
}

impl Dynamic {
    /// The next `len` elements, aligned for `T`. It is out of bounds if the launch asked for too few bytes.
    #[inline(always)]
    #[track_caller]
    pub fn take<T: Pod>(&mut self, len: usize) -> Shared<T> {
        let start = self.taken.next_multiple_of(align_of::<T>());
        self.taken = start + len * size_of::<T>();
        self.bytes.slice(start..self.taken).cast()
    }
}
