//! The product `AᵀB` by cache blocking: packed panels of both matrices feed a microkernel whose sums stay in registers.
//!
//! A BLAS would be quicker, but would add in an order of its own, and so not give the kernel's bits.

use std::ops::Range;

use super::Matrix;
use crate::Real;
use crate::engine::simd;

/// The columns and rows of the result that a thread takes at a time.
const TILE: [usize; 2] = [256, 192];
/// The rows of A and B in a panel.
const DEPTH: usize = 128;
/// The microkernel's rows. With two AVX registers for each, its sums take twelve of the sixteen.
const ROWS: usize = 6;

pub fn multiply<T: Real, U: Real>(a: &Matrix<T>, b: &Matrix<T>, to: &mut Matrix<U>, add: bool) {
    simd::for_each_tile(&mut to.cells, to.width, TILE, |[left, top], rows| {
        let ranges = [top..top + rows.len(), left..left + rows[0].len()];
        let store = |y: usize, x: usize, sums: &[T]| {
            let cells = rows.get_mut(y).into_iter().flat_map(|row| &mut row[x..]);
            for (cell, &sum) in cells.zip(sums) {
                *cell = if add { *cell } else { U::ZERO } + U::from_f64(sum.into());
            }
        };
        simd::dispatch(
            #[inline(always)]
            || if size_of::<T>() == 4 { tile::<T, 16>(a, b, ranges, store) } else { tile::<T, 8>(a, b, ranges, store) },
        )
    });
}

/// Sums the products of some columns of `a` with some of `b`, and gives `store` each run with its row and column.
#[inline(always)]
fn tile<T: Real, const COLUMNS: usize>(
    a: &Matrix<T>,
    b: &Matrix<T>,
    [of_a, of_b]: [Range<usize>; 2],
    mut store: impl FnMut(usize, usize, &[T]),
) {
    let (down, across) = (of_a.len().div_ceil(ROWS), of_b.len().div_ceil(COLUMNS));
    let mut sums = vec![[[T::ZERO; COLUMNS]; ROWS]; down * across];
    let mut panels_a = vec![[T::ZERO; ROWS]; down * DEPTH];
    let mut panels_b = vec![[T::ZERO; COLUMNS]; across * DEPTH];
    for first in (0..a.height()).step_by(DEPTH) {
        let depth = DEPTH.min(a.height() - first);
        pack(a, first..first + depth, &of_a, &mut panels_a);
        pack(b, first..first + depth, &of_b, &mut panels_b);
        for (panel_b, sums) in panels_b.chunks(DEPTH).zip(sums.chunks_mut(down)) {
            for (panel_a, sums) in panels_a.chunks(DEPTH).zip(sums) {
                let mut held = *sums;
                for (from_a, from_b) in panel_a[..depth].iter().zip(panel_b) {
                    for i in 0..ROWS {
                        for j in 0..COLUMNS {
                            held[i][j] = from_a[i].fma(from_b[j], held[i][j]);
                        }
                    }
                    simd::keep_loop_as_written();
                }
                *sums = held;
            }
        }
    }
    for (index, sums) in sums.iter().enumerate() {
        for (row, run) in sums.iter().enumerate() {
            store(index % down * ROWS + row, index / down * COLUMNS, run);
        }
    }
}

/// Copies part of `matrix` into panels of `N` columns and [`DEPTH`] rows.
#[inline(always)]
fn pack<T: Real, const N: usize>(matrix: &Matrix<T>, rows: Range<usize>, columns: &Range<usize>, to: &mut [[T; N]]) {
    for (row, y) in rows.enumerate() {
        let (runs, rest) = matrix.cells[y * matrix.width..][columns.clone()].as_chunks::<N>();
        for (panel, run) in runs.iter().enumerate() {
            to[panel * DEPTH + row] = *run;
        }
        if !rest.is_empty() {
            to[runs.len() * DEPTH + row][..rest.len()].copy_from_slice(rest);
        }
    }
}
