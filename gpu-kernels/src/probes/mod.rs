//! Kernels that do nothing but show what each primitive of `gpu-std` returns, so that tests can hold the simulator
//! and a GPU to the same answers.

pub mod arguments;
pub mod language;
pub mod maths;
pub mod nested;
pub mod together;

use bytemuck::Pod;
use gpu_std::access::Writable;
use gpu_std::{Atomic, AtomicInteger, Quad, Scalar, Slice, SliceMut, View, kernel, shared, shared_array, thread, warp};

/// Threads in a block of the probes that have static shared arrays.
pub const BLOCK: usize = 64;

/// Writes what each thread gets from a shuffle up, down, by exclusive or, and from one lane.
#[kernel(instances(<u32>, <f32>, <i64>, <f64>))]
pub fn probe_shuffles<T: Scalar>(input: Slice<T>, operand: u32, output: SliceMut<[T; 4]>) {
    let (i, value) = (thread::index_1d(), input.load(thread::index_1d()));
    let (up, down) = (warp::shuffle_up(value, operand), warp::shuffle_down(value, operand));
    output.store(i, [up, down, warp::shuffle_xor(value, operand), warp::shuffle_idx(value, operand)]);
}

/// Writes each thread's lane, and its warp's ballot, `any` and `all`.
#[kernel]
pub fn probe_votes(votes: Slice<u8>, output: SliceMut<[u32; 4]>) {
    let (i, vote) = (thread::index_1d(), votes.load(thread::index_1d()) != 0);
    output.store(i, [warp::lane_id(), warp::ballot(vote), warp::any(vote).into(), warp::all(vote).into()]);
}

/// Writes each thread's warp reductions: the sum of `reals` alone, the sums of `reals` and their squares together, and
/// the least and the greatest of `integers`.
#[kernel]
pub fn probe_reductions(reals: Slice<f32>, integers: Slice<i64>, sums: SliceMut<[f32; 3]>, ranges: SliceMut<[i64; 2]>) {
    let (i, real) = (thread::index_1d(), reals.load(thread::index_1d()));
    let [sum, squares] = warp::reduce_each([real, real * real], |a, b| a + b);
    sums.store(i, [warp::reduce_sum(real), sum, squares]);
    ranges.store(i, [warp::reduce_min(integers.load(i)), warp::reduce_max(integers.load(i))]);
}

/// Appends the numbers of the threads that vote yes to `list`, whose length is `lengths[1]`.
#[kernel]
pub fn probe_warp_append(votes: Slice<u8>, list: SliceMut<u32>, lengths: SliceMut<u32>) {
    let i = thread::index_1d();
    if let Some(slot) = warp::append(lengths, 1, votes.load(i) != 0) {
        list.store(slot, i as u32);
    }
}

/// Reverses each warp's elements through shared memory, with no barrier for the block.
#[kernel]
pub fn probe_sync_warp(values: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    tile.store(i, values.load(i));
    warp::sync_warp();
    values.store(i, tile.load(i ^ 31));
}

/// Adds `input` to `totals[0]` in global memory, and to `totals[1]` by way of shared memory. Writes what each atomic
/// returned. One block.
#[kernel(instances(<f32>, <f64>, <i32>, <u32>, <u64>))]
pub fn probe_atomic_add<T: Atomic>(input: Slice<T>, totals: SliceMut<T>, old: SliceMut<[T; 2]>) {
    // As wide as the widest `T`, since an array's size cannot depend on a generic parameter.
    let (i, total) = (thread::index_1d(), shared_array![u64; 1].cast::<T>());
    if i == 0 {
        total.store(0, totals.load(1));
    }
    thread::sync_threads();
    old.store(i, [totals.atomic_add(0, input.load(i)), total.atomic_add(0, input.load(i))]);
    thread::sync_threads();
    if i == 0 {
        totals.store(1, total.load(0));
    }
}

/// Lowers `extremes[0]` and raises `extremes[1]` in global memory, and the next two by way of shared memory. One block.
#[kernel(instances(<i32>, <u32>, <u64>))]
pub fn probe_atomic_extremes<T: AtomicInteger>(input: Slice<T>, extremes: SliceMut<T>) {
    #[inline(always)]
    fn widen<T: AtomicInteger, A: Writable>(range: View<T, A>, value: T) {
        range.atomic_min(0, value);
        range.atomic_max(1, value);
    }
    let (i, range) = (thread::index_1d(), shared_array![u64; 2].cast::<T>());
    if i < 2 {
        range.store(i, extremes.load(2 + i));
    }
    thread::sync_threads();
    widen(extremes, input.load(i));
    widen(range, input.load(i));
    thread::sync_threads();
    if i < 2 {
        extremes.store(2 + i, range.load(i));
    }
}

/// Reverses four arrays of one block's length through static shared arrays.
#[kernel]
pub fn probe_static_shared(a: SliceMut<u8>, b: SliceMut<u16>, c: SliceMut<f64>, d: SliceMut<Quad<f32>>) {
    let tiles = (shared_array![u8; BLOCK], shared_array![u16; BLOCK], shared_array![f64; BLOCK]);
    reverse_all((a, b, c, d), (tiles.0, tiles.1, tiles.2, shared_array![Quad<f32>; BLOCK]));
}

/// Does the same through arrays that are carved from dynamic shared memory.
#[kernel]
pub fn probe_dynamic_shared(a: SliceMut<u8>, b: SliceMut<u16>, c: SliceMut<f64>, d: SliceMut<Quad<f32>>) {
    let (mut memory, len) = (shared::dynamic(), a.len());
    reverse_all((a, b, c, d), (memory.take(len), memory.take(len), memory.take(len), memory.take(len)));
}

type Arrays<A> = (View<u8, A>, View<u16, A>, View<f64, A>, View<Quad<f32>, A>);

/// All tiles are written before any is read, so that two which overlap give a wrong result.
#[inline(always)]
fn reverse_all<A: Writable, B: Writable>(arrays: Arrays<A>, tiles: Arrays<B>) {
    #[inline(always)]
    fn copy<A: Writable, B: Writable>(from: Arrays<A>, source: usize, to: Arrays<B>) {
        one(from.0, source, to.0);
        one(from.1, source, to.1);
        one(from.2, source, to.2);
        one(from.3, source, to.3);
    }
    #[inline(always)]
    fn one<T: Pod, A: Writable, B: Writable>(from: View<T, A>, source: usize, to: View<T, B>) {
        to.store(thread::index_1d(), from.load(source));
    }
    copy(arrays, thread::index_1d(), tiles);
    thread::sync_threads();
    copy(tiles, arrays.0.len() - 1 - thread::index_1d(), arrays);
}

/// Writes each thread's place in its block, its block's place in the grid, and the sizes of both.
#[kernel]
pub fn probe_indices(output: SliceMut<[[u32; 3]; 4]>) {
    let thread = [thread::thread_idx_x(), thread::thread_idx_y(), thread::thread_idx_z()];
    let block = [thread::block_idx_x(), thread::block_idx_y(), thread::block_idx_z()];
    let threads = [thread::block_dim_x(), thread::block_dim_y(), thread::block_dim_z()];
    let blocks = [thread::grid_dim_x(), thread::grid_dim_y(), thread::grid_dim_z()];
    let number = |[x, y, z]: [u32; 3], [width, height, _]: [u32; 3]| (z * height + y) * width + x;
    let index = number(block, blocks) * threads[0] * threads[1] * threads[2] + number(thread, threads);
    output.store(index as usize, [thread, block, threads, blocks]);
}
