//! A persistent kernel: thousands of steps a launch, for a grid small enough to live in one block's registers.
//!
//! On such a grid a launch takes longer than a step. Here each warp keeps a band of rows, four columns a lane, for
//! the whole launch. Warps exchange only their halos, the first and last rows, through shared memory.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Quad, Real, Xy, kernel, shared_array, thread};

use super::stage::{Stage, coefficients};

/// Rows a warp: as many as leave registers to spare in f64.
pub const BAND: u32 = 14;
/// Warps a block: two for each of a multiprocessor's four schedulers.
const BANDS: u32 = 8;
/// The widest grid. The first and last lanes stay outside it, and their zeros are its side borders.
pub const MAX_WIDTH: u32 = 4 * (WARP_SIZE - 2);
/// The tallest grid.
pub const MAX_HEIGHT: u32 = BAND * BANDS;

/// `steps` heat steps. The launch is one block of 32 × ⌈height / [`BAND`]⌉ threads.
#[kernel(instances(<f32>, <f64>), max_threads = WARP_SIZE * BANDS)]
pub fn heat_resident<T: Real>(from: Grid<T>, to: GridMut<T>, quarter_c: T, steps: u32) {
    const ROWS: usize = BAND as usize;
    let zero = Quad([T::ZERO; 4]);
    let (lane, band, bands) = (thread::thread_idx_x(), thread::thread_idx_y(), thread::block_dim_y());
    let place = |row: usize| Xy::new(lane, band * BAND).offset(-1, row as i32);
    let quarter_c = coefficients(quarter_c, (4 * lane).wrapping_sub(4), from.width());

    let mut rows = [zero.0; ROWS];
    for row in 0..ROWS {
        rows[row] = from.cast().load_or(place(row), zero).0;
    }

    // Double buffering: a fast warp can write the next step's edges while a slow one still reads this step's.
    let edges = shared_array![Quad<T>; (4 * BANDS * WARP_SIZE) as usize].grid(WARP_SIZE, 4 * BANDS);
    for step in 0..steps {
        let (firsts, lasts) = (edges.rows(step % 2 * 2 * BANDS, BANDS), edges.rows((step % 2 * 2 + 1) * BANDS, BANDS));
        let own = Xy::new(lane, band);
        firsts.store_if(true, own, Quad(rows[0]));
        lasts.store_if(true, own, Quad(rows[ROWS - 1]));
        // The neighbours' edges must be written before they are read.
        thread::sync_threads();
        let above = lasts.load_or(own.offset(0, -1), zero).0;
        let below = firsts.rows(0, bands.min(BANDS)).load_or(own.offset(0, 1), zero).0;

        let mut stage = Stage::new(above);
        stage.feed(rows[0], quarter_c);
        for row in 0..ROWS {
            let next = stage.feed(if row + 1 < ROWS { rows[row + 1] } else { below }, quarter_c);
            if place(row).y < from.height() {
                rows[row] = next;
            }
        }
    }

    for row in 0..ROWS {
        to.cast().store_if(true, place(row), Quad(rows[row]));
    }
}
