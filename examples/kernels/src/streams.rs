//! Some work for each element, to overlap with copies. The point of this example is on the host.

use gpu_std::prelude::*;

/// Takes each value through `steps` steps of the logistic map.
#[kernel]
pub fn logistic(values: SliceMut<f32>, steps: u32) {
    let i = thread::index_1d();
    if i < values.len() {
        values.store(i, (0..steps).fold(values.load(i), |x, _| 3.9 * x * (1.0 - x)));
    }
}
