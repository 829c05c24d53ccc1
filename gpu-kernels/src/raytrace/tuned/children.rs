//! Ray packets: the second kernel gives each warp the 32 child rays that are most alike.
//!
//! | Bin | A warp traces at once |
//! |---|---|
//! | coherent | the *same* child of each of a tile's 8×4 pixels |
//! | incoherent | an 8×4 patch of the children of *one* pixel |

use gpu_std::warp::{self, WARP_SIZE};
use gpu_std::{Quad, Slice, SliceMut, kernel, shared_array, thread};

use super::{COHERENT, INCOHERENT, THREADS, TILE, pixel};
use crate::math::Vec3;
use crate::raytrace::intrinsics::{do_not_unroll, opaque};
use crate::raytrace::records::{Layout, Trusted, quad};
use crate::raytrace::{CHILDREN, FAN_SIDE, Frame, Notable, World};

const WARPS: u32 = THREADS / WARP_SIZE;

/// Traces the children of the queued rays, and adds their means to the image. One block for 32 rays.
///
/// The host does not know how many there are, so it launches a block for each tile and the spare ones end at once.
/// `SHAPES` has the scene's [kinds of shape](Layout::SPHERES), and the code for the others is
/// left out.
///
/// # Safety
/// As for [`raytrace_tuned_first`](super::raytrace_tuned_first), which must have left `queue` and `counters` as they
/// are.
#[kernel(instances(<1>, <2>, <3>), max_threads = THREADS, min_blocks = super::BLOCKS)]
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

    // The incoherent rays take longer, so the first blocks have them.
    let (coherent, incoherent, first) =
        (counters.load(COHERENT), counters.load(INCOHERENT), thread::block_idx_x() * WARP_SIZE);
    let incoherent_end = incoherent.next_multiple_of(WARP_SIZE);
    if first >= incoherent_end + coherent {
        return;
    }
    let is_incoherent = first < incoherent_end;
    let rays = if is_incoherent { WARP_SIZE.min(incoherent - first) } else { WARP_SIZE };
    let load = |ray: u32| {
        let slot = if is_incoherent {
            queue.len() - 1 - (first + ray) as usize
        } else {
            (first + ray - incoherent_end) as usize
        };
        // SAFETY: the first kernel stored that many rays at that end of the queue.
        unsafe { queue.load_unchecked(slot) }
    };

    // Each warp keeps a partial sum for each of the block's rays.
    let sums = shared_array![Quad<f32>; THREADS as usize];
    sums.store(me, Quad([0.0; 4]));
    let mut task = warp;
    while task < rays {
        // A task is all the children of one incoherent ray, or for each ray of a coherent tile, one child in each
        // patch.
        let (ray, place) = if is_incoherent { (task, lane) } else { (lane, task) };
        let mut sum = trace_patches::<SHAPES>(&world, || load(ray), place);
        if is_incoherent {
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
fn trace_patches<const SHAPES: u32>(world: &World<Trusted>, load: impl Fn() -> Notable, place: u32) -> Quad<f32> {
    const ACROSS: u32 = FAN_SIDE / TILE.x;
    let (kept, mut sum, mut count) = (load().fan(), Vec3::ZERO, 0u32);
    for patch in 0..opaque(CHILDREN / WARP_SIZE) {
        do_not_unroll();
        // Rematerialisation: a mesh's traversal needs the fan's registers, and making it anew is cheaper than a spill.
        let (fan, place) = if SHAPES & Layout::TRIANGLES == 0 { (kept, place) } else { (load().fan(), opaque(place)) };
        let (i, j) = (patch % ACROSS * TILE.x + place % TILE.x, patch / ACROSS * TILE.y + place / TILE.x);
        if let Some(ray) = fan.child(i, j) {
            count += 1;
            sum = world.add_followed(sum, ray);
        }
        // Reconverge: a lane that ran ahead to its next child would leave the packet.
        warp::sync_warp();
    }
    quad(sum, count as f32)
}

#[inline(always)]
fn add(Quad(a): Quad<f32>, Quad(b): Quad<f32>) -> Quad<f32> {
    Quad([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]])
}
