//! # Find the mistake: a total

use gpu_std::prelude::*;

#[kernel]
pub fn add_up(values: Slice<u32>, total: SliceMut<u32>) {
    let sum = warp::reduce_sum(values.load_or(thread::index_1d(), 0));
    if warp::lane_id() == 0 {
        // No barrier reaches across blocks, but an atomic needs none.
        total.atomic_add(0, sum);
    }
}
