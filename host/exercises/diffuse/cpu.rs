//! Diffusion on the CPU: temporal blocking, with threads and SIMD.
//!
//! As in the tuned kernel, the image is cut into tiles with halos, and each row of a tile goes through a pipeline of
//! stages, one for each time step. A tile is diffused as if it were the whole image, which is wrong only in the halo.

use std::mem::swap;

use gpu_kernels::diffuse::holes::step_pixel;
use gpu_kernels::diffuse::{Diffusivity, add_squares, carry, exchange};
use rayon::prelude::*;

use super::{Layout, Steps};
use crate::engine::memory;
use crate::engine::progress::split;
use crate::engine::samples::Sample;
use crate::engine::simd::{self, Aligned, LANES};
use crate::{Progress, Result};

/// Steps in a pass.
const DEPTH: usize = 8;
/// The columns that a tile stores. With the halo they make whole vectors, and the stages stay in a core's cache.
const TILE_COLUMNS: usize = 256 - 2 * DEPTH;
/// The most rows in a tile. Fewer would waste more on the halo, and more would leave threads idle at the end.
const TILE_ROWS: usize = 256;

pub struct Grids {
    layout: Layout,
    pub current: Vec<f32>,
    next: Vec<f32>,
}

impl Grids {
    pub fn new<T: Sample>(layout: Layout, samples: &[T], white: f32) -> Result<Self> {
        let zeros = || memory::zeroed(layout.samples(), &layout.subject());
        let (mut current, next) = (zeros()?, zeros()?);
        layout.packing(white).unpack(samples, &mut current);
        Ok(Self { layout, current, next })
    }

    pub fn advance<G: Diffusivity>(&mut self, steps: &mut Steps, progress: Progress) -> Result<()> {
        let layout @ Layout { width, height, channels } = self.layout;
        let rows = height.div_ceil(height.div_ceil(TILE_ROWS));
        for count in split(steps.count, DEPTH as u64) {
            let rates = &steps.take::<DEPTH>(DEPTH)[..count as usize];
            let pass = Pass { from: &self.current, layout, constant: steps.constant, rates };
            simd::for_each_tile(&mut self.next, width, [TILE_COLUMNS, rows * channels], |[x, row], to| {
                simd::dispatch(
                    #[inline(always)]
                    || pass.tile::<G>(x, row / channels, to),
                )
            });
            swap(&mut self.current, &mut self.next);
            progress.add(count)?;
        }
        Ok(())
    }

    /// One step a pass, pixel by pixel, with the kernel's own function.
    pub fn advance_around_holes<G: Diffusivity>(&mut self, steps: &mut Steps, progress: Progress) -> Result<()> {
        let (Layout { width, height, channels }, constant) = (self.layout, steps.constant);
        for rate in &mut *steps.rates {
            let from = &self.current;
            let rows = self.next.par_chunks_mut(width * channels).enumerate();
            rows.with_min_len(1 + (1 << 14) / (width * channels)).for_each(|(y, to)| {
                simd::dispatch(
                    #[inline(always)]
                    || {
                        for x in 0..width {
                            let load = |dx: i32, dy: i32, channel: u32| {
                                let (x, y) = (x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize));
                                let is_inside = x < width && y < height;
                                if is_inside { from[(y * channels + channel as usize) * width + x] } else { f32::NAN }
                            };
                            let store = |channel: u32, next| to[channel as usize * width + x] = next;
                            step_pixel::<G>(load, channels as u32, constant, rate, store);
                        }
                    },
                )
            });
            swap(&mut self.current, &mut self.next);
            progress.add(1)?;
        }
        Ok(())
    }
}

struct Pass<'a> {
    from: &'a [f32],
    layout: Layout,
    constant: f32,
    rates: &'a [f32],
}

impl Pass<'_> {
    /// Computes the tile whose top left pixel is (`left`, `top`) and whose rows, channel by channel, are `to`.
    #[inline(always)]
    fn tile<G: Diffusivity>(&self, left: usize, top: usize, to: &mut [&mut [f32]]) {
        let (Layout { width, height, channels }, depth) = (self.layout, self.rates.len());
        let widen = |start: usize, len, limit: usize| start.saturating_sub(depth)..limit.min(start + len + depth);
        let (columns, rows) = (widen(left, to[0].len(), width), widen(top, to.len() / channels, height));
        let source = |y: usize, channel| &self.from[(y * channels + channel) * width..][columns.clone()];
        let new_row = || Row::new(columns.len(), channels);
        let mut stages: Vec<_> = self.rates.iter().map(|_| Stage { middle: new_row(), carry: new_row() }).collect();
        let (mut row, mut next, mut g) = (new_row(), new_row(), Row::new(columns.len(), 1));

        'rows: for newest in rows.start..rows.end + depth {
            for channel in (0..channels).filter(|_| newest < rows.end) {
                row.plane_mut(channel)[..columns.len()].copy_from_slice(source(newest, channel));
                simd::prefetch(source((newest + 2).min(height - 1), channel));
            }
            for (step, stage) in stages.iter_mut().enumerate().skip(newest.saturating_sub(rows.end)) {
                if newest - step == rows.end {
                    row.samples.copy_from_slice(&stage.middle.samples);
                }
                row.repeat_last_column();
                if newest - step == rows.start {
                    stage.carry.samples.copy_from_slice(&row.samples);
                    swap(&mut stage.middle, &mut row);
                    continue 'rows;
                }
                stage.conduct::<G>(&row, self.constant, self.rates[step], &mut g);
                stage.flow(&row, &g, &mut next);
                swap(&mut stage.middle, &mut row);
                swap(&mut row, &mut next);
            }
            let done = (newest - depth).checked_sub(top).and_then(|y| to.get_mut(y * channels..(y + 1) * channels));
            for (channel, to) in done.into_iter().flatten().enumerate() {
                to.copy_from_slice(&row.plane_mut(channel)[left - columns.start..][..to.len()]);
            }
        }
    }
}

