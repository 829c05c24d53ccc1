//! Accesses at the wrong address.

use gpu_std::{Quad, Slice, SliceMut, kernel, thread};

/// Doubles each element, but the last block has more threads than there are elements left.
#[kernel]
pub fn lesson_overhang(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    output.store(i, 2 * input.load(i)); // (1) i can pass the end
}

/// The threads past the end do nothing.
#[kernel]
pub fn lesson_overhang_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    if i < input.len() {
        output.store(i, 2 * input.load(i));
    }
}

/// Adds the next element to each, without a bounds check.
///
/// # Safety
/// The memory just past `input` must be readable.
#[kernel]
pub unsafe fn lesson_unchecked(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    if i < input.len() {
        // SAFETY: unsound, which is the lesson: the guard covers `i`, not `i + 1`.
        let next = unsafe { input.load_unchecked(i + 1) }; // (1) the last has no next
        output.store(i, input.load(i) + next);
    }
}

/// The last element gets 0 for its neighbour.
#[kernel]
pub fn lesson_unchecked_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    if i < input.len() {
        output.store(i, input.load(i) + input.load_or(i + 1, 0));
    }
}

/// Skips a header of one element, and sums each group of four with one vector load.
#[kernel]
pub fn lesson_misaligned(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, body) = (thread::index_1d(), input.slice(1..input.len()));
    let Quad([a, b, c, d]) = body.cast::<Quad<u32>>().load(i); // (1) 4 bytes past a multiple of 16
    output.store(i, a + b + c + d);
}

/// An array needs only the alignment of its elements, and takes four loads.
#[kernel]
pub fn lesson_misaligned_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, body) = (thread::index_1d(), input.slice(1..input.len()));
    let [a, b, c, d] = body.cast::<[u32; 4]>().load(i);
    output.store(i, a + b + c + d);
}
