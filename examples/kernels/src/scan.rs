//! Prefix sums in one launch, by decoupled look-back (Merrill and Garland, 2016).
//!
//! A block publishes the sum of its tile at once. Then it adds up those of the tiles before it, going back until it
//! finds one that has published its whole prefix, and publishes its own.

use gpu_std::prelude::*;

/// Threads in a block.
pub const THREADS: usize = 512;
/// Adjacent quads that a thread takes.
const QUADS: usize = 4;
/// Quads that a block takes.
pub const TILE: usize = QUADS * THREADS;

/// The states of a tile, which also say which of its two sums is there.
const NOTHING: u32 = 0;
const OWN_SUM: u32 = 1;
const PREFIX: u32 = 2;

/// Replaces each number by the sum of all up to it. `tickets[0]` and each block's element of `states` start as 0, and
/// `sums` has two elements for each block.
#[kernel(max_threads = THREADS as u32)]
pub fn scan(values: SliceMut<Quad<u32>>, tickets: SliceMut<u32>, states: SliceMut<u32>, sums: SliceMut<u32>) {
    let (rank, lane) = (thread::thread_idx_x() as usize, warp::lane_id() as usize);
    let (ticket, of_warps, of_tiles) = (shared_array![u32; 1], shared_array![u32; THREADS / 32], shared_array![u32; 1]);
    // Blocks start in any order. Taking tiles by ticket, one waits only for blocks that have started.
    if rank == 0 {
        ticket.store(0, tickets.atomic_add(0, 1));
    }
    thread::sync_threads();
    let tile = ticket.load(0) as usize;

    let (first, mut quads, mut own) = (tile * TILE + rank * QUADS, [[0; 4]; QUADS], 0);
    for i in 0..QUADS {
        quads[i] = values.load_or(first + i, Quad([0; 4])).0;
    }
    for i in 0..4 * QUADS {
        own += quads[i / 4][i % 4];
        quads[i / 4][i % 4] = own;
    }
    let mut in_warp = own;
    for delta in [1, 2, 4, 8, 16] {
        let below = warp::shuffle_up(in_warp, delta);
        in_warp += if lane >= delta as usize { below } else { 0 };
    }
    if lane == 31 {
        of_warps.store(rank / 32, in_warp);
    }
    thread::sync_threads();
    let warp_sum = of_warps.load_or(lane, 0);
    if rank < 32 {
        let before = look_back(tile, warp::reduce_sum(warp_sum), states, sums);
        if lane == 0 {
            of_tiles.store(0, before);
        }
    }
    thread::sync_threads();
    let before = of_tiles.load(0) + warp::reduce_sum(if lane < rank / 32 { warp_sum } else { 0 }) + in_warp - own;
    for i in 0..QUADS {
        if first + i < values.len() {
            let [a, b, c, d] = quads[i];
            values.store(first + i, Quad([before + a, before + b, before + c, before + d]));
        }
    }
}

/// The sum of the tiles before `tile`, whose own is `sum`. One warp looks at 32 of them at a time.
#[inline(always)]
fn look_back(tile: usize, sum: u32, states: SliceMut<u32>, sums: SliceMut<u32>) -> u32 {
    let lane = warp::lane_id();
    let publish = |state: u32, value: u32| {
        if lane == 0 {
            sums.store(2 * tile + state as usize - 1, value);
            // Whoever sees the state must see the sum too.
            thread::fence();
            states.atomic_store(tile, state);
        }
    };
    publish(OWN_SUM, sum);
    let (mut earlier, mut before, mut prefixes) = (tile.wrapping_sub(1 + lane as usize), 0, 0);
    while prefixes == 0 {
        let mut state = if earlier < tile { NOTHING } else { PREFIX };
        while state == NOTHING {
            state = states.atomic_load(earlier);
        }
        // The sum is read only after its state.
        thread::fence();
        prefixes = warp::ballot(state == PREFIX);
        let is_needed = earlier < tile && lane <= prefixes.trailing_zeros();
        before += warp::reduce_sum(if is_needed { sums.load(2 * earlier + state as usize - 1) } else { 0 });
        earlier = earlier.wrapping_sub(32);
    }
    publish(PREFIX, before + sum);
    before
}
