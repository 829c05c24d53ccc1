//! The blur on the CPU: cache blocking, with threads and SIMD. Each tile does both filters, so the row filter's results
//! stay in the cache.

use std::ops::Range;
use std::sync::OnceLock;

use gpu_kernels::gaussian::mirror;

use super::Weights;
use crate::engine::samples::{Sample, as_floats};
use crate::engine::simd::{self, Aligned, LANES};
use crate::{Progress, Raster, Result};

/// Samples that are summed at once: enough registers to hide the latency of a multiply-add.
const STRIP: usize = 4 * LANES;
/// With its rows, a tile about fills a core's L2 cache.
const TILE_COLUMNS: usize = 6 * STRIP;
const TILE_ROWS: usize = 256;
/// A tile is at least so many radii tall, so that few rows are blurred by two tiles.
const TILE_RADII: usize = 8;
/// Rows that the column filter finishes together. They lie far apart in memory, so more would thrash the cache.
const BAND: usize = 16;

/// Samples are converted as a tile reads and writes them, so the image is never held as `f32`.
pub fn blur<T: Sample>(
    input: &Raster<T>,
    white: f32,
    output: &mut [T],
    weights: &Weights,
    progress: Progress,
) -> Result<()> {
    let [width, height, channels] = input.shape();
    let image = Image { input: input.samples(), white, width, height, channels, weights };
    let tile = [TILE_COLUMNS, TILE_ROWS.max(TILE_RADII * (weights.down.len() / 2))];
    let failure = OnceLock::new();
    simd::for_each_tile(output, width * channels, tile, |corner, rows| {
        if failure.get().is_none() {
            let outcome = simd::dispatch(
                #[inline(always)]
                || image.blur_tile(corner, rows, progress),
            );
            if let Err(error) = outcome {
                failure.get_or_init(|| error);
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

struct Image<'a, T> {
    input: &'a [T],
    white: f32,
    width: usize,
    height: usize,
    channels: usize,
    weights: &'a Weights,
}

impl<T: Sample> Image<'_, T> {
    #[inline(always)]
    fn blur_tile(&self, [left, top]: [usize; 2], rows: &mut [&mut [T]], progress: Progress) -> Result<()> {
        let Weights { across, down } = self.weights;
        let (columns, radius) = (rows[0].len(), down.len() / 2);
        let (strips, tall) = (columns.div_ceil(STRIP), rows.len() + 2 * radius);
        // Each strip's rows lie together, so that those under the weights fit the L1 cache.
        let mut between = Aligned::<f32>::zeroed(strips * tall * STRIP);
        let place = |strip: usize, row: usize| (strip * tall + row) * STRIP;

        let reach = (across.len() / 2 * self.channels) as isize;
        let span = left as isize - reach..(left + strips * STRIP) as isize + reach;
        let inside = radius.saturating_sub(top)..tall.min(self.height + radius - top);
        let mut edge = Vec::new();
        for row in inside.clone() {
            let y = top + row - radius;
            simd::prefetch(self.part((y + 2).min(self.height - 1), span.clone()));
            let line = self.line(y, span.clone(), columns + 2 * reach as usize, &mut edge);
            for strip in 0..strips {
                let sums = weighted_sums(across, &line[strip * STRIP..], self.channels);
                between[place(strip, row)..][..STRIP].copy_from_slice(&sums);
            }
        }
        for row in (0..inside.start).chain(inside.end..tall) {
            let twin = mirror((top + row) as i32 - radius as i32, self.height as u32) as usize + radius - top;
            for strip in 0..strips {
                between.copy_within(place(strip, twin)..place(strip, twin + 1), place(strip, row));
            }
        }

        for (band, rows) in rows.chunks_mut(BAND).enumerate() {
            for strip in 0..strips {
                let len = STRIP.min(columns - strip * STRIP);
                for (row, samples) in rows.iter_mut().enumerate() {
                    let samples = &mut samples[strip * STRIP..][..len];
                    simd::prefetch(samples);
                    let sums = weighted_sums(down, &between[place(strip, band * BAND + row)..], STRIP);
                    samples.iter_mut().zip(&sums).for_each(|(sample, &sum)| *sample = T::nearest(sum, self.white));
                }
            }
            progress.add(2 * (columns * rows.len()) as u64)?;
        }
        Ok(())
    }

    /// What row `y` has of the samples in `span`.
    #[inline(always)]
    fn part(&self, y: usize, span: Range<isize>) -> &[T] {
        let len = self.width * self.channels;
        &self.input[y * len..][span.start.max(0) as usize..len.min(span.end as usize)]
    }

    /// The samples in `span` of the mirrored row `y`, of which only the first `needed` must be right. At an end of the
    /// row, or if they are not `f32`, they are put together in `edge`.
    #[inline(always)]
    fn line<'a>(&'a self, y: usize, span: Range<isize>, needed: usize, edge: &'a mut Vec<f32>) -> &'a [f32] {
        let part = self.part(y, span.clone());
        if let Some(part) = as_floats(part).filter(|part| part.len() == span.len()) {
            return part;
        }
        edge.resize(span.len(), 0.0);
        let before = (-span.start).max(0) as usize;
        edge[before..].iter_mut().zip(part).for_each(|(value, sample)| *value = sample.value(self.white));
        let (row, channels) = (&self.input[y * self.width * self.channels..], self.channels as i32);
        for at in (0..before).chain(before + part.len()..needed) {
            let x = span.start as i32 + at as i32;
            let pixel = mirror(x.div_euclid(channels), self.width as u32) as usize;
            edge[at] = row[pixel * self.channels + x.rem_euclid(channels) as usize].value(self.white);
        }
        edge
    }
}

/// `Σ weights[tap]·samples[tap·stride + i]` for each `i` of a strip.
#[inline(always)]
fn weighted_sums(weights: &[f32], samples: &[f32], stride: usize) -> [f32; STRIP] {
    let mut sums = [0.0; STRIP];
    for (tap, weight) in weights.iter().enumerate() {
        let samples = &samples[tap * stride..][..STRIP];
        for (sum, sample) in sums.iter_mut().zip(samples) {
            *sum = weight.mul_add(*sample, *sum);
        }
        simd::keep_loop_as_written();
    }
    sums
}
