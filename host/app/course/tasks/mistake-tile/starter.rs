//! # Find the mistake: a tile that is used again
//!
//! One block, with a thread for each column, flips an image from left to right, a row at a time:
//!
//! ```text
//! to(x, y) = from(w − 1 − x, y)
//! ```
//!
//! On a GPU this is nearly always right. Read the check's report, and mend it.

use gpu_std::prelude::*;

#[kernel]
pub fn flip_rows(from: Grid<f32>, to: GridMut<f32>) {
    let (tile, x) = (shared_array![f32; 256], thread::thread_idx_x());
    for y in 0..from.height() {
        tile.store(x as usize, from.load(Xy::new(x, y)));
        thread::sync_threads();
        to.store(Xy::new(x, y), tile.load((from.width() - 1 - x) as usize));
    }
}
