//! A grid's sine modes, and what steps do to them.
//!
//! On a side of n cells, mode k is `sin(θ·(x + 1))` with `θ = πk/(n + 1)`. A step multiplies the product of a mode across
//! and a mode down by the eigenvalue `1 − c + c·(cos θx + cos θy)/2`.
//!
//! Every sine comes from a table of a quarter wave, `sin(π·i/(2n + 2))` for i from 0 to n + 1. Angles are reduced in
//! whole numbers, so a high mode is as exact as a low one, and every device gets the same bits.

use bytemuck::{Pod, Zeroable};
use gpu_std::{GridMut, Real, Slice, Xy, kernel, thread};

use super::double_double::DoubleDouble;

/// A list of the modes of one symmetry on one side: some of the lowest, then some of the highest.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Modes {
    /// The side's cells.
    pub side: u32,
    /// How many of the lowest.
    pub low: u32,
    /// How many of the highest.
    pub high: u32,
    /// 0 for the symmetric modes, whose k is odd, and 1 for the antisymmetric ones.
    pub antisymmetric: u32,
    /// How many to skip at the start of the list.
    pub skip: u32,
}

impl Modes {
    /// The k at `index` of the list. Past its end that is 0, whose mode is 0 everywhere.
    #[inline(always)]
    fn number(self, index: u32) -> u32 {
        let index = index + self.skip;
        let highest = self.side - (self.side + 1 + self.antisymmetric) % 2;
        let k = match index.checked_sub(self.low) {
            None => 2 * index + 1 + self.antisymmetric,
            Some(from_top) if from_top < self.high => highest - 2 * from_top,
            Some(_) => 0,
        };
        if k <= self.side { k } else { 0 }
    }

    /// `cos θ` of a mode. Near ±1 its distance from there decides the decay, so that keeps all its digits.
    #[inline(always)]
    fn cosine(self, index: u32, sines: impl Fn(usize) -> f64) -> DoubleDouble {
        let (k, end) = (self.number(index) as usize, self.side as usize + 1);
        if 3 * k < end {
            DoubleDouble::sum(1.0, -2.0 * sines(k) * sines(k))
        } else if 3 * k > 2 * end {
            DoubleDouble::sum(-1.0, 2.0 * sines(end - k) * sines(end - k))
        } else {
            DoubleDouble(if 2 * k <= end { sines(end - 2 * k) } else { -sines(2 * k - end) }, 0.0)
        }
    }
}

/// A matrix of the values of some modes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Basis {
    /// Which modes.
    pub modes: Modes,
    /// 0 for the way to the amplitudes: a column a mode, times `2/(n + 1)`. 1 for the way back: a row a mode.
    pub inverse: u32,
}

impl Basis {
    /// The matrix's element at `at`.
    #[inline(always)]
    pub fn element<T: Real>(self, at: Xy, sines: impl Fn(usize) -> f64) -> T {
        let end = u64::from(self.modes.side) + 1;
        let (index, cell, scale) = if self.inverse == 1 { (at.y, at.x, 1.0) } else { (at.x, at.y, 2.0 / end as f64) };
        // In units of π/(n + 1).
        let angle = u64::from(self.modes.number(index)) * (u64::from(cell) + 1) % (2 * end);
        let (angle, scale) = if angle < end { (angle, scale) } else { (angle - end, -scale) };
        T::from_f64(scale * sines(2 * angle.min(end - angle) as usize))
    }
}

/// What some steps do to a matrix of amplitudes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Decay {
    /// The diffusion constant.
    pub c: f64,
    /// The steps.
    pub steps: u64,
    /// The modes of the matrix's columns.
    pub columns: Modes,
    /// The modes of its rows.
    pub rows: Modes,
}

impl Decay {
    /// The amplitude at `at` after the steps. The tables are those of the columns' modes and of the rows'.
    ///
    /// The Nth power multiplies the eigenvalue's rounding error by N, so it is taken in double-double.
    #[inline(always)]
    pub fn apply(self, amplitude: f64, at: Xy, columns: impl Fn(usize) -> f64, rows: impl Fn(usize) -> f64) -> f64 {
        let cosines = self.columns.cosine(at.x, columns).plus(self.rows.cosine(at.y, rows));
        let eigenvalue = DoubleDouble::sum(1.0, -self.c).plus(cosines.times(DoubleDouble(self.c / 2.0, 0.0)));
        // In two halves, since the whole power can underflow where a large amplitude's result does not.
        let half = eigenvalue.power(self.steps / 2).0;
        amplitude * half * half * if self.steps % 2 == 1 { eigenvalue.0 } else { 1.0 }
    }
}

/// Fills `matrix` with `basis`.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_basis<T: Real>(basis: Basis, sines: Slice<f64>, matrix: GridMut<T>) {
    let Some(cell) = matrix.cell(thread::index_2d()) else { return };
    cell.store(basis.element(cell.xy(), |index| sines.load(index)));
}

/// Multiplies each amplitude by the Nth power of its eigenvalue.
#[kernel]
pub fn heat_decay(decay: Decay, columns: Slice<f64>, rows: Slice<f64>, amplitudes: GridMut<f64>) {
    let Some(cell) = amplitudes.cell(thread::index_2d()) else { return };
    cell.store(decay.apply(cell.load(), cell.xy(), |index| columns.load(index), |index| rows.load(index)));
}
