//! Sums over a grid, in f64 and in an order that depends on nothing but the grid's size.
//!
//! A block takes a tile. Each thread adds up one column of it from the top, and the block folds the columns in
//! halves. The tiles' sums make a smaller grid, which is summed in the same way until one number is left.

use bytemuck::{Pod, Zeroable};
use gpu_std::{Grid, GridMut, Real, Xy, kernel, shared_array, thread};

/// A tile's columns, and so a block's threads.
pub const TILE_WIDTH: u32 = 256;
/// A tile's rows.
pub const TILE_HEIGHT: u32 = 64;

/// What a cell adds to the sum.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    scale: f64,
    centre: f64,
    /// 1 to take the magnitude, 0 to keep the sign.
    absolute: u64,
}

impl Term {
    /// `value·scale`.
    pub fn scaled(scale: f64) -> Self {
        Self { scale, centre: 0.0, absolute: 0 }
    }

    /// `|value − centre|·scale`.
    pub fn distance(centre: f64, scale: f64) -> Self {
        Self { scale, centre, absolute: 1 }
    }

    /// The term for a cell of this value.
    #[inline(always)]
    pub fn of<T: Real>(self, value: T) -> f64 {
        let difference = value.into() - self.centre;
        (if self.absolute == 1 { difference.abs() } else { difference }) * self.scale
    }
}

/// Writes the sum of `term` over each tile of `grid`. The launch has one block for each cell of `sums`.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_sums<T: Real>(grid: Grid<T>, term: Term, sums: GridMut<f64>) {
    let tile = Xy::new(thread::block_idx_x(), thread::block_idx_y());
    let (x, top) = (thread::index_2d().x, tile.y * TILE_HEIGHT);
    let mut sum = 0.0;
    for batch in (top..grid.height().min(top + TILE_HEIGHT)).step_by(8) {
        // Eight loads are in flight before the first is used.
        let mut values = [T::ZERO; 8];
        for row in 0..8 {
            values[row] = grid.load_or(Xy::new(x, batch + row as u32), T::ZERO);
        }
        for row in 0..8 {
            sum += if grid.contains(Xy::new(x, batch + row as u32)) { term.of(values[row]) } else { 0.0 };
        }
    }

    let (columns, column) = (shared_array![f64; TILE_WIDTH as usize], thread::thread_idx_x() as usize);
    columns.store(column, sum);
    for level in (0..TILE_WIDTH.ilog2()).rev() {
        // The upper half must be written before the lower half reads it.
        thread::sync_threads();
        let half = 1 << level;
        if column < half {
            columns.store(column, columns.load(column) + columns.load(column + half));
        }
    }
    if column == 0 {
        sums.store(tile, columns.load(0));
    }
}
