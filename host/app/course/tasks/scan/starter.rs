//! # Scan
//!
//! An *inclusive scan*, or prefix sum, gives each element the sum of all up to and including it.
//! Let each block of 256 threads scan its own piece, which starts at s:
//!
//! ```text
//! sums[s + t] = values[s] + … + values[s + t]
//! ```
//!
//! Hillis and Steele's scan takes 8 rounds in shared memory. In the round of reach r = 1, 2, 4, …
//! each element t ≥ r adds the element t − r, as that was before the round.
//!
//! Budget: sectors, so read each value from global memory once. Do without `block::exclusive_sum`.

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn scan(values: Slice<u32>, sums: SliceMut<u32>) {
    // Your code here.
}