type Vector = [f32; LANES];

/// A tile's row, channel by channel. Each channel is whole vectors, with a spare one before and after it.
struct Row {
    samples: Aligned<f32>,
    columns: usize,
    channels: usize,
    vectors: usize,
}

impl Row {
    fn new(columns: usize, channels: usize) -> Self {
        let vectors = columns.div_ceil(LANES);
        Self { samples: Aligned::zeroed(channels * (vectors + 2) * LANES), columns, channels, vectors }
    }

    #[inline(always)]
    fn start(&self, channel: usize) -> usize {
        (channel * (self.vectors + 2) + 1) * LANES
    }

    /// A channel's vectors, seen from `shift` columns to the right.
    #[inline(always)]
    fn shifted(&self, channel: usize, shift: isize) -> &[Vector] {
        &self.samples[self.start(channel).wrapping_add_signed(shift)..].as_chunks().0[..self.vectors]
    }

    #[inline(always)]
    fn vectors_mut(&mut self, channel: usize) -> &mut [Vector] {
        let (start, vectors) = (self.start(channel), self.vectors);
        &mut self.samples[start..].as_chunks_mut().0[..vectors]
    }

    #[inline(always)]
    fn plane_mut(&mut self, channel: usize) -> &mut [f32] {
        self.vectors_mut(channel).as_flattened_mut()
    }

    /// Makes the differences past the last column 0.
    #[inline(always)]
    fn repeat_last_column(&mut self) {
        for channel in 0..self.channels {
            let end = self.start(channel) + self.columns;
            let last = self.samples[end - 1];
            self.samples[end..end + LANES].fill(last);
        }
    }
}

/// One time step.
struct Stage {
    /// The row that is advanced next.
    middle: Row,
    /// That row, less what flows to the one above.
    carry: Row,
}

#[expect(clippy::needless_range_loop, reason = "one counter runs along several rows")]
impl Stage {
    /// Puts `τ·g` of the middle row in `g`. Left of the first column it stays 0, so nothing flows there.
    #[inline(always)]
    fn conduct<G: Diffusivity>(&self, below: &Row, constant: f32, rate: f32, g: &mut Row) {
        let g = g.vectors_mut(0);
        for channel in (0..below.channels).filter(|_| !G::UNIFORM) {
            let (centre, right) = (self.middle.shifted(channel, 0), self.middle.shifted(channel, 1));
            for ((squares, below), (centre, right)) in
                g.iter_mut().zip(below.shifted(channel, 0)).zip(centre.iter().zip(right))
            {
                let mut sum = if channel == 0 { [0.0; LANES] } else { *squares };
                for i in 0..LANES {
                    sum[i] = add_squares(sum[i], right[i] - centre[i], below[i] - centre[i]);
                }
                *squares = sum;
                simd::keep_loop_as_written();
            }
        }
        for g in g {
            for i in 0..LANES {
                g[i] = rate * G::shape(g[i], constant);
            }
            simd::keep_loop_as_written();
        }
    }

    /// Puts the middle row, a step later, in `next`, and makes the carry that of `below`.
    #[inline(always)]
    fn flow(&mut self, below: &Row, g: &Row, next: &mut Row) {
        let (g_left, g) = (g.shifted(0, -1), g.shifted(0, 0));
        for channel in 0..below.channels {
            let middle = |shift| self.middle.shifted(channel, shift);
            let (left, centre, right, below) = (middle(-1), middle(0), middle(1), below.shifted(channel, 0));
            let (carries, next) = (self.carry.vectors_mut(channel), next.vectors_mut(channel));
            for v in 0..g.len() {
                let (mut value, mut carried) = (carries[v], below[v]);
                for i in 0..LANES {
                    let (dx, dy) = (right[v][i] - centre[v][i], carried[i] - centre[v][i]);
                    value[i] = exchange(value[i], g[v][i], [dx, dy], g_left[v][i], centre[v][i] - left[v][i]);
                    carried[i] = carry(carried[i], g[v][i], dy);
                }
                (next[v], carries[v]) = (value, carried);
                simd::keep_loop_as_written();
            }
        }
    }
}
