//! The result of N steps without taking them, in whichever of two ways costs less.
//!
//! The work of the Chebyshev [`series`] grows with √(N·c), and that of the sine [`modes`] shrinks with it.

pub mod cpu;
pub mod device;
mod modes;
mod series;

use std::f64::consts::FRAC_PI_2;

use modes::Survivors;
use series::Series;

use crate::Real;

/// Costs, in units of the time of one multiply-add of a matrix product. They are an H100's.
struct Costs {
    /// A cell's step in the tuned kernel.
    step: f64,
    /// A cell's term of the series.
    term: f64,
    /// A multiply-add of the two products that are always in f64.
    double: f64,
    /// A row of a product's sums, however few they are.
    row: f64,
}

impl Costs {
    const F32: Self = Self { step: 4.2, term: 150.0, double: 3.0, row: 2e6 };
    const F64: Self = Self { step: 6.2, term: 90.0, double: 1.3, row: 1e6 };
    /// Making the tables and launching some thirty kernels.
    const MODES: f64 = 2e7;
    /// Work below this is over so soon that the steps may as well be taken.
    const NOTICEABLE: f64 = 1e9;
    /// A pass over fewer cells takes as long as one over these.
    const FEWEST_CELLS: f64 = 8192.0;

    fn of<T>() -> Self {
        if size_of::<T>() == 4 { Self::F32 } else { Self::F64 }
    }
}

/// Some steps with a stable constant, on a grid of some size.
#[derive(Clone, Copy)]
pub struct Jump {
    pub size: (u32, u32),
    pub c: f64,
    pub steps: u64,
}

enum Way {
    Series { degree: usize },
    Modes(Survivors),
}

impl Jump {
    /// The cheaper way, and its cost.
    fn way<T: Real>(self) -> (Way, f64) {
        let (costs, survivors, degree) = (Costs::of::<T>(), Survivors::of::<T>(self), Series::degree::<T>(self));
        let by_series = (degree + 1) as f64 * self.cells() * costs.term;
        let by_modes = survivors.multiply_adds(costs.double).max(survivors.serial_rows() * costs.row) + Costs::MODES;
        // A lone cell has no neighbours to make a series of.
        match by_series < by_modes && self.size != (1, 1) {
            true => (Way::Series { degree }, by_series),
            false => (Way::Modes(survivors), by_modes),
        }
    }

    fn cells(self) -> f64 {
        (f64::from(self.size.0) * f64::from(self.size.1)).max(Costs::FEWEST_CELLS)
    }

    /// The spectral gap: 1 less the largest eigenvalue of the neighbours' mean.
    fn gap(self) -> f64 {
        (haversine(1, self.size.0) + haversine(1, self.size.1)).min(1.0)
    }

    /// The steps to report once part `index` of so many `parts` of the work is done.
    fn share(self, index: usize, parts: usize) -> u64 {
        let until = |index: usize| (u128::from(self.steps) * index as u128 / parts as u128) as u64;
        until(index + 1) - until(index)
    }
}

/// `sin²(θ/2)` of mode `k` on a side of so many cells. A step's eigenvalue is 1 less c times the sum of two of these.
fn haversine(k: u32, side: u32) -> f64 {
    (FRAC_PI_2 * f64::from(k) / (f64::from(side) + 1.0)).sin().powi(2)
}

/// Whether a jump costs noticeably less than its steps in the tuned kernel.
pub fn is_quicker<T: Real>(size: (u32, u32), c: f64, steps: u64) -> bool {
    let jump = Jump { size, c, steps };
    let by_steps = steps as f64 * jump.cells() * Costs::of::<T>().step;
    size.0.min(size.1) > 0 && by_steps > Costs::NOTICEABLE && by_steps > jump.way::<T>().1 + Costs::NOTICEABLE
}
