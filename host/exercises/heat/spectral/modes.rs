//! N steps as a truncated sine transform: four matrix products, with only the modes that survive.
//!
//! Each product is `AᵀB`, so it sums down the columns and leaves its result transposed, ready for the next:
//!
//! ```text
//! [y][x] → [x][ky] → [kx][ky] → decay → [ky][x] → [y][x]
//! ```
//!
//! The two in the middle are small, and may have very long sums, so they are always in f64.

use std::f64::consts::FRAC_PI_2;

use gpu_kernels::heat::spectral::fold::Fold;
use gpu_kernels::heat::spectral::modes::{Basis, Decay, Modes};
use gpu_std::Xy;

use super::{Jump, haversine};
use crate::{Progress, Real, Result};

/// The most elements of a basis along x. On a long grid the modes take turns.
const BASIS_ELEMENTS: u32 = 1 << 23;
/// So many e-foldings take the largest f64 below the smallest.
const DRAINED: f64 = 1500.0;

/// What an engine does with matrices. The kernels of the same names say what each operation is.
pub trait Algebra {
    type Matrix<T: Real>;
    type Table;

    fn zeros<T: Real>(&self, width: u32, height: u32) -> Result<Self::Matrix<T>>;
    fn table(&self, sines: Vec<f64>) -> Result<Self::Table>;
    fn fold<T: Real>(&self, grid: &Self::Matrix<T>, fold: Fold, parts: &mut [Self::Matrix<T>; 4]) -> Result<()>;
    fn unfold<T: Real>(&self, parts: &[Self::Matrix<T>; 4], fold: Fold, grid: &mut Self::Matrix<T>) -> Result<()>;
    fn basis<T: Real>(&self, basis: Basis, sines: &Self::Table, matrix: &mut Self::Matrix<T>) -> Result<()>;
    fn decay(&self, decay: Decay, sines: [&Self::Table; 2], amplitudes: &mut Self::Matrix<f64>) -> Result<()>;
    fn product<T: Real, U: Real>(&self, of: [&Self::Matrix<T>; 2], to: &mut Self::Matrix<U>, add: bool) -> Result<()>;
    /// Waits for the work so far.
    fn finish(&self) -> Result<()>;
}

/// The modes that still matter after a jump.
pub struct Survivors {
    jump: Jump,
    /// A tall grid is transposed, so that x is the long way.
    fold: Fold,
    along_x: Modes,
    along_y: Modes,
}

impl Survivors {
    /// Keeps a mode unless it has fallen below `T`'s rounding, against the slowest mode of its symmetry.
    pub fn of<T: Real>(jump @ Jump { size: (width, height), c, steps }: Jump) -> Self {
        let (steps, loss) = (steps as f64, c * jump.gap());
        // How far below that mode's the magnitude of an eigenvalue may lie.
        let slack = -((T::EPSILON.into() / 8.0).ln() / steps).exp_m1() * (1.0 - loss);
        let slack = if steps * (-loss).ln_1p() < -DRAINED { 0.0 } else { slack };
        let along = |side: u32| {
            // Of each symmetry, counted from one end of the spectrum.
            let count = |slack: f64| {
                let angle = (haversine(2.min(side), side) + slack / c).min(1.0).sqrt().asin();
                if slack < 0.0 { 0 } else { ((angle / FRAC_PI_2 * (f64::from(side) + 1.0)) as u32).div_ceil(2).max(1) }
            };
            // The highest modes' eigenvalues mirror the lowest's about 1 − c, so near c = 1 they last as long.
            let (low, high) = (count(slack), count(slack - 2.0 * (1.0 - c)));
            let (low, high) = if low + high < side.div_ceil(2) { (low, high) } else { (side.div_ceil(2), 0) };
            Modes { side, low, high, antisymmetric: 0, skip: 0 }
        };
        let transposed = height / 2 > width;
        let size = if transposed { Xy::new(height, width) } else { Xy::new(width, height) };
        Self {
            jump,
            fold: Fold { size, transposed: transposed.into() },
            along_x: along(size.x),
            along_y: along(size.y),
        }
    }

