//! # A grid-stride loop

use gpu_std::prelude::*;

#[kernel]
pub fn square(x: Slice<f32>, squares: SliceMut<f32>) {
    let threads = (thread::grid_dim_x() * thread::block_dim_x()) as usize;
    for i in (thread::index_1d()..x.len()).step_by(threads) {
        let value = x.load(i);
        squares.store(i, value * value);
    }
}
