//! Where a thread is in its block and grid, and the block's barrier.

use crate::{Xy, sys};

macro_rules! coordinates {
    ($($source:ident, $what:literal: $x:ident $y:ident $z:ident;)*) => {$(
        coordinates!(@ $source, $what, $x, 0, "x");
        coordinates!(@ $source, $what, $y, 1, "y");
        coordinates!(@ $source, $what, $z, 2, "z");
    )*};
    (@ $source:ident, $what:literal, $name:ident, $index:literal, $axis:literal) => {
        #[doc = concat!($what, " in ", $axis, ".")]
        #[inline(always)]
        pub fn $name() -> u32 {
            sys::$source()[$index]
        }
    };
}

coordinates! {
    thread_idx, "The thread's place in its block,": thread_idx_x thread_idx_y thread_idx_z;
    block_idx, "The block's place in the grid,": block_idx_x block_idx_y block_idx_z;
    block_dim, "The threads of a block": block_dim_x block_dim_y block_dim_z;
    grid_dim, "The blocks of the grid": grid_dim_x grid_dim_y grid_dim_z;
}

/// The thread's place in a one-dimensional grid.
#[inline(always)]
pub fn index_1d() -> usize {
    block_idx_x() as usize * block_dim_x() as usize + thread_idx_x() as usize
}

/// The thread's place in a two-dimensional grid.
#[inline(always)]
pub fn index_2d() -> Xy {
    let ([x, y, _], [block_x, block_y, _], [width, height, _]) =
        (sys::thread_idx(), sys::block_idx(), sys::block_dim());
    Xy::new(block_x * width + x, block_y * height + y)
}

/// Waits until every thread of the block has come here. What any of them wrote before, all can read after.
#[inline(always)]
#[track_caller]
pub fn sync_threads() {
    sys::sync_threads();
}

/// Gives this line a row in the simulator's profile, to show how many lanes are idle in a loop or branch that
/// touches no memory. On a GPU it is nothing.
#[inline(always)]
#[track_caller]
pub fn count_lanes() {
    sys::mark();
}
