//! # Bank conflicts

use gpu_std::prelude::*;

#[kernel]
pub fn rotate(from: Grid<f32>, to: GridMut<f32>) {
    // One spare word in each row moves the next row on by one bank.
    let tile = shared_array![f32; 33 * 32].grid(33, 32);
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    tile.store(Xy::new(x, y), from.load_or(thread::index_2d(), 0.0));
    thread::sync_threads();
    let source = Xy::new(32 * thread::block_idx_x() + y, 32 * thread::block_idx_y() + x);
    if from.contains(source) {
        to.store(Xy::new(source.y, from.width() - 1 - source.x), tile.load(Xy::new(y, x)));
    }
}
