//! The Chebyshev series, a tile at a time: every term runs on one window, which stays in the cache.
//!
//! A term visits only the cells that heat has reached and that can still reach the tile. So a few spots on a large
//! grid cost little.

use std::mem::swap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::{Cpu, Matrix};
use crate::engine::simd;
use crate::heat::spectral::Jump;
use crate::heat::spectral::modes::Algebra;
use crate::heat::spectral::series::{Series, widen};
use crate::{Error, Progress, Real, Result};

const TILE_SIDE: usize = 192;

/// Some columns and some rows.
type Area = [Range<usize>; 2];

pub fn sum<T: Real>(series: &Series, grid: &mut Matrix<T>, jump: Jump, progress: Progress) -> Result<()> {
    let mut result = Cpu.zeros::<T>(jump.size.0, jump.size.1)?;
    let tile @ [columns, rows] = series.tile([grid.width, grid.height()], TILE_SIDE);
    let tiles = grid.width.div_ceil(columns) * grid.height().div_ceil(rows);
    let (done, is_cancelled) = (AtomicUsize::new(0), AtomicBool::new(false));
    simd::for_each_tile(&mut result.cells, grid.width, tile, |[left, top], to| {
        if !is_cancelled.load(Relaxed) {
            simd::dispatch(
                #[inline(always)]
                || sum_tile(series, grid, [left..left + to[0].len(), top..top + to.len()], to),
            );
            is_cancelled.fetch_or(progress.add(jump.share(done.fetch_add(1, Relaxed), tiles)).is_err(), Relaxed);
        }
    });
    if is_cancelled.into_inner() {
        return Err(Error::Cancelled);
    }
    *grid = result;
    Ok(())
}

/// Computes `tile`, whose rows are `to` and hold zeros.
#[inline(always)]
fn sum_tile<T: Real>(series: &Series, grid: &Matrix<T>, tile: Area, to: &mut [&mut [T]]) {
    let widen = |[xs, ys]: &Area, by| [widen(xs, by, grid.width), widen(ys, by, grid.height())];
    let reach = widen(&tile, series.halo());
    let Some(warm) = bounds_of_nonzero(grid, &reach) else { return };
    // The window has a border of zeros.
    let [xs, ys] = overlap(&reach, &widen(&warm, series.halo()));
    let stride = xs.len() + 2;
    let index = |x: usize, y: usize| (y - ys.start + 1) * stride + x - xs.start + 1;
    let (mut newer, mut older) = (vec![0.0; stride * (ys.len() + 2)], vec![0.0; stride * (ys.len() + 2)]);

    for (pass, term) in series.terms.iter().enumerate() {
        let [columns, rows] = overlap(&widen(&warm, pass), &widen(&tile, series.halo() - pass));
        for y in rows.filter(|_| !columns.is_empty()) {
            let (first, len) = (index(columns.start, y), columns.len());
            let (start, cells) = (&grid.cells[y * grid.width + columns.start..][..len], &mut older[first..][..len]);
            let (left, right) = (&newer[first - 1..][..len], &newer[first + 1..][..len]);
            let (up, down) = (&newer[first - stride..][..len], &newer[first + stride..][..len]);
            for x in 0..len {
                cells[x] = term.next(start[x].into(), cells[x], [left[x], right[x], up[x], down[x]]);
            }
        }
        swap(&mut newer, &mut older);
    }

    let [columns, rows] = overlap(&tile, &[xs.clone(), ys.clone()]);
    for y in rows {
        let cells = &mut to[y - tile[1].start][columns.start - tile[0].start..][..columns.len()];
        for (cell, sum) in cells.iter_mut().zip(&newer[index(columns.start, y)..]) {
            *cell = T::from_f64(sum * series.root * series.root);
        }
    }
}

fn overlap(a: &Area, b: &Area) -> Area {
    [0, 1].map(|axis| a[axis].start.max(b[axis].start)..a[axis].end.min(b[axis].end))
}

/// The bounding box of the cells of `area` that are not 0.
#[inline(always)]
fn bounds_of_nonzero<T: Real>(grid: &Matrix<T>, [xs, ys]: &Area) -> Option<Area> {
    let mut bounds: Option<Area> = None;
    for y in ys.clone() {
        let (row, is_warm) = (&grid.cells[y * grid.width..][xs.clone()], |&cell: &T| cell != T::ZERO);
        // Unlike a search, a count has no early exit, and so is vectorised.
        if row.iter().filter(|cell| is_warm(cell)).count() > 0 {
            let (left, right) =
                (xs.start + row.iter().position(is_warm)?, xs.start + row.iter().rposition(is_warm)? + 1);
            let [columns, rows] = bounds.unwrap_or([left..right, y..y]);
            bounds = Some([columns.start.min(left)..columns.end.max(right), rows.start..y + 1]);
        }
    }
    bounds
}
