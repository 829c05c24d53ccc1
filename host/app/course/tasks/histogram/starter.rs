//! # Atomics
//!
//! Count how often each value from 0 to 63 occurs. `counts` starts as zeros, and there is a thread
//! for each element of `values`, in blocks of 256.
//!
//! ```text
//! counts[v] = the number of i with values[i] = v
//! ```
//!
//! No barrier reaches across blocks. An *atomic* reads, changes and writes an element in one
//! indivisible step, so any threads may do it at once. But they then queue at that element.
//!
//! Budget: 64 atomics on global memory for each block. Count in shared memory first
//! (*privatisation*).
//!
//! - `counts.atomic_add(index, 1)` adds. A shared array has the same method.

use gpu_std::prelude::*;

const BINS: usize = 64;

#[kernel]
pub fn histogram(values: Slice<u32>, counts: SliceMut<u32>) {
    // Your code here.
}
