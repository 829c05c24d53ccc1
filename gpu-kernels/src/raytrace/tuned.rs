//! Two launches for a batch of pixels: one finds the notable rays and queues them, the other traces their children.
//!
//! A warp is quick when its lanes visit the same nodes, so it should have the 32 rays that are most alike. On a flat
//! surface those are the *same* child of an 8×4 tile of pixels. On a curved one, or where only part of the tile
//! scatters, they are an 8×4 patch of one pixel's children. The first kernel sorts the rays into these two kinds:
//!
//! ```text
//! queue:  | whole tile | whole tile | →      ← | loose rays |
//! ```
//!
//! Their order varies from run to run, but no ray's sum depends on it, so the picture does not.

use bytemuck::Zeroable;
use gpu_std::warp::{self, WARP_SIZE};
use gpu_std::{Quad, Slice, SliceMut, Xy, kernel, shared_array, thread};

use super::instructions::{do_not_unroll, opaque};
use super::records::{Trusted, quad};
use super::{CHILDREN, FAN_SIDE, Frame, Notable, World};
use crate::math::Vec3;

/// The pixels of a warp.
pub const TILE: Xy = Xy::new(8, 4);
/// Threads in a block of either kernel. The warps of a block share out the children of 32 rays, which keeps the last
/// blocks of a launch short.
pub const THREADS: u32 = 128;
/// Blocks of the second kernel on a multiprocessor. So many spill a few registers, but hide the wait for nodes better.
pub const BLOCKS: u32 = 8;
/// A tile stays whole if its mirror directions differ by less than this times the scatter. A patch of children spans
/// about twice that, but they have their origin in common.
const SPREAD: f32 = 0.25;
const WARPS: u32 = THREADS / WARP_SIZE;

/// The counter of rays at the front of the queue.
const WHOLE: usize = 0;
/// The counter of rays at its back.
const LOOSE: usize = 1;
/// The counter of notable rays that need no queue: mirrors, and those that see only the background.
const KNOWN: usize = 2;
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
    let known = match reflection {
        None => Some(Vec3::ZERO),
        Some(mirror) if mirror.scatter == 0.0 => Some(world.follow(mirror.mirror_ray()) * mirror.weight),
        Some(glossy) => world.background_only(&glossy),
    };

    // Each lane compares itself with the one across the tile. A whole tile queues its known rays too, to fill its warp.
    let Notable { mirror: Vec3 { x, y, z }, scatter, .. } = notable;
    let opposite = |part: f32| warp::shuffle_xor(part, WARP_SIZE - 1);
    let apart = notable.mirror - Vec3::new(opposite(x), opposite(y), opposite(z));
    let is_whole = warp::all(apart.dot(apart) < SPREAD * SPREAD * scatter * scatter) & warp::any(known.is_none());
    let is_queued = is_whole | known.is_none();
    if let Some(reflected) = known.filter(|_| !is_queued) {
        color = color + reflected;
    }
    if is_inside {
        image.store(frame.index(pixel), image.load(frame.index(pixel)) + color);
    }

    let unqueued = warp::ballot(reflection.is_some() & !is_queued);
    if warp::lane_id() == 0 && unqueued != 0 {
        counters.atomic_add(KNOWN, unqueued.count_ones());
    }
    if let Some(slot) = warp::append(counters, if is_whole { WHOLE } else { LOOSE }, is_queued) {
        queue.store(if is_whole { slot } else { queue.len() - 1 - slot }, Notable { tag: place, ..notable });
    }
}

/// Traces the children of the queued rays, and adds their means to the image. One block for 32 rays.
///
/// The host does not know how many there are, so it launches a block for each tile and the spare ones end at once.
/// `SHAPES` has the scene's [kinds of shape](super::records::Layout::SPHERES); any other costs no instructions.
///
/// # Safety
/// As for [`raytrace_tuned_first`], which must have left `queue` and `counters` as they are.
#[kernel(instances(<1>, <2>, <3>), max_threads = THREADS, min_blocks = BLOCKS)]
pub unsafe fn raytrace_tuned_children<const SHAPES: u32>(
    scene: Slice<Quad<f32>>,
    frame: Frame,
    first_tile: u32,
    image: SliceMut<Vec3>,
    queue: Slice<Notable>,
    counters: Slice<u32>,
) {
    // SAFETY: the caller's promise.
    let world = World::new(unsafe { Trusted::new(scene) }, Frame { layout: frame.layout.only(SHAPES), ..frame });
    let (me, lane) = (thread::thread_idx_x() as usize, thread::thread_idx_x() % WARP_SIZE);
    let warp = thread::thread_idx_x() / WARP_SIZE;

    // The loose rays have less in common and take longer, so they go first.
    let (whole, loose, first) = (counters.load(WHOLE), counters.load(LOOSE), thread::block_idx_x() * WARP_SIZE);
    let loose_end = loose.next_multiple_of(WARP_SIZE);
    if first >= loose_end + whole {
        return;
    }
    let is_loose = first < loose_end;
    let rays = if is_loose { WARP_SIZE.min(loose - first) } else { WARP_SIZE };
    let load = |ray: u32| {
        let slot = if is_loose { queue.len() - 1 - (first + ray) as usize } else { (first + ray - loose_end) as usize };
        // SAFETY: the first kernel stored that many rays at that end of the queue.
        unsafe { queue.load_unchecked(slot) }
    };

    // Each warp has a sum for each ray.
    let sums = shared_array![Quad<f32>; THREADS as usize];
    sums.store(me, Quad([0.0; 4]));
    let mut task = warp;
    while task < rays {
        // A task is one loose ray, or one place in the patches of all the rays of a tile.
        let (ray, place) = if is_loose { (task, lane) } else { (lane, task) };
        let mut sum = trace_patches(&world, load(ray), place);
        if is_loose {
            sum = Quad(warp::reduce_each(sum.0, |a, b| a + b));
        }
        if lane == ray {
            sums.store(me, add(sums.load(me), sum));
        }
        task += WARPS;
    }

    // The first warp reads what the others have written.
    thread::sync_threads();
    if warp == 0 && lane < rays {
        let mut sum = sums.load(me);
        for other in 1..WARPS {
            sum = add(sum, sums.load(me + (other * WARP_SIZE) as usize));
        }
        let (Quad([x, y, z, count]), notable) = (sum, load(lane));
        let index = frame.index(pixel(&frame, first_tile, notable.tag));
        image.store(index, image.load(index) + notable.share(Vec3::new(x, y, z), count));
    }
}

/// A fan is eight patches of 8×4 children. This sums the colours of the child at `place` in each, and counts them.
#[inline(always)]
fn trace_patches(world: &World<Trusted>, notable: Notable, place: u32) -> Quad<f32> {
    const ACROSS: u32 = FAN_SIDE / TILE.x;
    let (fan, mut sum, mut count) = (notable.fan(), Vec3::ZERO, 0.0);
    for patch in 0..opaque(CHILDREN / WARP_SIZE) {
        do_not_unroll();
        let (i, j) = (patch % ACROSS * TILE.x + place % TILE.x, patch / ACROSS * TILE.y + place / TILE.x);
        if let Some(ray) = fan.child(i, j) {
            (sum, count) = (world.add_followed(sum, ray), count + 1.0);
        }
        // A lane that ran on to its next child would no longer share the others' path.
        warp::sync_warp();
    }
    quad(sum, count)
}

#[inline(always)]
fn add(Quad(a): Quad<f32>, Quad(b): Quad<f32>) -> Quad<f32> {
    Quad([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]])
}
