//! A transpose through shared memory: a thread stores other threads' sums, so that a warp's stores are coalesced.

use gpu_std::{GridMut, SharedGrid, Xy, thread};

/// Sums that a thread moves together.
const BATCH: usize = 16;

/// Where a block's sums go: to every `stride`th cell of the rows of `to` from `corner` on.
pub struct Transposer {
    pub to: GridMut<f32>,
    pub corner: Xy,
    pub stride: u32,
    /// Whether they are added to what is there.
    pub add: bool,
}

impl Transposer {
    /// Each of the block's `threads` must call it. A row of `tile` is a column's sums and then one cell of padding, which
    /// spreads the rows over the banks.
    #[inline(always)]
    pub fn store(self, tile: SharedGrid<f32>, threads: u32) {
        // No thread may read the tile before it is full.
        thread::sync_threads();
        let (Self { to, corner, stride, add }, me, pixels) = (self, thread::thread_idx_x() % threads, tile.width() - 1);
        let (pixel, rows) = (me % pixels, threads / pixels);
        assert!(threads.is_multiple_of(pixels), "the threads cover whole rows of the tile");
        for batch in 0..tile.height() / rows / BATCH as u32 {
            let row = |i: usize| me / pixels + (batch * BATCH as u32 + i as u32) * rows;
            let at = |i: usize| Xy::new(corner.x + pixel * stride, corner.y + row(i));
            let mut sums = [0.0; BATCH];
            for i in 0..BATCH {
                // SAFETY: `pixel` is less than the tile's width, and the batches end within its height.
                sums[i] = unsafe { tile.load_unchecked(Xy::new(pixel, row(i))) };
            }
            if add {
                for i in 0..BATCH {
                    sums[i] += to.load_or(at(i), 0.0);
                }
            }
            // The second branch is the boundary variant.
            if to.contains(at(BATCH - 1)) && corner.y <= at(BATCH - 1).y {
                for i in 0..BATCH {
                    // SAFETY: the grid has the last of these places, and the others lie above it.
                    unsafe { to.store_unchecked(at(i), sums[i]) };
                }
            } else {
                for i in 0..BATCH {
                    to.store_if(true, at(i), sums[i]);
                }
            }
        }
    }
}
