//! Shared-memory tiling: a block loads a tile with its halo once, and takes several steps on it.
//!
//! A cell at the tile's edge lacks a neighbour, so each step leaves one more ring of cells wrong. After [`HALO`] steps
//! the interior is still right, and only that is stored. The tiles overlap by their halos.

use gpu_std::{Grid, GridMut, Real, Xy, kernel, shared_array, thread};

use super::relax;

/// The halo's width, and so the most steps of a launch.
pub const HALO: u32 = 4;
/// A tile's columns and rows, halo included.
const TILE: Xy = Xy::new(64, 32);
/// The part of a tile that is stored.
pub const INTERIOR: Xy = Xy::new(TILE.x - 2 * HALO, TILE.y - 2 * HALO);
/// A block's threads: one for each column of the tile, in each band of rows.
pub const BLOCK: [u32; 2] = [TILE.x, TILE.y / BAND];
/// Rows a thread.
const BAND: u32 = 8;

/// `steps` heat steps, at most [`HALO`]. The launch has a [`BLOCK`] for each [`INTERIOR`] of the grid.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_tiled<T: Real>(from: Grid<T>, to: GridMut<T>, quarter_c: T, steps: u32) {
    let tile = shared_array![T; (TILE.x * TILE.y) as usize].grid(TILE.x, TILE.y);
    let corner = Xy::new(thread::block_idx_x() * INTERIOR.x, thread::block_idx_y() * INTERIOR.y);
    let in_tile = |row: u32| Xy::new(thread::thread_idx_x() % TILE.x, thread::thread_idx_y() % BLOCK[1] * BAND + row);
    let in_interior = |row| in_tile(row).offset(-(HALO as i32), -(HALO as i32));
    let in_grid = |row| corner.offset(in_interior(row).x as i32, in_interior(row).y as i32);

    let mut cells = [T::ZERO; BAND as usize];
    for row in 0..BAND {
        cells[row as usize] = from.load_or(in_grid(row), T::ZERO);
    }
    for _ in 0..steps {
        for row in 0..BAND {
            tile.store(in_tile(row), cells[row as usize]);
        }
        // The neighbours must be written before they are read.
        thread::sync_threads();
        for row in 0..BAND {
            let at = |dx, dy| tile.load_or(in_tile(row).offset(dx, dy), T::ZERO);
            let next = relax(cells[row as usize], at(-1, 0) + at(0, -1), at(1, 0) + at(0, 1), quarter_c);
            cells[row as usize] = if from.contains(in_grid(row)) { next } else { T::ZERO };
        }
        // And read before the next step overwrites them.
        thread::sync_threads();
    }
    for row in 0..BAND {
        let is_interior = in_interior(row).x < INTERIOR.x && in_interior(row).y < INTERIOR.y;
        to.store_if(is_interior, in_grid(row), cells[row as usize]);
    }
}
