//! # Find the mistake: a total
//!
//! Each warp sums its values, and its first lane adds that to the total, which starts as 0:
//!
//! ```text
//! total[0] = Σ values[i]
//! ```
//!
//! It is right if the warps happen to take turns. Read the check's report, and mend it.

use gpu_std::prelude::*;

#[kernel]
pub fn add_up(values: Slice<u32>, total: SliceMut<u32>) {
    let sum = warp::reduce_sum(values.load_or(thread::index_1d(), 0));
    if warp::lane_id() == 0 {
        total.store(0, total.load(0) + sum);
    }
}
