//! The spectral method on the CPU. It does the kernels' operations in the kernels' order, and so gets their values.

mod product;
mod series;

use std::mem::take;

use gpu_kernels::heat::spectral::fold::Fold;
use gpu_kernels::heat::spectral::modes::{Basis, Decay};
use gpu_std::Xy;
use rayon::prelude::*;

use super::modes::Algebra;
use super::series::Series;
use super::{Jump, Way};
use crate::engine::{memory, simd};
use crate::{Progress, Real, Result};

pub fn advance<T: Real>(cells: &mut Vec<T>, jump: Jump, progress: Progress) -> Result<()> {
    let mut grid = Matrix { width: jump.size.0 as usize, cells: take(cells) };
    let outcome = match jump.way::<T>().0 {
        Way::Modes(survivors) => survivors.advance::<_, T>(&Cpu, &mut grid, progress),
        Way::Series { degree } => series::sum(&Series::new(jump, degree), &mut grid, jump, progress),
    };
    *cells = grid.cells;
    outcome
}

struct Matrix<T> {
    width: usize,
    cells: Vec<T>,
}

impl<T: Real> Matrix<T> {
    fn height(&self) -> usize {
        self.cells.len() / self.width
    }

    #[inline(always)]
    fn at(&self, Xy { x, y }: Xy) -> T {
        self.cells[y as usize * self.width + x as usize]
    }

    /// Replaces each element with what `new` makes of its place and its value.
    fn update(&mut self, new: impl Fn(Xy, T) -> T + Sync) {
        const CHUNK: usize = 4096;
        let width = self.width;
        self.cells.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, cells)| {
            let mut at = Xy::new((chunk * CHUNK % width) as u32, (chunk * CHUNK / width) as u32);
            simd::dispatch(
                #[inline(always)]
                || {
                    for cell in cells {
                        *cell = new(at, *cell);
                        at = if at.x as usize + 1 < width { at.offset(1, 0) } else { Xy::new(0, at.y + 1) };
                    }
                },
            )
        });
    }
}

struct Cpu;

impl Algebra for Cpu {
    type Matrix<T: Real> = Matrix<T>;
    type Table = Vec<f64>;

    fn zeros<T: Real>(&self, width: u32, height: u32) -> Result<Matrix<T>> {
        let cells = memory::zeroed(width as usize * height as usize, "the spectral kernel's working space")?;
        Ok(Matrix { width: width as usize, cells })
    }

    fn table(&self, sines: Vec<f64>) -> Result<Vec<f64>> {
        Ok(sines)
    }

    fn fold<T: Real>(&self, grid: &Matrix<T>, fold: Fold, parts: &mut [Matrix<T>; 4]) -> Result<()> {
        for (symmetry, part) in parts.iter_mut().enumerate() {
            part.update(|at, _| fold.parts(at, |place| grid.at(place))[symmetry]);
        }
        Ok(())
    }

    fn unfold<T: Real>(&self, [a, b, c, d]: &[Matrix<T>; 4], fold: Fold, grid: &mut Matrix<T>) -> Result<()> {
        grid.update(|at, _| fold.cell(at, |at| [a.at(at), b.at(at), c.at(at), d.at(at)]));
        Ok(())
    }

    fn basis<T: Real>(&self, basis: Basis, sines: &Vec<f64>, matrix: &mut Matrix<T>) -> Result<()> {
        matrix.update(|at, _| basis.element(at, |index| sines[index]));
        Ok(())
    }

    fn decay(&self, decay: Decay, [columns, rows]: [&Vec<f64>; 2], amplitudes: &mut Matrix<f64>) -> Result<()> {
        amplitudes.update(
            #[inline(always)]
            |at, amplitude| decay.apply(amplitude, at, |index| columns[index], |index| rows[index]),
        );
        Ok(())
    }

    fn product<T: Real, U: Real>(&self, [a, b]: [&Matrix<T>; 2], to: &mut Matrix<U>, add: bool) -> Result<()> {
        product::multiply(a, b, to, add);
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }
}
