//! Double-word arithmetic: a number as the sum of two floats, for about twice the digits.

use core::ops::{Add, Mul};

use super::number;
use crate::Real;

/// `high + low`, where `low` is of the size of `high`'s rounding error.
#[derive(Clone, Copy)]
pub struct DoubleWord<T> {
    pub high: T,
    pub low: T,
}

impl<T: Real> DoubleWord<T> {
    /// A constant, from its nearest `f64` and what that leaves.
    #[inline(always)]
    pub fn constant(high: f64, low: f64) -> Self {
        let rounded: T = number(high);
        Self { high: rounded, low: number(high - rounded.into() + low) }
    }

    #[inline(always)]
    pub fn ln_2() -> Self {
        Self::constant(core::f64::consts::LN_2, 2.319_046_813_846_299_6e-17)
    }

    #[inline(always)]
    pub fn exact(value: T) -> Self {
        Self { high: value, low: T::ZERO }
    }

    #[inline(always)]
    pub fn rounded(self) -> T {
        self.high + self.low
    }
}

impl<T: Real> Add for DoubleWord<T> {
    type Output = Self;

    /// Dekker's fast two-sum, so `self` must be 0 or the larger.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let high = self.high + other.high;
        Self { high, low: (self.high - high + other.high) + (self.low + other.low) }
    }
}

impl<T: Real> Mul for DoubleWord<T> {
    type Output = Self;

    /// A fused multiply-add gives the rounding error of a product exactly.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let high = self.high * other.high;
        Self { high, low: self.high.fma(other.low, self.low.fma(other.high, self.high.fma(other.high, -high))) }
    }
}
