//! # Find the mistake: a tile that is used again

use gpu_std::prelude::*;

#[kernel]
pub fn flip_rows(from: Grid<f32>, to: GridMut<f32>) {
    let (tile, x) = (shared_array![f32; 256], thread::thread_idx_x());
    for y in 0..from.height() {
        tile.store(x as usize, from.load(Xy::new(x, y)));
        thread::sync_threads();
        to.store(Xy::new(x, y), tile.load((from.width() - 1 - x) as usize));
        // The whole tile must be read before the next row replaces it.
        thread::sync_threads();
    }
}
