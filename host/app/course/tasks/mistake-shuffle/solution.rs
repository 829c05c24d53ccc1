//! # Find the mistake: a missing partner

use gpu_std::prelude::*;

#[kernel]
pub fn pair_sums(values: Slice<u32>, sums: SliceMut<u32>) {
    let i = thread::index_1d();
    // The spare lanes stay, and offer 0.
    let value = values.load_or(i, 0);
    let sum = value + warp::shuffle_xor(value, 1);
    if i < sums.len() {
        sums.store(i, sum);
    }
}
