//! Temporal blocking: many steps for one trip through memory.
//!
//! One step a pass can go no faster than memory. Here a warp walks down a strip of the grid and sends each row
//! through a pipeline of stages, one for each time step, all in registers:
//!
//! ```text
//! load row y → step 1 → row y−1 → step 2 → row y−2 → … → step depth → store row y−depth
//! ```
//!
//! A cell at a strip's edge lacks a neighbour, so each step leaves one more cell wrong at every edge. A strip therefore
//! loads a *halo* of `depth` cells all round, which overlaps the other strips, and stores only its interior. There is
//! no shared memory and no barrier.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Real, kernel, thread};

use super::stage::coefficients;
use super::strip::Strip;
use super::tuning::{COLUMNS, F32, F64, Tuning};

/// `steps` heat steps, at most the [`Tuning`]'s depth. A block is one warp, and stores `rows` rows of a strip.
///
/// The padding of `from`'s rows must hold 0, as that of `to` then will.
#[kernel(instances(<f32>, <f64>), max_threads = WARP_SIZE, min_blocks = Tuning::of::<T>().warps)]
pub fn heat_tuned<T: Real>(from: Grid<T>, to: GridMut<T>, quarter_c: T, steps: u32, rows: u32) {
    // The depth is the length of an array, so it must be a const generic. Each instance keeps one branch.
    if const { size_of::<T>() == 4 } {
        pass::<T, { F32.depth }>(from, to, quarter_c, steps, rows);
    } else {
        pass::<T, { F64.depth }>(from, to, quarter_c, steps, rows);
    }
}

#[inline(always)]
fn pass<T: Real, const DEPTH: usize>(from: Grid<T>, to: GridMut<T>, quarter_c: T, steps: u32, rows: u32) {
    let (halo, strip_width) = (DEPTH as u32, const { Tuning::of::<T>().strip_width() });
    let lane = thread::thread_idx_x();
    let left = (thread::block_idx_x() * strip_width).wrapping_sub(halo);
    let x = left.wrapping_add(lane * COLUMNS as u32);
    let top = thread::block_idx_y() * rows;
    // The unchecked loads rely on this, since a column is taken for a signed number.
    assert!(from.width() as i32 > 0 && from.height() > 0, "the grid is empty, or has 2³¹ columns or more");
    let strip = Strip::<T, DEPTH> {
        from: from.cast(),
        to: to.cast().rows(top, rows.min(to.height() - top)),
        quarter_c: [quarter_c; COLUMNS],
        quad: (x as i32 >> 2) as u32,
        at_side: false,
        outside_halo: (lane * COLUMNS as u32).wrapping_sub(halo) < strip_width,
        steps,
    };
    // The walk is compiled twice, with a boundary variant for the grid's sides. Elsewhere every column has the same
    // coefficient, which an instruction can take straight from the parameters. That is quicker than from a register,
    // since the register file yields only two operands a cycle.
    if left < from.width() && left + WARP_SIZE * COLUMNS as u32 <= from.width() {
        strip.walk(top);
    } else {
        Strip { quarter_c: coefficients(quarter_c, x, from.width()), at_side: true, ..strip }.walk(top);
    }
}
