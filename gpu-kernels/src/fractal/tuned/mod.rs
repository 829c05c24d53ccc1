//! The tuned kernels: one starts the orbits, and one resumes those that are left. Each technique has a file, and none
//! changes a count.
//!
//! | File | Technique |
//! |---|---|
//! | `unrolling.rs` | Loop unrolling: one escape test for a batch of iterations |
//! | `periodicity.rs` | Periodicity checking: an orbit stops once it repeats |
//! | `cardioid.rs` | Cardioid and bulb checking: most of the set needs no iteration |
//! | `queue.rs` | Stream compaction: a work queue keeps the warps full |

mod cardioid;
mod periodicity;
mod queue;
mod unrolling;

pub use cardioid::is_in_main_body;
use gpu_std::warp::{self, WARP_SIZE};
use gpu_std::{GridMut, Real, Slice, SliceMut, Xy, kernel, thread};
pub use queue::WorkItem;
use queue::{dequeue, enqueue_or_finish};
pub use unrolling::Round;
use unrolling::run_batches;

use super::{Escape, View};

/// Threads in a block. A block lasts as long as its slowest warp, so it is small.
pub const THREADS: u32 = 128;
/// The pixels of a warp. Neighbours have similar counts, so a squarish patch diverges less than a row.
const PATCH: [u32; 2] = [8, 4];
/// The pixels of a block: its warps' patches, side by side.
pub const TILE: [u32; 2] = [PATCH[0] * THREADS / WARP_SIZE, PATCH[1]];
/// Iterations in a batch of the first round, in which most orbits end early.
pub const FIRST_BATCH: u32 = 16;
/// The same in later rounds. A cycle shows only when its period divides a whole number of batches, so the factor of 3
/// finds more cycles early.
pub const LATER_BATCH: u32 = 48;

/// Starts the orbits of the pixels from `origin` on, and appends those that outlast the round to `queue`.
#[kernel(instances(<f32>, <f64>), max_threads = THREADS)]
pub fn fractal_tuned<T: Real>(
    escapes: GridMut<Escape>,
    queue: SliceMut<WorkItem<T>>,
    length: SliceMut<u32>,
    view: View,
    round: Round,
    origin: Xy,
) {
    let (patch, lane) = (thread::thread_idx_x() / WARP_SIZE, warp::lane_id());
    let at = Xy::new(
        origin.x + thread::block_idx_x() * TILE[0] + patch * PATCH[0] + lane % PATCH[0],
        origin.y + thread::block_idx_y() * TILE[1] + lane / PATCH[0],
    );
    let mut orbit = view.orbit::<T>(at);
    let skips_main_body = (round.shortcuts == 1) & (view.julia != 1);
    // A lane with nothing to do cannot return, since its warp's append needs it.
    if !escapes.contains(at) | (skips_main_body & is_in_main_body(orbit.c)) {
        orbit.count = view.limit;
    }
    let running = run_batches::<T, FIRST_BATCH>(&mut orbit, view.limit, round);
    enqueue_or_finish(orbit, at, running, view.limit, escapes, (queue, length));
}

/// Takes the first `count` orbits of `waiting` through another round, and appends those that outlast it to `queue`.
#[kernel(instances(<f32>, <f64>), max_threads = THREADS)]
pub fn fractal_resume<T: Real>(
    escapes: GridMut<Escape>,
    queue: SliceMut<WorkItem<T>>,
    length: SliceMut<u32>,
    view: View,
    round: Round,
    waiting: Slice<WorkItem<T>>,
    count: u32,
) {
    let (mut orbit, at) = dequeue(waiting, count, &view);
    let running = run_batches::<T, LATER_BATCH>(&mut orbit, view.limit, round);
    enqueue_or_finish(orbit, at, running, view.limit, escapes, (queue, length));
}
