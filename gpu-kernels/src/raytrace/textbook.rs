//! Dynamic parallelism: a block that finds reflections launches a grid to trace them.
//!
//! ```text
//! host ─→ parent, a thread a pixel ─┬→ child of block 0, a block a notable ray ─┬→ gather, a thread a notable ray
//!                                   ├→ child of block 1                        ─┤
//!                                   └→ …                                       ─┘
//! ```
//!
//! A block does not know beforehand how many of its rays are notable, so it counts them and allocates their list
//! itself. It cannot wait for its child, so one tail launch adds the results to the picture and frees all the lists.

use bytemuck::{Pod, Zeroable};
use gpu_std::heap::{self, Allocation};
use gpu_std::{Quad, Shape, Slice, SliceMut, Xy, block, kernel, nested, shared, shared_array, thread};

use super::{CHILDREN, FAN_SIDE, Frame, Notable, World};
use crate::math::Vec3;

/// A parent block has a square of pixels with this side.
pub const TILE: u32 = 16;
/// Its threads, and so the most rays in its list.
pub const PIXELS: usize = (TILE * TILE) as usize;
/// Its dynamic shared memory: two arrays for the scan, and the address of its list.
pub const SHARED_BYTES: usize = 2 * PIXELS * size_of::<u32>() + size_of::<Allocation<Job>>();

/// The slots of the tally, through which a launch reports to the host. They start at 0.
pub mod tally {
    /// Notable rays.
    pub const NOTABLE: usize = 0;
    /// Child grids launched.
    pub const GRIDS: usize = 1;
    /// Blocks that found the heap full.
    pub const HEAP_FULL: usize = 2;
    /// The code of a child's refusal.
    pub const CHILD_REFUSED: usize = 3;
    /// The code of the tail launch's refusal. The lists have then not been freed.
    pub const TAIL_REFUSED: usize = 4;
    /// The number of slots.
    pub const LEN: usize = 5;
}

/// A notable ray, and what its children saw.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    /// Its tag is the number of its pixel in the tile.
    ray: Notable,
    seen: Seen,
}

/// The summed colours of some children, and how many they are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Seen {
    color: Vec3,
    rays: f32,
}

/// Colours each pixel's first hit, and launches a child grid for each block's notable rays.
#[kernel(max_threads = PIXELS as u32, min_blocks = 4)]
pub fn raytrace_textbook_parent(
    scene: Slice<Quad<f32>>,
    frame: Frame,
    first_tile: u32,
    image: SliceMut<Vec3>,
    lists: SliceMut<Allocation<Job>>,
    tally: SliceMut<u32>,
) {
    // With more rows of blocks there would be several gathers, and each would free every list.
    assert!(thread::grid_dim_y() == 1 && thread::grid_dim_z() == 1, "the grid is one row of blocks");
    let (me, mut memory) = (block::rank(), shared::dynamic());
    let scan_arrays = [memory.take::<u32>(PIXELS), memory.take::<u32>(PIXELS)];
    let shared_list = memory.take::<Allocation<Job>>(1);

    // 1. Trace the ray from the camera.
    let (pixel, mut notable) = (pixel(&frame, first_tile, me as u32), None);
    if pixel.x < frame.size.x && pixel.y < frame.size.y {
        let color;
        (color, notable) = World::new(scene, frame).first_hit(pixel);
        image.store(frame.index(pixel), image.load(frame.index(pixel)) + color);
    }

    // 2. Count and number the block's notable rays with a scan (stream compaction), and allocate a list for them.
    let (slot, count) = block::exclusive_sum(u32::from(notable.is_some()), scan_arrays);
    if me == 0 {
        let list = heap::malloc(count as usize).unwrap_or_else(|| {
            tally.atomic_add(tally::HEAP_FULL, 1);
            Allocation::EMPTY
        });
        shared_list.store(0, list);
        lists.store(thread::block_idx_x() as usize, list);
        tally.atomic_add(tally::NOTABLE, count);
    }
    // The other threads must wait for the list's address.
    thread::sync_threads();

    // 3. Fill the list.
    // SAFETY: it is empty or fresh from `malloc`, and only the tail launch frees it.
    let jobs = unsafe { shared_list.load(0).view() };
    if let Some(ray) = notable
        && !jobs.is_empty()
    {
        jobs.store(slot as usize, Job { ray: Notable { tag: me as u32, ..ray }, seen: Seen::zeroed() });
    }
    // The child must see what every thread has written, not only the one that launches it.
    thread::sync_threads();

    // 4. Make one tail launch for the whole grid, which waits for all else, and launch a child for this block.
    if me == 0 && thread::block_idx_x() == 0 {
        // SAFETY: when it starts, every block has stored its list and every child has ended.
        let gather = unsafe { raytrace_textbook_gather(frame, first_tile, image, lists) };
        if let Err(refusal) = nested::tail_launch(Shape::new([thread::grid_dim_x()], [PIXELS as u32]), gather) {
            tally.store(tally::TAIL_REFUSED, refusal.code());
        }
    }
    if me == 0 && !jobs.is_empty() {
        match nested::launch(Shape::new([count], [FAN_SIDE, FAN_SIDE]), raytrace_textbook_child(scene, frame, jobs)) {
            Ok(()) => tally.atomic_add(tally::GRIDS, 1),
            Err(refusal) => tally.atomic_max(tally::CHILD_REFUSED, refusal.code()),
        };
    }
}

