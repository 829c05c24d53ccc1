//! Memory-level parallelism: a thread issues a batch of vector loads before it waits for the first.

use gpu_std::{Grid, Quad, Shared, Xy, thread};

use crate::gaussian::mirror;

/// Quads in a batch: all of a thread's share of the tile, unless the radius is large.
const BATCH: usize = 5;

/// Fills `tile` from quad `start` on of the mirrored `row`, which is a grid of one row.
#[inline(always)]
pub fn fill(tile: Shared<Quad<f32>>, row: Grid<f32>, row_quads: Grid<Quad<f32>>, start: i32, channels: u32) {
    let (me, threads, quads) = (thread::thread_idx_x(), thread::block_dim_x(), tile.len() as u32);
    let in_row = |quad: u32| quad.wrapping_add_signed(start);

    let mut first = me;
    while first < quads {
        let mut batch = [Quad([0.0; 4]); BATCH];
        for i in 0..BATCH {
            let quad = first + i as u32 * threads;
            // A predicated load: past the tile's end it asks for row 1, which the grid lacks, and so loads nothing.
            batch[i] = row_quads.load_or(Xy::new(in_row(quad), u32::from(quad >= quads)), batch[i]);
        }
        for i in 0..BATCH {
            let quad = (first + i as u32 * threads) as usize;
            if quad < tile.len() {
                tile.store(quad, batch[i]);
            }
        }
        first += BATCH as u32 * threads;
    }

    // The boundary case: at the ends of the row, each thread mirrors those of its quads that are not wholly inside.
    let whole = row.width() / 4;
    if start >= 0 && in_row(quads) <= whole {
        return;
    }
    let (mut quad, width) = (me as usize, row.width() / channels);
    while quad < tile.len() {
        if in_row(quad as u32) >= whole {
            let mut mirrored = [0.0; 4];
            for sample in 0..4 {
                mirrored[sample] = mirrored_sample(row, 4 * (start + quad as i32) + sample as i32, width, channels);
            }
            tile.store(quad, Quad(mirrored));
        }
        quad += threads as usize;
    }
}

/// Sample `x` of a mirrored row of `width` pixels.
#[inline(always)]
fn mirrored_sample(row: Grid<f32>, x: i32, width: u32, channels: u32) -> f32 {
    // Division rounds towards 0, and this must round down.
    let pixel = if x < 0 { !((!x as u32 / channels) as i32) } else { (x as u32 / channels) as i32 };
    let channel = (x - pixel * channels as i32) as u32;
    row.load_or(Xy::new(mirror(pixel, width) * channels + channel, 0), 0.0)
}
