//! What the threads of a block do together. Every thread must make the same call.

use core::ops::Add;

use crate::{Scalar, Shared, sys, thread};

/// The thread's number in its block, with x varying fastest.
#[inline(always)]
pub fn rank() -> usize {
    let ([x, y, z], [width, height, _]) = (sys::thread_idx(), sys::block_dim());
    ((z * height + y) * width + x) as usize
}

/// The number of threads in the block.
#[inline(always)]
pub fn size() -> usize {
    let [width, height, depth] = sys::block_dim();
    (width * height * depth) as usize
}

/// The sum of the `value`s of all threads of a lower [`rank`], and the sum over the whole block.
///
/// Each `scratch` array needs an element for each thread, and is free again when this returns. With values of 0 and 1,
/// it numbers and counts the threads that have something:
///
/// ```
/// use gpu_std::{Slice, SliceMut, block, kernel, shared};
///
/// /// Packs one block's positive values at the start of `packed`.
/// #[kernel]
/// fn pack(values: Slice<f32>, packed: SliceMut<f32>) {
///     let (mut memory, value) = (shared::dynamic(), values.load(block::rank()));
///     let scratch = [memory.take(block::size()), memory.take(block::size())];
///     let (slot, _count) = block::exclusive_sum(u32::from(value > 0.0), scratch);
///     if value > 0.0 {
///         packed.store(slot as usize, value);
///     }
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn exclusive_sum<T: Scalar + Add<Output = T>>(value: T, scratch: [Shared<T>; 2]) -> (T, T) {
    // Hillis and Steele's scan: each round, every sum reaches twice as far back.
    let ([mut from, mut to], rank, mut reach) = (scratch, rank(), 1);
    from.store(rank, value);
    // All values must be there before any is read.
    thread::sync_threads();
    while reach < size() {
        to.store(rank, from.load_or(rank.wrapping_sub(reach), T::zeroed()) + from.load(rank));
        // The next round reads what this one wrote, and overwrites what it read.
        thread::sync_threads();
        (from, to, reach) = (to, from, 2 * reach);
    }
    let sums = (from.load_or(rank.wrapping_sub(1), T::zeroed()), from.load(size() - 1));
    // The caller may overwrite the arrays only when all have read them.
    thread::sync_threads();
    sums
}
