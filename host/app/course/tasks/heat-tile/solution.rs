//! # Heat: a tile with a halo

use gpu_std::prelude::*;

/// The size of a block, and of its tile with the halo.
const BLOCK: Xy = Xy::new(32, 8);
const TILE: Xy = Xy::new(BLOCK.x + 2, BLOCK.y + 2);

#[kernel]
pub fn heat_tile(from: Grid<f32>, to: GridMut<f32>, c: f32) {
    let tile = shared_array![f32; (TILE.x * TILE.y) as usize].grid(TILE.x, TILE.y);
    let corner = Xy::new(thread::block_idx_x() * BLOCK.x, thread::block_idx_y() * BLOCK.y);
    // The tile has more cells than the block has threads, so some threads copy two.
    for cell in (block::rank() as u32..TILE.x * TILE.y).step_by(block::size()) {
        let (x, y) = (cell % TILE.x, cell / TILE.x);
        tile.store(Xy::new(x, y), from.load_or(corner.offset(x as i32 - 1, y as i32 - 1), 0.0));
    }
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    let at = thread::index_2d();
    if to.contains(at) {
        let centre = Xy::new(thread::thread_idx_x() + 1, thread::thread_idx_y() + 1);
        let h = |dx, dy| tile.load(centre.offset(dx, dy));
        let mean = (h(-1, 0) + h(1, 0) + h(0, -1) + h(0, 1)) / 4.0;
        to.store(at, h(0, 0) + c * (mean - h(0, 0)));
    }
}
