//! # Warp shuffles
//!
//! The 32 lanes of a warp can read each other's variables, with no memory and no barrier. Let each
//! warp add up its 32 values. The last values may not fill a warp. As blocks have 128 threads, whole
//! warps may lie past the end too, and those have no element in `sums`.
//!
//! ```text
//! sums[w] = values[32·w] + … + values[32·w + 31]
//! ```
//!
//! Budget: sectors, and no atomics. Do without shared memory and `warp::reduce_sum`.
//!
//! - `warp::shuffle_down(value, d)` gives the `value` of the lane that is d higher, or the lane's
//!   own if there is none. All 32 lanes must make the call.
//! - `warp::lane_id()` is the lane's number, from 0 to 31, and w is `thread::index_1d() / 32`.

use gpu_std::prelude::*;

#[kernel]
pub fn warp_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    // Your code here.
}
