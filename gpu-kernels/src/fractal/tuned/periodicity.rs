//! Periodicity checking, by Brent's algorithm. An orbit that comes back to the very same bits will go round for ever,
//! so it can stop at once.
//!
//! The orbit is compared with one earlier point, the checkpoint. That moves up after 1, 2, 4, 8, … comparisons, so
//! sooner or later it lies on the cycle and stays for a whole period, however long that is.

use gpu_std::Real;

use crate::math::Complex;

/// An earlier point of an orbit.
pub struct Checkpoint<T>(pub Complex<T>);

impl<T: Real> Checkpoint<T> {
    /// Whether the orbit is back here. There is no tolerance, so no count changes.
    #[inline(always)]
    pub fn is_at(&self, z: Complex<T>) -> bool {
        (z.re == self.0.re) & (z.im == self.0.im)
    }

    /// Moves up to `z` if the number of `comparisons` so far is a power of two.
    #[inline(always)]
    pub fn update(&mut self, z: Complex<T>, comparisons: u32) {
        if comparisons & comparisons.wrapping_sub(1) == 0 {
            self.0 = z;
        }
    }
}
