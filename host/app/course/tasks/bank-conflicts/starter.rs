//! # Bank conflicts
//!
//! Shared memory has 32 *banks*, and its 4-byte word number k lies in bank k mod 32. When lanes of
//! a warp want different words of one bank, they take turns: a *bank conflict*.
//!
//! This kernel turns an image by a quarter, anticlockwise, with blocks of 32×32 threads:
//!
//! ```text
//! to(y, w − 1 − x) = from(x, y)
//! ```
//!
//! It is right and coalesced, but one of its lines takes 32 turns.
//!
//! Budget: no bank conflict, and no more sectors than now.

use gpu_std::prelude::*;

#[kernel]
pub fn rotate(from: Grid<f32>, to: GridMut<f32>) {
    let tile = shared_array![f32; 32 * 32].grid(32, 32);
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    tile.store(Xy::new(x, y), from.load_or(thread::index_2d(), 0.0));
    thread::sync_threads();
    let source = Xy::new(32 * thread::block_idx_x() + y, 32 * thread::block_idx_y() + x);
    if from.contains(source) {
        to.store(Xy::new(source.y, from.width() - 1 - source.x), tile.load(Xy::new(y, x)));
    }
}
