//! The tuning constants of [`cat_map_tuned`](super::tuned::cat_map_tuned), which the kernel and its launch share.

/// The threads of a block: one for the start of each run of the largest tile.
pub const THREADS: u32 = 256;
/// Runs that a warp loads before it waits for the first.
pub const BATCH: usize = 4;
/// Shared memory for the largest tile, which is 128 runs of 128 bytes and their padding.
pub const TILE_BYTES: usize = 128 * 132;

/// The most words of `T` in a run, and the most runs in a tile: the largest power of two whose tile fits.
pub const fn max_run<T>() -> u32 {
    match size_of::<T>() {
        1 => 128,
        2 | 4 => 64,
        _ => 32,
    }
}
