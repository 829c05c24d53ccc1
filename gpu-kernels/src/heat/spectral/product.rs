//! A matrix product (GEMM) by register tiling: a thread sums 8 × 8 elements, so each number that it loads is used 8 times.
//!
//! The product is `AᵀB`, a sum over the rows of both. A block brings a slab of those rows into shared memory, and
//! prefetches the next while it works. Each sum runs from the first row to the last, which the CPU can repeat exactly.

use gpu_std::{Grid, GridMut, Quad, Real, Xy, kernel, shared, thread};

/// Rows in a slab. Prefetching more would spill registers.
const SLAB: u32 = 8;

/// A block is a square of this many threads a side. The products that are always in f64 have small results, which only
/// small blocks spread over the whole device.
pub const fn side<T>() -> u32 {
    if size_of::<T>() == 4 { 16 } else { 8 }
}

/// The side of the square of the result that a block computes.
pub const fn tile<T>() -> u32 {
    8 * side::<T>()
}

/// The quads in a block's shared memory: a slab of each matrix, twice.
pub const fn shared_quads<T>() -> usize {
    (4 * SLAB * tile::<T>() / 4) as usize
}

/// Sets `to` to `aᵀb`, or adds that if `add` is 1. The sums are in `T`. The rows' padding must be initialised.
#[kernel(
    instances(<f32, f32>, <f32, f64>, <f64, f32>, <f64, f64>),
    max_threads = side::<T>() * side::<T>(),
    min_blocks = 2
)]
pub fn heat_product<T: Real, U: Real>(a: Grid<T>, b: Grid<T>, to: GridMut<U>, add: u32) {
    let side = const { side::<T>() };
    let (x, y) = (thread::thread_idx_x() % side, thread::thread_idx_x() / side % side);
    // In quads. A thread's two lie half a tile apart, so that a warp reads adjacent ones, with no bank conflict.
    let (left, top) = (thread::block_idx_x() * 2 * side, thread::block_idx_y() * 2 * side);
    // Which quads of each matrix's slab the thread loads.
    let (loads, place) = (2 * SLAB / side, |load: u32| Xy::new(y % 2 * side + x, (load * side + y) / 2));
    let fetch = |slab: u32| {
        let mut quads = [[Quad([T::ZERO; 4]); 2]; 2];
        for load in 0..loads {
            let at = |first: u32| Xy::new(first + place(load).x, slab * SLAB + place(load).y);
            let zeros = Quad([T::ZERO; 4]);
            quads[load as usize] = [a.cast().load_or(at(top), zeros), b.cast().load_or(at(left), zeros)];
        }
        quads
    };
    let buffers = shared::dynamic().take::<Quad<T>>(shared_quads::<T>()).grid(4 * side, 2 * SLAB);

    let mut sums = [[T::ZERO; 8]; 8];
    let mut fetched = fetch(0);
    // If the loop could be skipped, the compiler would convert all the sums to `U` where the paths meet, and spill them.
    for slab in 0..a.height().div_ceil(SLAB).max(1) {
        // Double buffering: a fast warp can write the next slab while a slow one still reads this one.
        let buffer = buffers.rows(slab % 2 * SLAB, SLAB);
        for load in 0..loads {
            let [of_a, of_b] = fetched[load as usize];
            buffer.store(place(load), of_a);
            buffer.store(place(load).offset(2 * side as i32, 0), of_b);
        }
        thread::sync_threads();
        fetched = fetch(slab + 1);
        for row in 0..SLAB {
            let quad = |at| buffer.load(Xy::new(at, row)).0;
            let (from_a, from_b) = ([quad(y), quad(side + y)], [quad(2 * side + x), quad(3 * side + x)]);
            for i in 0..8 {
                for j in 0..8 {
                    sums[i][j] = from_a[i / 4][i % 4].fma(from_b[j / 4][j % 4], sums[i][j]);
                }
            }
        }
    }

    let store = |i: u32, half: u32, sums: [T; 8]| {
        let at = Xy::new(left + half * side + x, 4 * (top + i / 4 * side + y) + i % 4);
        let Some(cell) = to.cast::<Quad<U>>().cell(at) else { return };
        let mut quad = if add == 1 { cell.load().0 } else { [U::ZERO; 4] };
        for j in 0..4 {
            quad[j] = quad[j] + U::from_f64(sums[4 * half as usize + j].into());
        }
        cell.store(Quad(quad));
    };
    for i in 0..8 {
        store(i, 0, sums[i as usize]);
        store(i, 1, sums[i as usize]);
    }
}
