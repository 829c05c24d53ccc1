//! The float methods that `std` has and `core` lacks.

use super::format::{Format, double, single};
use super::trigonometric::other_leg;
use super::{exponential, hyperbolic, logarithm, number, power, trigonometric};

/// Methods that are each one expression.
macro_rules! methods {
    ($($(#[$doc:meta])* fn $name:ident($this:ident $(, $argument:ident: $type:ty)*) -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name($this $(, $argument: $type)*) -> $result {
            $body
        }
    )*};
}

/// The usual methods of `f32` and `f64`, for kernels. [`Real`](crate::Real) has `abs`, `sqrt` and `fma`.
///
/// ```
/// use gpu_std::prelude::*;
///
/// #[kernel]
/// fn damped_wave(heights: SliceMut<f32>) {
///     let i = thread::index_1d();
///     if i < heights.len() {
///         let x = i as f32 / 100.0;
///         heights.store(i, x.sin() * (-x).exp());
///     }
/// }
/// ```
///
/// Zeros, infinities, NaN and subnormal numbers are treated as `std` treats them, and `f32` uses no `f64`. Each error is
/// a bound in ulp (units in the last place), for all arguments; [`approx`](crate::approx) is faster and rougher.
///
/// On the host, Rust prefers `std`'s method of the same name, so `x.sin()` may differ in its last bits between the
/// simulator and a GPU. `GpuFloat::sin(x)`, and `x.sin()` on a generic `T: GpuFloat`, give the same bits everywhere.
pub trait GpuFloat: Format {
    /// Rounds down.
    fn floor(self) -> Self;
    /// Rounds up.
    fn ceil(self) -> Self;
    /// Rounds towards 0.
    fn trunc(self) -> Self;
    /// Rounds to the nearest whole number, and a half to the even one.
    fn round_ties_even(self) -> Self;
    /// The smaller, or the one that is not NaN.
    fn min(self, other: Self) -> Self;
    /// The larger, or the one that is not NaN.
    fn max(self, other: Self) -> Self;
    /// The same magnitude with the sign of `sign`.
    fn copysign(self, sign: Self) -> Self;

    methods! {
        /// Rounds to the nearest whole number, and a half away from 0.
        fn round(self) -> Self = (self + (number::<Self>(0.5) - Self::EPSILON * number(0.25)).copysign(self)).trunc();
        /// What [`trunc`](Self::trunc) drops.
        fn fract(self) -> Self = self - self.trunc();
        /// `self·b + c`, rounded once.
        fn mul_add(self, b: Self, c: Self) -> Self = self.fma(b, c);
        /// The remainder that is not negative. It takes as long as [`fmod`](crate::Real::fmod).
        fn rem_euclid(self, divisor: Self) -> Self = {
            let rest = self.fmod(divisor);
            if rest < Self::ZERO { rest + divisor.abs() } else { rest }
        };
        /// The quotient that goes with [`rem_euclid`](Self::rem_euclid).
        fn div_euclid(self, divisor: Self) -> Self = {
            let quotient = (self / divisor).trunc();
            if self.fmod(divisor) < Self::ZERO { quotient - number::<Self>(1.0).copysign(divisor) } else { quotient }
        };

        /// `1/√self`, within 2 ulp.
        fn rsqrt(self) -> Self = number::<Self>(1.0) / self.sqrt();
        /// The cube root, within 1 ulp.
        fn cbrt(self) -> Self = power::cbrt(self);
        /// `√(self² + other²)`, with no overflow on the way, within 2 ulp.
        fn hypot(self, other: Self) -> Self = power::hypot(self, other);
        /// `selfⁿ` by multiplying, within `|n|` ulp while `self^|n|` is a normal number.
        fn powi(self, n: i32) -> Self = power::powi(self, n);
        /// `self` to the power of `exponent`, within 2 ulp.
        fn powf(self, exponent: Self) -> Self = power::powf(self, exponent);

        /// `e` to the power of `self`, within 2 ulp.
        fn exp(self) -> Self = exponential::exp(self);
        /// 2 to the power of `self`, within 2 ulp.
        fn exp2(self) -> Self = exponential::exp2(self);
        /// `exp(self) − 1`, within 2 ulp even near 0.
        fn exp_m1(self) -> Self = exponential::exp_m1(self);
        /// The natural logarithm, within 1 ulp.
        fn ln(self) -> Self = logarithm::ln(self);
        /// `ln(1 + self)`, within 2 ulp even near 0.
        fn ln_1p(self) -> Self = logarithm::ln_1p(self);
        /// The logarithm to base 2, within 2 ulp.
        fn log2(self) -> Self = logarithm::log2(self);
        /// The logarithm to base 10, within 2 ulp.
        fn log10(self) -> Self = logarithm::log10(self);
        /// The logarithm to any base, within 4 ulp.
        fn log(self, base: Self) -> Self = self.ln() / base.ln();

        /// The sine of an angle in radians, within 2 ulp however large the angle.
        fn sin(self) -> Self = self.sin_cos().0;
        /// The cosine, within 2 ulp.
        fn cos(self) -> Self = self.sin_cos().1;
        /// The sine and the cosine, for the price of one.
        fn sin_cos(self) -> (Self, Self) = trigonometric::sin_cos(self);
        /// The tangent, within 4 ulp.
        fn tan(self) -> Self = trigonometric::tan(self);
        /// The inverse sine, within 4 ulp.
        fn asin(self) -> Self = self.atan2(other_leg(self));
        /// The inverse cosine, within 4 ulp.
        fn acos(self) -> Self = other_leg(self).atan2(self);
        /// The inverse tangent, within 3 ulp.
        fn atan(self) -> Self = self.atan2(number(1.0));
        /// The angle of the point `(x, self)`, from −π to π, within 3 ulp.
        fn atan2(self, x: Self) -> Self = trigonometric::atan2(self, x);

        /// The hyperbolic sine, within 3 ulp.
        fn sinh(self) -> Self = hyperbolic::sinh(self);
        /// The hyperbolic cosine, within 2 ulp.
        fn cosh(self) -> Self = hyperbolic::cosh(self);
        /// The hyperbolic tangent, within 4 ulp.
        fn tanh(self) -> Self = hyperbolic::tanh(self);
        /// The inverse hyperbolic sine, within 3 ulp.
        fn asinh(self) -> Self = hyperbolic::asinh(self);
        /// The inverse hyperbolic cosine, within 3 ulp.
        fn acosh(self) -> Self = hyperbolic::acosh(self);
        /// The inverse hyperbolic tangent, within 3 ulp.
        fn atanh(self) -> Self = hyperbolic::atanh(self);
    }
}

macro_rules! implement {
    ($type:ident, $instructions:ident) => {
        impl GpuFloat for $type {
            methods! {
                fn floor(self) -> Self = $instructions::floor(self);
                fn ceil(self) -> Self = $instructions::ceil(self);
                fn trunc(self) -> Self = $instructions::trunc(self);
                fn round_ties_even(self) -> Self = $instructions::round_ties_even(self);
                fn min(self, other: Self) -> Self = $type::min(self, other);
                fn max(self, other: Self) -> Self = $type::max(self, other);
                fn copysign(self, sign: Self) -> Self = $type::copysign(self, sign);
            }
        }
    };
}
implement!(f32, single);
implement!(f64, double);
