//! Arguments that are neither plain data nor views.

use gpu_std::prelude::*;

/// Writes `if first { 1 } else { 0 } + between + if second { 100 } else { 0 }`. One thread.
#[kernel]
pub fn probe_bools(first: bool, between: u16, second: bool, output: SliceMut<u32>) {
    output.store(0, u32::from(first) + u32::from(between) + 100 * u32::from(second));
}

/// `c ← a + scale·b`, written as for `cuda_std`.
///
/// # Safety
/// `b` and `c` must have as many elements as `a`, and `scale` one.
#[kernel]
pub unsafe fn probe_pointers(a: &[f32], b: *const f32, scale: &f32, c: *mut f32) {
    let i = thread::index_1d();
    if i < a.len() {
        // SAFETY: the caller's promise, and each thread writes its own element.
        unsafe { *c.add(i) = a[i] + scale * *b.add(i) };
    }
}
