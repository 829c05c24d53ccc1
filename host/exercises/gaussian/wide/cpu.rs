//! The wide blur on the CPU. As in the kernels, each filter runs down the columns and stores its result transposed. A
//! SIMD lane takes the place of a thread.

use std::array::from_fn;

use gpu_kernels::gaussian::wide::mirror_twice;
use rayon::prelude::*;

use super::{Filters, Part};
use crate::engine::memory;
use crate::engine::samples::Sample;
use crate::engine::simd::{self, LANES};
use crate::{Progress, Raster, Result};

/// The smallest σ at which this is quicker than adding every tap. Its two transpositions cost a CPU more than they do a GPU.
pub const WIDE_SIGMA: f64 = 72.0;
/// How many rows ahead a strip is prefetched.
const AHEAD: usize = 16;

pub fn blur<T: Sample>(
    input: &Raster<T>,
    white: f32,
    output: &mut [T],
    filters: &Filters,
    progress: Progress,
) -> Result<()> {
    let [width, height, channels] = input.shape();
    let mut transposed = memory::zeroed::<f32>(output.len(), &format!("blurring a {width}×{height} image"))?;
    pass(input.samples(), &mut transposed, [height, 1], &filters.down, white, progress)?;
    pass(&transposed, output, [width, channels], &filters.across, white, progress)
}

/// Filters lines of `len` samples, which lie `stride` rows apart, a strip of columns at a time.
fn pass<A: Sample, B: Sample>(
    from: &[A],
    to: &mut [B],
    [len, stride]: [usize; 2],
    parts: &[Part],
    white: f32,
    progress: Progress,
) -> Result<()> {
    let (width, height) = (from.len() / (len * stride), len * stride);
    let scratch = || [(); 2].map(|()| vec![[0.0; LANES]; len]);
    to.par_chunks_mut(LANES * height).enumerate().try_for_each_init(scratch, |[lines, sums], (strip, to)| {
        let columns = to.len() / height;
        let row = |y: usize| &from[y.min(height - 1) * width + strip * LANES..][..columns];
        for channel in 0..stride {
            for (pixel, lanes) in lines.iter_mut().enumerate() {
                simd::prefetch(row((pixel + AHEAD) * stride + channel));
                let samples = row(pixel * stride + channel);
                lanes.iter_mut().zip(samples).for_each(|(lane, sample)| *lane = sample.value(white));
            }
            filter(lines, parts, sums);
            // In short pieces, which stay in the L1 cache while each lane is picked out of them.
            for (piece, sums) in sums.chunks(64).enumerate() {
                for (lane, row) in to.chunks_mut(height).enumerate() {
                    let pixels = row[piece * 64 * stride..].chunks_exact_mut(stride);
                    pixels.zip(sums).for_each(|(pixel, sums)| pixel[channel] = B::nearest(sums[lane], white));
                }
            }
        }
        progress.add(to.len() as u64)
    })
}

fn filter(lines: &[[f32; LANES]], parts: &[Part], sums: &mut [[f32; LANES]]) {
    sums.fill([0.0; LANES]);
    for part in parts {
        simd::dispatch(
            #[inline(always)]
            || add(lines, part, sums),
        );
    }
}

#[inline(always)]
fn add(lines: &[[f32; LANES]], part @ Part { window, translations, .. }: &Part, sums: &mut [[f32; LANES]]) {
    let line = |start: i32| match lines.get(start as usize..).and_then(<[_]>::first_chunk) {
        Some(&chunk) => chunk,
        None => from_fn(|i| lines[mirror_twice(start + i as i32, lines.len() as u32) as usize]),
    };
    let mut moments = Vec::with_capacity(part.moment_runs() as usize);
    for index in 0..part.moment_runs() {
        moments.push(window.moments(index, line));
    }
    let [mut heads, mut tails] = [(); 2].map(|()| vec![[0.0; LANES]; window.run as usize]);
    for (index, sums) in (0..).zip(sums.chunks_mut(window.run as usize)) {
        window.head(index, line, |pixel, sums| heads[pixel as usize] = sums);
        let translation = |run| translations[run as usize];
        let middle = window.middle(index, window.whole(index, |run| moments[run as usize], translation), line);
        window.tail(index, middle, line, |pixel, sums| tails[pixel as usize] = sums);
        for ((sums, head), tail) in sums.iter_mut().zip(&heads).zip(&tails) {
            for lane in 0..LANES {
                sums[lane] += head[lane] + tail[lane];
            }
        }
    }
}
