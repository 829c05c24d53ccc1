//! Heat on the CPU: temporal blocking, with threads and SIMD.
//!
//! As in the tuned kernel, the grid is cut into tiles with halos, and each row of a tile goes through a pipeline of
//! time steps. Each step keeps its last three rows, and all of them together fit in a core's cache.

use std::mem::swap;
use std::ops::Range;

use gpu_kernels::heat::relax;
use gpu_kernels::heat::sums::{TILE_HEIGHT, TILE_WIDTH, Term};
use rayon::prelude::*;

use super::{Initial, Method};
use crate::engine::memory;
use crate::engine::progress::split;
use crate::engine::simd::{self, LANES};
use crate::{Progress, Real, Result};

/// The most rows in a tile. Fewer would waste more on the halo, and more would leave threads idle at the end.
const TILE_ROWS: usize = 512;
/// Steps in one pass, and bytes in a tile's row, halo included. Three rows of each step then fit a 48 KiB L1 cache.
const DEPTH: usize = 12;
const TILE_ROW_BYTES: usize = 1024;
/// The prefetch distance, in rows.
const PREFETCH_ROWS: usize = 4;

pub struct Grids<T> {
    width: usize,
    pub current: Vec<T>,
    /// Empty for the spectral method, which has working space of its own.
    next: Vec<T>,
}

impl<T: Real> Grids<T> {
    pub fn new(method: Method, initial: &Initial) -> Result<Self> {
        let zeros = || memory::zeroed(initial.cells() as usize, &initial.subject());
        let (mut current, mut next) = (zeros()?, if method == Method::Spectral { Vec::new() } else { zeros()? });
        simd::touch(&mut current);
        simd::touch(&mut next);
        initial.write_to(&mut current);
        Ok(Self { width: initial.size().0 as usize, current, next })
    }

    pub fn advance(&mut self, steps: u64, quarter_c: T, progress: Progress) -> Result<()> {
        let (width, height) = (self.width, self.current.len() / self.width);
        let columns = TILE_ROW_BYTES / size_of::<T>() - 2 * DEPTH;
        let rows = height.div_ceil(height.div_ceil(TILE_ROWS));
        for steps in split(steps, DEPTH as u64) {
            let pass = Pass { from: &self.current, width, height, steps: steps as usize, quarter_c };
            simd::for_each_tile(&mut self.next, width, [columns, rows], |[x, y], to| {
                simd::dispatch(
                    #[inline(always)]
                    || pass.tile(x, y, to),
                )
            });
            swap(&mut self.current, &mut self.next);
            progress.add(steps)?;
        }
        Ok(())
    }

    /// Adds in the same order as the kernel does.
    pub fn sum(&self, term: Term) -> f64 {
        let (mut sums, mut width) = tile_sums(&self.current, self.width, term);
        while sums.len() > 1 {
            (sums, width) = tile_sums(&sums, width, Term::scaled(1.0));
        }
        sums[0]
    }
}

struct Pass<'a, T> {
    from: &'a [T],
    width: usize,
    height: usize,
    steps: usize,
    quarter_c: T,
}

impl<T: Real> Pass<'_, T> {
    /// Computes the tile whose top left cell is (`left`, `top`) and whose rows are `to`.
    #[inline(always)]
    fn tile(&self, left: usize, top: usize, to: &mut [&mut [T]]) {
        let Self { width, height, steps, .. } = *self;
        let widen = |range: Range<usize>, by, limit: usize| range.start.saturating_sub(by)..limit.min(range.end + by);
        let columns = widen(left..left + to[0].len(), steps, width);
        let bottom = top + to.len();
        // A row has a vector of zeros before it and after it, which are its neighbours at the grid's edge.
        let stride = columns.len().next_multiple_of(LANES) + LANES;
        let mut memory = simd::Aligned::<T>::zeroed(3 * (steps + 1) * stride + LANES);
        let start_of = |step: usize, y: usize| (3 * step + y % 3) * stride + LANES;

        for newest in top.saturating_sub(steps)..bottom + steps {
            for step in 0..=steps.min(newest) {
                let y = newest - step;
                let (earlier, row) = memory.split_at_mut(start_of(step, y));
                let row = &mut row[..stride - LANES];
                if y + steps < top + step {
                    break;
                } else if y >= height {
                    row.fill(T::ZERO);
                } else if step == 0 {
                    row[..columns.len()].copy_from_slice(&self.from[y * width..][columns.clone()]);
                    if y + PREFETCH_ROWS < height {
                        simd::prefetch(&self.from[(y + PREFETCH_ROWS) * width..][columns.clone()]);
                    }
                    if let Some(target) = to.get((y + PREFETCH_ROWS).wrapping_sub(top + steps)) {
                        simd::prefetch(target);
                    }
                } else {
                    let [up, down] = [y + 2, y + 1].map(|y| &earlier[start_of(step - 1, y)..][..row.len()]);
                    let middle = &earlier[start_of(step - 1, y) - 1..][..row.len() + 2];
                    relax_row(row, up, middle, down, self.quarter_c);
                    if let Some(outside) = row.get_mut(columns.len()) {
                        *outside = T::ZERO;
                    }
                    if step == steps {
                        let to = &mut *to[y - top];
                        to.copy_from_slice(&row[left - columns.start..][..to.len()]);
                    }
                }
            }
        }
    }
}

/// `middle` has one more cell at each end than the others, whose length is a multiple of [`LANES`].
#[inline(always)]
fn relax_row<T: Real>(next: &mut [T], up: &[T], middle: &[T], down: &[T], quarter_c: T) {
    let vectors = |row| <[T]>::as_chunks::<LANES>(row).0.iter();
    let (left, centre, right) = (vectors(middle), vectors(&middle[1..]), vectors(&middle[2..]));
    let sides = left.zip(vectors(up)).zip(right.zip(vectors(down)));
    for ((next, centre), ((left, up), (right, down))) in
        next.as_chunks_mut::<LANES>().0.iter_mut().zip(centre).zip(sides)
    {
        let mut vector = *centre;
        for i in 0..LANES {
            vector[i] = relax(centre[i], left[i] + up[i], right[i] + down[i], quarter_c);
        }
        *next = vector;
        simd::keep_loop_as_written();
    }
}

/// The sum of each tile, and how many tiles make a row.
fn tile_sums<T: Real>(cells: &[T], width: usize, term: Term) -> (Vec<f64>, usize) {
    const COLUMNS: usize = TILE_WIDTH as usize;
    let (across, band) = (width.div_ceil(COLUMNS), width * TILE_HEIGHT as usize);
    let tile_sum = |tile: usize| {
        let (left, rows) = (tile % across * COLUMNS, cells[tile / across * band..].chunks(width));
        let mut columns = [0.0; COLUMNS];
        for row in rows.take(TILE_HEIGHT as usize) {
            columns.iter_mut().zip(&row[left..]).for_each(|(sum, &value)| *sum += term.of(value));
        }
        for half in (0..COLUMNS.ilog2()).rev().map(|level| 1 << level) {
            (0..half).for_each(|column| columns[column] += columns[column + half]);
        }
        columns[0]
    };
    ((0..across * cells.len().div_ceil(band)).into_par_iter().map(tile_sum).collect(), across)
}
