//! Double-double arithmetic: a number as the sum of two `f64`, which has twice their digits.

use gpu_std::Real;

/// The nearest `f64`, and what that leaves.
#[derive(Clone, Copy)]
pub struct DoubleDouble(pub f64, pub f64);

impl DoubleDouble {
    /// `a + b`, exactly (Knuth's two-sum).
    #[inline(always)]
    pub fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let from_b = sum - a;
        Self(sum, (a - (sum - from_b)) + (b - from_b))
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let Self(high, low) = Self::sum(self.0, other.0);
        Self::sum(high, low + (self.1 + other.1))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let high = self.0 * other.0;
        // A fused multiply-add gives the product's rounding error exactly.
        Self::sum(high, self.0.fma(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }

    /// Exponentiation by squaring.
    #[inline(always)]
    pub fn power(self, mut exponent: u64) -> Self {
        let (mut power, mut square) = (Self(1.0, 0.0), self);
        while exponent > 0 {
            if exponent % 2 == 1 {
                power = power.times(square);
            }
            (square, exponent) = (square.times(square), exponent / 2);
        }
        power
    }
}
