//! Two launches for a batch of pixels: one finds the notable rays and queues them, the other traces their children.
//!
//! The children of one ray fan out, and soon meet different things. But the *same* child of neighbouring pixels
//! takes almost the same path. So a warp takes the notable rays of an 8×4 tile, one a lane, and steps through their
//! children together: its lanes visit the same nodes, take the same branches, and each sums its own colours.
//!
//! ```text
//! queue:  | tile | tile | tile | →      ← | rays of tiles that are only partly notable |
//! ```
//!
//! Whole tiles fill the queue from the front, where each stays in one warp. The rest are packed from the back. The
//! order varies from run to run, but no ray's sum depends on it, so the picture does not.

use gpu_std::warp::{self, WARP_SIZE};
use gpu_std::{Quad, Slice, SliceMut, Xy, kernel, shared_array, thread};

use super::records::{Trusted, quad};
use super::{CHILDREN, FAN_SIDE, Frame, Notable, World};
use crate::math::Vec3;

/// The pixels of a warp.
pub const TILE: Xy = Xy::new(8, 4);
/// Threads in a block of either kernel. The warps of a block share out the children of 32 rays, which keeps the last
/// blocks of a launch short.
pub const THREADS: u32 = 128;
/// Blocks on a multiprocessor. More hide the wait for nodes better, but leave too few registers.
pub const BLOCKS: u32 = 5;
const WARPS: u32 = THREADS / WARP_SIZE;

/// The counter of rays at the front of the queue.
const WHOLE: usize = 0;
/// The counter of rays at its back.
const LOOSE: usize = 1;
/// The counter of notable rays with no scatter, which need no queue.
const MIRRORS: usize = 2;
/// Counters that a batch needs, zeroed. Their sum is its notable rays.
pub const COUNTERS: usize = 3;

/// Pixel number `place` of the batch that starts at `first_tile`.
#[inline(always)]
fn pixel(frame: &Frame, first_tile: u32, place: u32) -> Xy {
    let (tile, lane, across) = (first_tile + place / WARP_SIZE, place % WARP_SIZE, frame.size.x.div_ceil(TILE.x));
    Xy::new(tile % across * TILE.x + lane % TILE.x, tile / across * TILE.y + lane / TILE.x)
}

/// Adds each pixel's first hit to the image, and queues the reflections that scatter. One warp a tile.
///
/// # Safety
/// `frame.layout` must describe `scene`, every link in that must lead to a record in it, and no tree may be deeper
/// than [`MAX_DEPTH`](super::bvh::MAX_DEPTH).
#[kernel(max_threads = THREADS, min_blocks = BLOCKS)]
pub unsafe fn raytrace_tuned_first(
    scene: Slice<Quad<f32>>,
    frame: Frame,
    tiles: [u32; 2],
    image: SliceMut<Vec3>,
    queue: SliceMut<Notable>,
    counters: SliceMut<u32>,
) {
    // SAFETY: the caller's promise.
    let world = World::new(unsafe { Trusted::new(scene) }, frame);
    let ([first_tile, tile_count], place) = (tiles, thread::index_1d() as u32);
    let pixel = pixel(&frame, first_tile, place);

    let (mut notable, mut is_mirror, mut scatters) = (bytemuck::Zeroable::zeroed(), false, false);
    if place / WARP_SIZE < tile_count && pixel.x < frame.size.x && pixel.y < frame.size.y {
        let (mut color, reflection) = world.first_hit(pixel);
        if let Some(reflection) = reflection {
            (notable, is_mirror, scatters) = (reflection, reflection.scatter == 0.0, reflection.scatter != 0.0);
            if is_mirror {
                color = world.follow(reflection.mirror_ray()).mul_add(reflection.weight, color);
            }
        }
        image.store(frame.index(pixel), image.load(frame.index(pixel)) + color);
    }

    // One lane takes places in the queue for the whole warp.
    let (lane, queued, mirrors) = (warp::lane_id(), warp::ballot(scatters), warp::ballot(is_mirror));
    let whole = queued == u32::MAX;
    let mut start = 0;
    if lane == 0 && queued != 0 {
        start = counters.atomic_add(if whole { WHOLE } else { LOOSE }, queued.count_ones());
    }
    if lane == 0 && mirrors != 0 {
        counters.atomic_add(MIRRORS, mirrors.count_ones());
    }
    let slot = (warp::shuffle_idx(start, 0) + (queued & ((1 << lane) - 1)).count_ones()) as usize;
    if scatters {
        queue.store(if whole { slot } else { queue.len() - 1 - slot }, Notable { tag: place, ..notable });
    }
}

/// Traces the children of the queued rays, and adds their means to the image. One block for 32 rays.
///
/// The host does not know how many there are, so it launches a block for each tile and the spare ones end at once.
///
/// # Safety
/// As for [`raytrace_tuned_first`].
#[kernel(max_threads = THREADS, min_blocks = BLOCKS)]
pub unsafe fn raytrace_tuned_children(
    scene: Slice<Quad<f32>>,
    frame: Frame,
    first_tile: u32,
    image: SliceMut<Vec3>,
    queue: Slice<Notable>,
    counters: Slice<u32>,
) {
    // SAFETY: the caller's promise.
    let world = World::new(unsafe { Trusted::new(scene) }, frame);
    let (lane, warp) = (thread::thread_idx_x() % WARP_SIZE, thread::thread_idx_x() / WARP_SIZE);

    // The loose rays have less in common and take longer, so they go first.
    let (whole, loose, first) = (counters.load(WHOLE), counters.load(LOOSE), thread::block_idx_x() * WARP_SIZE);
    let loose_end = loose.next_multiple_of(WARP_SIZE);
    if first >= loose_end + whole {
        return;
    }
    // A lane past the last loose ray repeats that one, and its sum is dropped.
    let is_spare = (loose..loose_end).contains(&(first + lane));
    let slot = match first < loose_end {
        true => queue.len() - 1 - (first + lane).min(loose - 1) as usize,
        false => (first + lane - loose_end) as usize,
    };
    let notable = queue.load(slot);

    let (fan, mut sum, mut count) = (notable.fan(), Vec3::ZERO, 0.0);
    let mut child = warp;
    while child < CHILDREN {
        if let Some(ray) = fan.child(child % FAN_SIDE, child / FAN_SIDE) {
            (sum, count) = (world.add_followed(sum, ray), count + 1.0);
        }
        // A lane that ran on to its next child would no longer share the others' path.
        warp::sync_warp();
        child += WARPS;
    }

    let sums = shared_array![Quad<f32>; THREADS as usize];
    sums.store(thread::thread_idx_x() as usize, quad(sum, count));
    // The first warp reads what the others have written.
    thread::sync_threads();
    if warp == 0 && !is_spare {
        for other in 1..WARPS {
            let Quad([x, y, z, children]) = sums.load((other * WARP_SIZE + lane) as usize);
            (sum, count) = (sum + Vec3::new(x, y, z), count + children);
        }
        let notable = queue.load(slot);
        let index = frame.index(pixel(&frame, first_tile, notable.tag));
        image.store(index, image.load(index) + notable.share(sum, count));
    }
}
