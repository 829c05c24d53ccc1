//! # Scan

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn scan(values: Slice<u32>, sums: SliceMut<u32>) {
    let (tile, t, i) = (shared_array![u32; BLOCK], thread::thread_idx_x() as usize, thread::index_1d());
    let mut sum = values.load_or(i, 0);
    let mut reach = 1;
    while reach < BLOCK {
        tile.store(t, sum);
        // Every sum must be written before it is read.
        thread::sync_threads();
        if t >= reach {
            sum += tile.load(t - reach);
        }
        // Every sum must be read before the next round replaces it.
        thread::sync_threads();
        reach *= 2;
    }
    if i < sums.len() {
        sums.store(i, sum);
    }
}
