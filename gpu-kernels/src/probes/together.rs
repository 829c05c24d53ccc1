//! Probes of what threads do together: atomics, locks, masks, early returns, and memory that they all read.

use gpu_std::access::Writable;
use gpu_std::warp::masked;
use gpu_std::{
    Atomic, AtomicInteger, GridMut, Quad, Slice, SliceMut, View, VolumeMut, Xy, Xyz, constant_array, kernel, shared,
    shared_array, thread, warp,
};

/// Runs `$steps` on an element of global memory and on one of shared memory, and writes both results.
macro_rules! in_both_spaces {
    ($output:ident, $steps:ident, $operands:ident) => {{
        $output.store(0, $steps($output.cast::<T>(), $operands));
        $output.store(1, $steps(shared_array![T; 1], $operands));
    }};
}

/// One thread writes what each of a series of atomics returns.
#[kernel(instances(<i32>, <u64>, <f32>, <f64>))]
pub fn probe_series<T: Atomic>(operands: Slice<T>, output: SliceMut<[T; 7]>) {
    #[inline(always)]
    fn steps<T: Atomic, A: Writable>(word: View<T, A>, operands: Slice<T>) -> [T; 7] {
        let [a, b] = [operands.load(0), operands.load(1)];
        word.atomic_store(0, a);
        let (missed, hit) = (word.atomic_cas(0, b, b), word.atomic_cas(0, a, b));
        let (exchanged, lowered) = (word.atomic_exchange(0, a), word.atomic_min(0, b));
        [missed, hit, exchanged, lowered, word.atomic_exchange(0, a), word.atomic_max(0, b), word.atomic_load(0)]
    }
    in_both_spaces!(output, steps, operands);
}

/// One thread writes `a & b`, `a | b`, `a ^ b` and `a − b`.
#[kernel(instances(<u32>, <i64>))]
pub fn probe_bitwise<T: AtomicInteger>(operands: Slice<T>, output: SliceMut<[T; 4]>) {
    #[inline(always)]
    fn steps<T: AtomicInteger, A: Writable>(word: View<T, A>, operands: Slice<T>) -> [T; 4] {
        let [a, b] = [operands.load(0), operands.load(1)];
        word.atomic_store(0, a);
        [
            (word.atomic_and(0, b), word.atomic_exchange(0, a)).1,
            (word.atomic_or(0, b), word.atomic_exchange(0, a)).1,
            (word.atomic_xor(0, b), word.atomic_exchange(0, a)).1,
            (word.atomic_sub(0, b), word.atomic_exchange(0, a)).1,
        ]
    }
    in_both_spaces!(output, steps, operands);
}

/// Each thread adds 1 to cell (1, 0) with a plain load and store, under the spin lock in cell (0, 1).
#[kernel]
pub fn probe_lock(cells: GridMut<u32>) {
    let (lock, count) = (Xy::new(0, 1), Xy::new(1, 0));
    while cells.atomic_cas(lock, 0, 1) != 0 {}
    thread::fence();
    cells.store(count, cells.load(count) + 1);
    thread::fence();
    cells.atomic_store(lock, 0);
}

/// The lanes with an odd value write their ballot of bit 1, their peers in bits 1 and 2, the first one's value, and the
/// last one's by way of shared memory. One warp.
#[kernel]
pub fn probe_masks(values: Slice<u32>, output: SliceMut<[u32; 4]>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; 32]);
    let value = values.load(i);
    let odd = warp::ballot(value % 2 == 1);
    if value % 2 == 1 {
        tile.store(i, value);
        masked::sync_warp(odd);
        let (first, last) = (masked::shuffle_idx(odd, value, odd.trailing_zeros()), tile.load(odd.ilog2() as usize));
        let is_active = warp::activemask() >> warp::lane_id() & 1;
        output.store(
            i,
            [masked::ballot(odd, value & 2 != 0), masked::match_any(odd, value & 6), first, last * is_active],
        );
    }
}

/// Spare threads return at once. The others reverse `values` across a barrier, and write their warp's ballot.
#[kernel]
pub fn probe_early_return(values: SliceMut<u32>, ballots: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; 128]);
    if i >= values.len() {
        return;
    }
    tile.store(i, values.load(i));
    thread::sync_threads();
    values.store(i, tile.load(values.len() - 1 - i));
    ballots.store(i, warp::ballot(true));
}

constant_array!(
    /// For [`probe_constants`].
    pub BYTES: [u8; 5]
);
constant_array!(
    /// For [`probe_constants`].
    pub QUADS: [Quad<f32>; 5]
);

/// Each thread writes the sum of its element of [`BYTES`] and the last number of its element of [`QUADS`].
#[kernel]
pub fn probe_constants(output: SliceMut<f32>) {
    let i = thread::index_1d();
    output.store(i, f32::from(BYTES.load(i)) + QUADS.load(i).0[3]);
}

/// One thread hands `value` through the last of `words` words of dynamic shared memory, and through a static array.
#[kernel]
pub fn probe_large_shared(words: u32, value: u32, output: SliceMut<u32>) {
    let (dynamic, fixed) = (shared::dynamic().take(words as usize), shared_array![u32; 1024]);
    dynamic.store(words as usize - 1, value);
    fixed.store(1023, dynamic.load(words as usize - 1));
    output.store(0, fixed.load(1023));
}

/// Writes each thread's place in three dimensions, and its number in the grid.
#[kernel]
pub fn probe_volume(output: VolumeMut<[u32; 4]>) {
    let at @ Xyz { x, y, z } = thread::index_3d();
    if output.contains(at) {
        output.layer(z).store(Xy::new(x, y), [x, y, z, thread::index() as u32]);
    }
}
