//! # Find the mistake: a missing partner
//!
//! Both elements of each pair get their sum. In an array of odd length, the last one's partner
//! counts as 0.
//!
//! ```text
//! sums[2k] = sums[2k + 1] = values[2k] + values[2k + 1]
//! ```
//!
//! `warp::shuffle_xor(value, 1)` gives the value of the other lane of the pair. Read the check's
//! report, and mend the kernel.

use gpu_std::prelude::*;

#[kernel]
pub fn pair_sums(values: Slice<u32>, sums: SliceMut<u32>) {
    let i = thread::index_1d();
    if i >= values.len() {
        return;
    }
    let value = values.load(i);
    sums.store(i, value + warp::shuffle_xor(value, 1));
}