    /// The products' work, where a multiply-add in f64 counts as `double`.
    pub fn multiply_adds(&self, double: f64) -> f64 {
        // Making an element of a basis, and the idle part of a tile, cost about as much as so many more modes.
        const OVERHEAD: f64 = 64.0;
        let [width, height, along_x, along_y] =
            [self.fold.size.x, self.fold.size.y, count(self.along_x), count(self.along_y)].map(f64::from);
        (along_y + OVERHEAD) * width * (2.0 * height + 4.0 * along_x * double)
    }

    /// The rows of the two long products, which a GPU sums one after another.
    pub fn serial_rows(&self) -> f64 {
        // So many pass while the host launches the kernels.
        const HIDDEN: f64 = 1000.0;
        2.0 * (f64::from(self.fold.size.y) + f64::from(self.turns()) * f64::from(self.fold.size.x)) - HIDDEN
    }

    fn turns(&self) -> u32 {
        count(self.along_x).div_ceil((BASIS_ELEMENTS / self.fold.size.x.div_ceil(2)).max(1))
    }

    pub fn advance<A: Algebra, T: Real>(&self, on: &A, grid: &mut A::Matrix<T>, progress: Progress) -> Result<()> {
        let Self { jump: jump @ Jump { c, steps, .. }, fold, .. } = *self;
        let (width, height) = (fold.size.x.div_ceil(2), fold.size.y.div_ceil(2));
        let turns = self.turns();
        let (modes_x, modes_y) = (count(self.along_x).div_ceil(turns), count(self.along_y));

        let (sines_x, sines_y) = (on.table(quarter_wave(fold.size.x))?, on.table(quarter_wave(fold.size.y))?);
        let part = || on.zeros::<T>(width, height);
        let mut parts = [part()?, part()?, part()?, part()?];
        let (mut forward_y, mut inverse_y) = (on.zeros::<T>(modes_y, height)?, on.zeros::<T>(height, modes_y)?);
        let (mut forward_x, mut inverse_x) = (on.zeros::<f64>(modes_x, width)?, on.zeros::<f64>(width, modes_x)?);
        let (mut before, mut after) = (on.zeros::<f64>(modes_y, width)?, on.zeros::<T>(width, modes_y)?);
        let mut amplitudes = on.zeros::<f64>(modes_y, modes_x)?;

        on.fold(grid, fold, &mut parts)?;
        for (symmetry, part) in (0..).zip(&mut parts) {
            let along_y = Modes { antisymmetric: symmetry / 2, ..self.along_y };
            if symmetry % 2 == 0 {
                on.basis(Basis { modes: along_y, inverse: 0 }, &sines_y, &mut forward_y)?;
                on.basis(Basis { modes: along_y, inverse: 1 }, &sines_y, &mut inverse_y)?;
            }
            on.product::<T, f64>([part, &forward_y], &mut before, false)?;
            for turn in 0..turns {
                let along_x = Modes { antisymmetric: symmetry % 2, skip: turn * modes_x, ..self.along_x };
                on.basis(Basis { modes: along_x, inverse: 0 }, &sines_x, &mut forward_x)?;
                on.basis(Basis { modes: along_x, inverse: 1 }, &sines_x, &mut inverse_x)?;
                on.product::<f64, f64>([&forward_x, &before], &mut amplitudes, false)?;
                on.decay(Decay { c, steps, columns: along_y, rows: along_x }, [&sines_y, &sines_x], &mut amplitudes)?;
                on.product::<f64, T>([&amplitudes, &inverse_x], &mut after, turn > 0)?;
                on.finish()?;
                progress.add(jump.share((symmetry * turns + turn) as usize, 4 * turns as usize))?;
            }
            on.product::<T, T>([&inverse_y, &after], part, false)?;
        }
        on.unfold(&parts, fold, grid)
    }
}

fn count(modes: Modes) -> u32 {
    modes.low + modes.high
}

/// The table of sines for a side of so many cells.
fn quarter_wave(side: u32) -> Vec<f64> {
    (0..=side + 1).map(|index| (FRAC_PI_2 * f64::from(index) / f64::from(side + 1)).sin()).collect()
}
