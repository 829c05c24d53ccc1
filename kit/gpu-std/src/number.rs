//! The numbers that kernels compute with.

use core::fmt::{Debug, Display};
use core::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};

use crate::math::format::{double, single};

mod sealed {
    pub trait Sealed {}
}

/// A number of 32 or 64 bits: what a shuffle moves and a [`Quad`] holds.
pub trait Scalar: Pod + Debug + Display + PartialOrd + Send + Sync + sealed::Sealed {}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl sealed::Sealed for $type {}
        impl Scalar for $type {}
    )*};
}
scalars!(f32, f64, i32, i64, u32, u64);

/// Four adjacent numbers, aligned so that a thread moves them with 16-byte vector instructions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
pub struct Quad<T: Scalar>(pub [T; 4]);

// SAFETY: zero is a valid scalar.
unsafe impl<T: Scalar> Zeroable for Quad<T> {}
// SAFETY: four scalars fill 16 or 32 bytes, so the alignment adds no padding.
unsafe impl<T: Scalar> Pod for Quad<T> {}

/// `f32` or `f64`, for kernels that come in both precisions.
///
/// Every operation rounds as IEEE 754 says, subnormals included, and rustc never fuses `a * b + c`. So the same
/// source gives the same bits on a GPU and on a CPU.
pub trait Real:
    Scalar
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `"f32"` or `"f64"`.
    const NAME: &str;
    /// 0.
    const ZERO: Self;
    /// The largest finite value.
    const MAX: Self;
    /// The gap between 1 and the next value.
    const EPSILON: Self;
    /// The smallest value with full precision.
    const MIN_POSITIVE: Self;

    /// The nearest value to `value`.
    fn from_f64(value: f64) -> Self;
    /// `self·b + c`, rounded once.
    fn fma(self, b: Self, c: Self) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The exact remainder, with the sign of `self`: what `%` gives on a CPU. A kernel cannot use `%` on floats, which
    /// the compiler makes inexact for a GPU.
    ///
    /// It takes two short iterations for each bit of the quotient.
    fn fmod(self, divisor: Self) -> Self;
}

macro_rules! real {
    ($type:ident, $instructions:ident) => {
        impl Real for $type {
            const NAME: &str = stringify!($type);
            const ZERO: Self = 0.0;
            const MAX: Self = $type::MAX;
            const EPSILON: Self = $type::EPSILON;
            const MIN_POSITIVE: Self = $type::MIN_POSITIVE;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn fma(self, b: Self, c: Self) -> Self {
                $instructions::mul_add(self, b, c)
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $type::abs(self)
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                $instructions::sqrt(self)
            }

            #[inline]
            fn fmod(self, divisor: Self) -> Self {
                let (mut rest, divisor) = ($type::abs(self), $type::abs(divisor));
                if !rest.is_finite() || divisor.is_nan() || divisor == 0.0 {
                    return $type::NAN;
                }
                // Long division in binary. Each subtraction is of numbers within a factor of two, which is exact
                // (Sterbenz's lemma).
                let mut multiple = divisor;
                while multiple * 2.0 <= rest {
                    multiple *= 2.0;
                }
                while rest >= divisor {
                    if rest >= multiple {
                        rest -= multiple;
                    }
                    multiple *= 0.5;
                }
                rest.copysign(self)
            }
        }
    };
}
real!(f32, single);
real!(f64, double);
