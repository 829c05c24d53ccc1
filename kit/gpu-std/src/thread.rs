//! Where a thread is in its block and grid, the block's barrier, and fences.

use crate::{Xy, Xyz, sys};

macro_rules! coordinates {
    ($($source:ident, $what:literal: $x:ident $y:ident $z:ident;)*) => {$(
        #[doc = concat!($what, " in x, y and z.")]
        #[inline(always)]
        pub fn $source() -> Xyz {
            let [x, y, z] = sys::$source();
            Xyz::new(x, y, z)
        }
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

/// The thread's place in a three-dimensional grid.
#[inline(always)]
pub fn index_3d() -> Xyz {
    let Xy { x, y } = index_2d();
    Xyz::new(x, y, block_idx_z() * block_dim_z() + thread_idx_z())
}

/// A number that no other thread of the grid has, whatever its shape: block after block, and x fastest in each.
#[inline(always)]
pub fn index() -> usize {
    let (at, size) = (block_idx(), grid_dim());
    let block = (at.z as usize * size.y as usize + at.y as usize) * size.x as usize + at.x as usize;
    block * crate::block::size() + crate::block::rank()
}

/// Whether this is thread 0 of block 0.
#[inline(always)]
pub fn first() -> bool {
    index() == 0
}

/// Threads in a warp.
#[inline(always)]
pub fn warp_size() -> u32 {
    crate::warp::WARP_SIZE
}

/// Waits until every thread of the block has come here or returned. What any of them wrote before, all can read after.
#[inline(always)]
#[track_caller]
pub fn sync_threads() {
    sys::sync_threads();
}

/// A memory fence, CUDA's `__threadfence()`. It waits for no other thread.
///
/// With an atomic it hands data to any thread of the device. Both sides need one: the writer before its atomic, and the
/// reader after it.
///
/// ```
/// use gpu_std::prelude::*;
///
/// /// Two blocks of one thread. `ready[0]` starts as 0.
/// #[kernel]
/// fn hand_over(data: SliceMut<f32>, ready: SliceMut<u32>) {
///     if thread::block_idx_x() == 0 {
///         data.store(0, 42.0);
///         thread::fence();
///         ready.atomic_store(0, 1);
///     } else {
///         while ready.atomic_load(0) == 0 {}
///         thread::fence();
///         data.store(1, data.load(0));
///     }
/// }
/// ```
#[inline(always)]
pub fn fence() {
    sys::device_fence();
}

// `cuda_std`'s names for it.
pub use {fence as device_fence, fence as grid_fence};

/// A cheaper [`fence`] that serves only between threads of one block: `__threadfence_block()`.
#[inline(always)]
pub fn block_fence() {
    sys::block_fence();
}

/// A [`fence`] that also serves the host and other devices: `__threadfence_system()`.
#[inline(always)]
pub fn system_fence() {
    sys::system_fence();
}

/// Gives this line a row in the simulator's profile, to show how many lanes are idle in a loop or branch that
/// touches no memory. On a GPU it is nothing.
#[inline(always)]
#[track_caller]
pub fn count_lanes() {
    sys::mark();
}
