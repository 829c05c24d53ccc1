//! Ray binning: the first kernel traces the primary rays, and sorts their reflections into two bins by coherence.
//!
//! Rays are *coherent* if they visit the same nodes, so that a warp of them does not diverge. A tile of pixels on a
//! flat surface reflects coherently. One on a curved surface does not, nor does one of which only a part scatters. The
//! two bins grow from the two ends of one queue:
//!
//! ```text
//! | coherent tile | coherent tile | →      ← | incoherent rays |
//! ```

use bytemuck::Zeroable;
use gpu_std::warp::{self, WARP_SIZE};
use gpu_std::{Quad, Slice, SliceMut, kernel, thread};

use super::{COHERENT, INCOHERENT, MAX_SPREAD, RESOLVED, THREADS, pixel};
use crate::math::Vec3;
use crate::raytrace::records::Trusted;
use crate::raytrace::{Frame, Notable, World};

/// Adds each pixel's first hit to the image, and queues the reflections that scatter. One warp a tile.
///
/// # Safety
/// `frame.layout` must describe `scene`, every link in that must lead to a record in it, and no tree may be deeper
/// than [`MAX_DEPTH`](crate::raytrace::bvh::MAX_DEPTH).
#[kernel(max_threads = THREADS)]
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

    let is_inside = place / WARP_SIZE < tile_count && pixel.x < frame.size.x && pixel.y < frame.size.y;
    let (mut color, reflection) = if is_inside { world.first_hit(pixel) } else { (Vec3::ZERO, None) };
    let notable = reflection.unwrap_or(Notable::zeroed());
    let resolved = match reflection {
        None => Some(Vec3::ZERO),
        Some(mirror) if mirror.scatter == 0.0 => Some(world.follow(mirror.mirror_ray()) * mirror.weight),
        Some(glossy) => world.background_only(&glossy),
    };

    // Each lane compares its mirror direction with that of the opposite pixel of the tile. A coherent tile queues its
    // resolved rays too, so that it fills a warp of the second kernel.
    let Notable { mirror: Vec3 { x, y, z }, scatter, .. } = notable;
    let opposite = |part: f32| warp::shuffle_xor(part, WARP_SIZE - 1);
    let apart = notable.mirror - Vec3::new(opposite(x), opposite(y), opposite(z));
    let is_coherent =
        warp::all(apart.dot(apart) < MAX_SPREAD * MAX_SPREAD * scatter * scatter) & warp::any(resolved.is_none());
    let is_queued = is_coherent | resolved.is_none();
    if let Some(reflected) = resolved.filter(|_| !is_queued) {
        color += reflected;
    }
    if is_inside {
        image.store(frame.index(pixel), image.load(frame.index(pixel)) + color);
    }

    let unqueued = warp::ballot(reflection.is_some() & !is_queued);
    if warp::lane_id() == 0 && unqueued != 0 {
        counters.atomic_add(RESOLVED, unqueued.count_ones());
    }
    if let Some(slot) = warp::append(counters, if is_coherent { COHERENT } else { INCOHERENT }, is_queued) {
        queue.store(if is_coherent { slot } else { queue.len() - 1 - slot }, Notable { tag: place, ..notable });
    }
}
