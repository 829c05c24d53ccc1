//! # The ray tracer: counting notable rays

use gpu_std::prelude::*;

#[kernel]
pub fn count_notable(reflectivity: Grid<f32>, threshold: f32, slots: GridMut<u32>, counts: GridMut<u32>) {
    let (at, rank, size) = (thread::index_2d(), block::rank(), block::size());
    let mut memory = shared::dynamic();
    let (mut from, mut to) = (memory.take::<u32>(size), memory.take::<u32>(size));
    let own = u32::from(reflectivity.contains(at) && reflectivity.load(at) > threshold);
    from.store(rank, own);
    let mut reach = 1;
    while reach < size {
        // This round reads what the last one wrote, and overwrites what it read.
        thread::sync_threads();
        to.store(rank, from.load(rank) + if rank >= reach { from.load(rank - reach) } else { 0 });
        (from, to, reach) = (to, from, 2 * reach);
    }
    let inclusive = from.load(rank);
    if slots.contains(at) {
        slots.store(at, inclusive - own);
    }
    if rank == size - 1 {
        counts.store(Xy::new(thread::block_idx_x(), thread::block_idx_y()), inclusive);
    }
}
