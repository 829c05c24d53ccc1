//! Pack the positive values at the start of `packed`, in any order, and count them in `count[0]`.

use gpu_std::prelude::*;

#[kernel]
pub fn positives(values: Slice<f32>, packed: SliceMut<f32>, count: SliceMut<u32>) {
    let value = values.load_or(thread::index_1d(), 0.0);
    if let Some(slot) = warp::append(count, 0, value > 0.0) {
        packed.store(slot, value);
    }
}
