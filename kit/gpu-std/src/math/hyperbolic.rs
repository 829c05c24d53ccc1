//! The hyperbolic functions and their inverses, in forms that neither cancel nor overflow.

use core::f64::consts::LN_2;

use super::double_word::DoubleWord;
use super::exponential::scaled_exp;
use super::series::{inverse_factorials, polynomial};
use super::{GpuFloat, number};

/// Above this, 1 is lost beside a number's square.
const LARGE: f64 = 1e9;

/// `½e^|x|` and `½e^−|x|`.
#[inline(always)]
fn halves<T: GpuFloat>(x: T) -> (T, T) {
    let rising = scaled_exp(DoubleWord::exact(x.abs()), -1);
    (rising, number::<T>(0.25) / rising)
}

#[inline]
pub fn sinh<T: GpuFloat>(x: T) -> T {
    if x.abs() < number(1.0) {
        (x * x * x).fma(polynomial(x * x, &const { inverse_factorials(3, 2) }, T::either(5, 9)), x)
    } else {
        let (rising, falling) = halves(x);
        (rising - falling).copysign(x)
    }
}

#[inline]
pub fn cosh<T: GpuFloat>(x: T) -> T {
    let (rising, falling) = halves(x);
    rising + falling
}

#[inline]
pub fn tanh<T: GpuFloat>(x: T) -> T {
    let excess = (x.abs() * number(2.0)).exp_m1();
    let magnitude = if x.abs() > number(20.0) { number(1.0) } else { excess / (excess + number(2.0)) };
    magnitude.copysign(x)
}

#[inline]
pub fn asinh<T: GpuFloat>(x: T) -> T {
    let (a, one) = (x.abs(), number::<T>(1.0));
    let (excess, offset) =
        if a > number(LARGE) { (a - one, number(LN_2)) } else { (a + a * a / (a.fma(a, one).sqrt() + one), T::ZERO) };
    (excess.ln_1p() + offset).copysign(x)
}

#[inline]
pub fn acosh<T: GpuFloat>(x: T) -> T {
    let above = x - number(1.0);
    let (excess, offset) = if x > number(LARGE) {
        (above, number(LN_2))
    } else {
        (above + above.fma(above, above + above).sqrt(), T::ZERO)
    };
    if above < T::ZERO { number(f64::NAN) } else { excess.ln_1p() + offset }
}

#[inline]
pub fn atanh<T: GpuFloat>(x: T) -> T {
    let a = x.abs();
    (((a + a) / (number::<T>(1.0) - a)).ln_1p() * number(0.5)).copysign(x)
}
