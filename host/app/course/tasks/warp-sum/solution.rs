//! # Warp shuffles

use gpu_std::prelude::*;

#[kernel]
pub fn warp_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    let i = thread::index_1d();
    // The spare lanes stay, and offer 0.
    let mut sum = values.load_or(i, 0);
    for distance in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_down(sum, distance);
    }
    if warp::lane_id() == 0 && i < values.len() {
        sums.store(i / 32, sum);
    }
}
