//! # Coalescing

use gpu_std::prelude::*;

#[kernel]
pub fn transpose(from: Grid<f32>, to: GridMut<f32>) {
    let tile = shared_array![f32; 32 * 32].grid(32, 32);
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    tile.store(Xy::new(x, y), from.load_or(thread::index_2d(), 0.0));
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    // The block moves across the diagonal, but its threads keep their places in it.
    let at = Xy::new(32 * thread::block_idx_y() + x, 32 * thread::block_idx_x() + y);
    if to.contains(at) {
        to.store(at, tile.load(Xy::new(y, x)));
    }
}
