//! A tiled transpose: any power of the map in one pass, with both reads and writes coalesced.
//!
//! A *run* is adjacent pixels of one row.
//!
//! The host raises the matrix to the power, which gives `M = [[a, b], [c, d]]`. Going right in the input is going by
//! `(a, c)` in the output, so for any pixel `p`
//!
//! ```text
//! output at  p + i·(1, 0) + j·(a, c)   =   input at  M⁻¹p + i·M⁻¹(1, 0) + j·(1, 0)
//! ```
//!
//! A tile of `(i, j)` is therefore runs along `j` in the input, and runs along `i` in the output. A block transposes
//! it through shared memory, as it would a matrix, except that each run starts at a place of its own.
//!
//! `i` goes up to `n`. `j` goes up to `n / gcd(c, n)`, where the rows `j·c` repeat, and `p = (0, k)` for each `k` below
//! that gcd reaches the rows in between.

use bytemuck::{Pod, Zeroable};
use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Xy, kernel, shared_array, thread};

use super::Map;
use super::tile::{NOWHERE, Tile, WARPS, wrap};
use super::tuning::{BATCH, THREADS, TILE_BYTES, max_run};

/// How the image is cut into tiles.
///
/// Tiles that are neighbours in `i` or `j` share the sectors at the ends of their runs, so they should meet in the L2
/// cache. Blocks are therefore ordered in narrow bands of `i` (threadblock swizzling): a block's x counts `i` within
/// its band, its y counts `j` and then `k`, and its z counts the bands.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    /// From `(i, k)` to the input's place for `j = 0`: `M⁻¹`.
    pub input: Map,
    /// From `(j, k)` to the output's place for `i = 0`: `[[a, 0], [c, 1]]`.
    pub output: Map,
    /// How many values `j` takes.
    pub cycle: u32,
    /// Tiles along `j`.
    pub tiles: u32,
    /// Pixels on a tile's side.
    pub side: u32,
    /// Words in a pixel.
    pub words: u32,
    /// `⌈2¹⁶ / words⌉`, to divide by multiplying.
    pub reciprocal: u32,
}

/// Any number of steps of the cat map, as a transpose of skewed tiles.
#[kernel(instances(<u8>, <u16>, <u32>, <u64>), max_threads = THREADS)]
pub fn cat_map_tuned<T: Pod>(from: Grid<u8>, to: GridMut<u8>, tiling: Tiling) {
    let max_run = const {
        let run = max_run::<T>();
        assert!(run.is_power_of_two() && 2 * run <= THREADS && run.is_multiple_of(WARPS * BATCH as u32));
        assert!((run * Tile::<T>::PITCH) as usize * size_of::<T>() <= TILE_BYTES);
        run
    };
    let Tiling { cycle, tiles, side, words, .. } = tiling;
    let (n, id) = (tiling.input.n, thread::thread_idx_x() % THREADS);
    let i = (thread::block_idx_z() * thread::grid_dim_x() + thread::block_idx_x()) * side;
    let (k, j) = (thread::block_idx_y() / tiles, thread::block_idx_y() % tiles * side);
    if i >= n {
        return;
    }
    let tile = Tile::<T> {
        words: shared_array![u64; TILE_BYTES / 8].cast(),
        starts: shared_array![u64; THREADS as usize],
        inputs: side.min(n - i).min(max_run),
        outputs: side.min(cycle - j).min(max_run),
        warp: id / WARP_SIZE,
        lane: id % WARP_SIZE,
    };

    // Each thread finds the start of one run, of the input or of the output. These are the only divisions by `n`.
    let (map, first, along, runs) =
        if id < max_run { (tiling.input, i, j, tile.inputs) } else { (tiling.output, j, i, tile.outputs) };
    let start = map.apply(Xy::new(first + id % max_run, k));
    let start = Xy::new(wrap(start.x + along, n) * words, start.y);
    tile.starts.store(id as usize, bytemuck::cast(if id % max_run < runs { start } else { NOWHERE }));
    // A warp reads starts that others wrote.
    thread::sync_threads();
    tile.read(from.cast());
    // A column of the tile holds what every warp has read.
    thread::sync_threads();
    tile.write(to.cast(), words, tiling.reciprocal);
}
