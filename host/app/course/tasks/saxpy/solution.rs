//! # Indices and guards

use gpu_std::prelude::*;

#[kernel]
pub fn saxpy(a: f32, x: Slice<f32>, y: SliceMut<f32>) {
    let i = thread::index_1d();
    if i < y.len() {
        y.store(i, a * x.load(i) + y.load(i));
    }
}
