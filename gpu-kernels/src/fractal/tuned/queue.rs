//! Stream compaction through a work queue. A warp is as slow as its slowest lane, so the work goes in rounds, one a
//! launch. Every orbit that outlasts its round is appended to a queue, which the next launch reads with full warps:
//!
//! ```text
//! first launch   ■··■····  ········  ·■■····■  ■■·····■      ■ still running
//! next launch    ■■■■■■■■
//! ```

use bytemuck::{Pod, Zeroable};
use gpu_std::{GridMut, Real, Slice, SliceMut, Xy, thread, warp};

use crate::fractal::{Escape, Orbit, View};
use crate::math::Complex;

/// An orbit that waits for the next launch.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct WorkItem<T> {
    z: Complex<T>,
    at: Xy,
    count: u32,
    padding: u32,
}

// SAFETY: zero is valid for every field.
unsafe impl<T: Real> Zeroable for WorkItem<T> {}
// SAFETY: the fields are plain, and come in pairs of 8 or 16 bytes, which leaves no padding.
unsafe impl<T: Real> Pod for WorkItem<T> {}

/// This thread's orbit among the first `length` of `queue`, and its pixel.
///
/// A thread past the end must still take part in its warp's append. It gets a finished orbit outside the picture.
#[inline(always)]
pub fn dequeue<T: Real>(queue: Slice<WorkItem<T>>, length: u32, view: &View) -> (Orbit<T>, Xy) {
    let idle = WorkItem { z: Complex::ZERO, at: Xy::new(u32::MAX, 0), count: view.limit, padding: 0 };
    let WorkItem { z, at, count, .. } = queue.slice(0..length as usize).load_or(thread::index_1d(), idle);
    (Orbit { z, count, ..view.orbit(at) }, at)
}

/// Appends an orbit that is still `running` to `queue`. Any other does its last few iterations, and stores its result.
#[inline(always)]
pub fn enqueue_or_finish<T: Real>(
    mut orbit: Orbit<T>,
    at: Xy,
    running: bool,
    limit: u32,
    escapes: GridMut<Escape>,
    (queue, length): (SliceMut<WorkItem<T>>, SliceMut<u32>),
) {
    if let Some(slot) = warp::append(length, 0, running) {
        queue.store(slot, WorkItem { z: orbit.z, at, count: orbit.count, padding: 0 });
    } else if let Some(cell) = escapes.cell(at) {
        orbit.run_to(limit);
        cell.store(orbit.escape(limit));
    }
}
