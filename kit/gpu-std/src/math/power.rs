//! Powers and roots.

use super::double_word::DoubleWord;
use super::exponential::scaled_exp;
use super::logarithm::precise_ln;
use super::{GpuFloat, number};

#[inline]
pub fn powf<T: GpuFloat>(x: T, y: T) -> T {
    let one: T = number(1.0);
    let magnitude = scaled_exp(precise_ln(x.abs()) * DoubleWord::exact(y), 0);
    let is_whole = y.trunc() == y;
    let is_odd = is_whole && (y * number(0.5)).trunc() * number(2.0) != y;
    if y == T::ZERO || x == one || (x == -one && y.abs() > T::MAX) {
        one
    } else if x < T::ZERO && x >= -T::MAX && !is_whole {
        number(f64::NAN)
    } else if is_odd {
        magnitude.copysign(x)
    } else {
        magnitude
    }
}

/// Exponentiation by squaring.
#[inline]
pub fn powi<T: GpuFloat>(x: T, n: i32) -> T {
    let one: T = number(1.0);
    let (mut product, mut square, mut bits) = (one, x, n.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            product = product * square;
        }
        (square, bits) = (square * square, bits >> 1);
    }
    if n < 0 { one / product } else { product }
}

/// An estimate through the logarithm, and one step of Newton's method.
#[inline]
pub fn cbrt<T: GpuFloat>(x: T) -> T {
    let third: T = number(1.0 / 3.0);
    let root = (x.abs().log2() * third).exp2().copysign(x);
    if x == T::ZERO || x.abs() > T::MAX { x } else { (x / (root * root) - root).fma(third, root) }
}

#[inline]
pub fn hypot<T: GpuFloat>(x: T, y: T) -> T {
    // Scaling by a power of two is exact, and keeps the larger square from overflowing or vanishing.
    let (larger, edge) = (x.abs().max(y.abs()), T::either(50, 400));
    let shift = 2 * edge * (i32::from(larger < T::power_of_two(-edge)) - i32::from(larger > T::power_of_two(edge)));
    let (x, y) = (x * T::power_of_two(shift), y * T::power_of_two(shift));
    if larger > T::MAX { larger } else { x.fma(x, y * y).sqrt() * T::power_of_two(-shift) }
}