/// Traces the children of one notable ray in each block of 16×16 threads, and sums their colours.
#[kernel(max_threads = CHILDREN, min_blocks = 4)]
pub fn raytrace_textbook_child(scene: Slice<Quad<f32>>, frame: Frame, jobs: SliceMut<Job>) {
    let (me, sums) = (block::rank(), shared_array![Seen; CHILDREN as usize]);
    let job = jobs.load(thread::block_idx_x() as usize);
    let seen = match job.ray.fan().child(thread::thread_idx_x(), thread::thread_idx_y()) {
        Some(child) => Seen { color: World::new(scene, frame).follow(child), rays: 1.0 },
        None => Seen::zeroed(),
    };
    sums.store(me, seen);

    // A tree reduction: each round adds the upper half of the sums to the lower.
    let mut half = block::size() / 2;
    while half > 0 {
        // The upper half was written by other threads.
        thread::sync_threads();
        if me < half {
            let (mine, other) = (sums.load(me), sums.load(me + half));
            sums.store(me, Seen { color: mine.color + other.color, rays: mine.rays + other.rays });
        }
        half /= 2;
    }
    if me == 0 {
        jobs.store(thread::block_idx_x() as usize, Job { seen: sums.load(0), ..job });
    }
}

/// Adds each notable ray's weighted mean to its pixel, and frees the lists. One block for each of the parent's.
///
/// # Safety
/// Each block's list must be empty or live, and nothing else may use it, now or later.
#[kernel]
pub unsafe fn raytrace_textbook_gather(
    frame: Frame,
    first_tile: u32,
    image: SliceMut<Vec3>,
    lists: Slice<Allocation<Job>>,
) {
    let (me, list) = (block::rank(), lists.load(thread::block_idx_x() as usize));
    if me < list.len() {
        // SAFETY: the caller's promise.
        let Job { ray, seen } = unsafe { list.view() }.load(me);
        let index = frame.index(pixel(&frame, first_tile, ray.tag));
        image.store(index, image.load(index) + ray.share(seen.color, seen.rays));
    }
    // Every thread must have read its ray before the list goes.
    thread::sync_threads();
    if me == 0 {
        // SAFETY: the caller's promise, and no other thread frees this list.
        unsafe { list.free() };
    }
}

/// Pixel number `place` of this block's tile. Tiles are numbered row by row, and block 0 has `first_tile`.
#[inline(always)]
fn pixel(frame: &Frame, first_tile: u32, place: u32) -> Xy {
    let (tile, across) = (first_tile + thread::block_idx_x(), frame.size.x.div_ceil(TILE));
    Xy::new(tile % across * TILE + place % TILE, tile / across * TILE + place / TILE)
}
