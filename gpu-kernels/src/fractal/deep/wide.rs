//! Floating point with an extended exponent ("floatexp"), for complex numbers far outside the range of `f64`.

use core::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};

use crate::math::Complex;

/// What an `f64` adds to its exponent.
const BIAS: i32 = 1023;
/// The bits of a [`size`] below the exponent.
const FRACTION: u32 = 20;

/// `mantissa × 2^exponent`, where the larger part of the mantissa lies in [1, 2).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Wide {
    /// The digits.
    pub mantissa: Complex<f64>,
    /// The power of two.
    pub exponent: i32,
    padding: u32,
}

impl Wide {
    /// Exponents stop here, so that sums of them cannot overflow.
    const MOST: i32 = 1 << 28;
    /// 0, which has the lowest exponent.
    pub const ZERO: Self = Self { mantissa: Complex::ZERO, exponent: -Self::MOST, padding: 0 };

    /// `value × 2^exponent`. A subnormal value counts as 0.
    #[inline(always)]
    pub fn new(value: Complex<f64>, exponent: i32) -> Self {
        let own = exponent_of(size(value));
        let exponent = if own == -BIAS { -Self::MOST } else { (exponent + own).clamp(-Self::MOST, Self::MOST) };
        Self { mantissa: value * power_of_two(-own), exponent, padding: 0 }
    }

    /// `mantissa × 2^exponent` as it stands, for a mantissa near 1. It is fit only for a sum, which normalises it.
    #[inline(always)]
    pub(super) fn unnormalised(mantissa: Complex<f64>, exponent: i32) -> Self {
        Self { mantissa, exponent, padding: 0 }
    }

    /// The real number `value × 2^exponent`.
    #[inline(always)]
    pub fn real(value: f64, exponent: i32) -> Self {
        Self::new(Complex::new(value, 0.0), exponent)
    }

    /// The same in `f64`, or 0 if it is too small for that.
    #[inline(always)]
    pub fn narrow(self) -> Complex<f64> {
        self.mantissa * power_of_two(self.exponent.min(BIAS))
    }

    /// The mantissa that goes with a larger `exponent`.
    #[inline(always)]
    fn mantissa_at(self, exponent: i32) -> Complex<f64> {
        self.mantissa * power_of_two(self.exponent - exponent)
    }

    /// `2·self`.
    #[inline(always)]
    pub fn doubled(self) -> Self {
        Self { exponent: self.exponent + 1, ..self }
    }

    /// The mirror image in the real axis.
    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { mantissa: Complex::new(self.mantissa.re, -self.mantissa.im), ..self }
    }

    /// Whether its larger part is smaller than that of `other`.
    #[inline(always)]
    pub fn is_smaller_than(self, other: Self) -> bool {
        let same_octave = self.exponent == other.exponent;
        (self.exponent < other.exponent) | (same_octave & (size(self.mantissa) < size(other.mantissa)))
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self::new(self.mantissa_at(exponent) + other.mantissa_at(exponent), exponent)
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

/// The leading bits of the larger part, which order numbers by size. Unlike `|z|²` it cannot underflow.
#[inline(always)]
pub fn size(z: Complex<f64>) -> u32 {
    let leading = |part: f64| (part.to_bits() >> 32) as u32 & (u32::MAX >> 1);
    leading(z.re).max(leading(z.im))
}

/// The exponent of a number with this [`size`].
#[inline(always)]
pub fn exponent_of(size: u32) -> i32 {
    (size >> FRACTION) as i32 - BIAS
}

/// `2^exponent`, or 0 if that is too small for an `f64`. It must not be too large.
#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + BIAS).max(0) as u64) << (32 + FRACTION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_is_that_of_f64_at_any_scale() {
        let (a, b) = (Complex::new(0.3, -41.0), Complex::new(-7e-3, 5e-4));
        for scale in [0, -5000, 70_000] {
            assert_eq!(Wide::new(a, scale) + Wide::new(b, scale), Wide::new(a + b, scale));
            assert_eq!((Wide::new(a, scale) * Wide::new(b, -scale)).narrow(), a * b);
            assert!(Wide::new(b, scale).is_smaller_than(Wide::new(a, scale)));
        }
    }

    #[test]
    fn zero_is_below_every_number_and_adds_nothing() {
        let tiny = Wide::real(3.0, -100_000);
        assert_eq!(tiny + Wide::real(-3.0, -100_000), Wide::ZERO);
        assert_eq!([tiny + Wide::ZERO, tiny * Wide::ZERO], [tiny, Wide::ZERO]);
        assert!(Wide::ZERO.is_smaller_than(tiny));
        assert_eq!(tiny.narrow(), Complex::ZERO);
    }
}
