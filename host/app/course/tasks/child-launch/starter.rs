//! # The ray tracer: `malloc` and the child launch
//!
//! Only a block knows how many notable rays it has. So it allocates their list itself, and launches
//! a grid of the right size to trace them: *dynamic parallelism*. The block's 16×16 threads have
//! numbered the rays already: `slot` and `count`, both `u32`, are as in `notable`. If `count` is
//! not 0, go on:
//!
//! 1. One thread allocates `count` elements of `[u32; 2]`, and shares the allocation.
//! 2. Each thread with a notable ray stores `[at.x, at.y]` in its slot of that list.
//! 3. One thread launches `trace_fans` from `fans.rs`, with `count` blocks of 16×16 threads.
//! 4. It has the list freed afterwards, by a tail launch of `release` with one thread. That kernel is
//!    unsafe, so write `unsafe { release(list) }`.
//!
//! Budget: two launches for each block, besides the host's one.
//!
//! - `heap::malloc(len).unwrap()` gives an `Allocation`, which a shared array can hold.
//!   `unsafe { list.view() }` is its `SliceMut`.
//! - `nested::launch(Shape::new([blocks], [16, 16]), kernel(arguments)).unwrap()` launches. The
//!   child sees what the block wrote before its last barrier. A `SliceMut` will do for a `Slice`.
//! - A parent cannot wait for a child, but a `nested::tail_launch` starts after all have ended. It
//!   takes the same arguments as `launch`.

use gpu_std::heap::{self, Allocation};
use gpu_std::prelude::*;
use gpu_std::{Shape, nested};

use crate::fans::{release, trace_fans};

#[kernel]
pub fn parent(mirrors: Grid<Vec3>, reflectivity: Grid<f32>, image: GridMut<Vec3>, threshold: f32, scatter: f32) {
    let at = thread::index_2d();
    let is_notable = reflectivity.contains(at) && reflectivity.load(at) > threshold;
    let scratch = [shared_array![u32; 256], shared_array![u32; 256]];
    let (slot, count) = block::exclusive_sum(u32::from(is_notable), scratch);
    let shared_list = shared_array![Allocation<[u32; 2]>; 1];
    // Your code here.
}
