//! Sine and cosine, and the angle of a point.

use core::f64::consts::SQRT_2;

use super::reduction::{quarter_turn, reduce};
use super::series::{inverse_factorials, inverse_odds, polynomial};
use super::{GpuFloat, number};

/// Whether the sign bit is set, as it is in −0.
#[inline(always)]
fn has_minus<T: GpuFloat>(x: T) -> bool {
    number::<T>(1.0).copysign(x) < T::ZERO
}

#[inline(always)]
pub fn sin_cos<T: GpuFloat>(x: T) -> (T, T) {
    let (rest, turns) = reduce(x.abs());
    // Both series alternate, and so are polynomials in −rest².
    let square = -rest * rest;
    let sin = (square * rest).fma(polynomial(square, &const { inverse_factorials(3, 2) }, T::either(4, 8)), rest);
    let cos = square.fma(polynomial(square, &const { inverse_factorials(2, 2) }, T::either(5, 8)), number(1.0));
    let (sin, cos) = if turns & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    let (sin, cos) = if turns & 2 == 0 { (sin, cos) } else { (-sin, -cos) };
    (if has_minus(x) { -sin } else { sin }, cos)
}

#[inline]
pub fn tan<T: GpuFloat>(x: T) -> T {
    let (sin, cos) = sin_cos(x);
    sin / cos
}

#[inline]
pub fn atan2<T: GpuFloat>(y: T, x: T) -> T {
    let (one, is_steep) = (number::<T>(1.0), y.abs() > x.abs());
    let (short, long) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // 0/0 counts as 0, and ∞/∞ as 1.
    let slope = if short == long { T::from_whole((short > T::ZERO).into()) } else { short / long };
    // Above tan(π/8), the angle is measured from the diagonal.
    let (eighths, t) = if slope > number(SQRT_2 - 1.0) { (1, (slope - one) / (slope + one)) } else { (0, slope) };
    let square = -t * t;
    let rest = (square * t).fma(polynomial(square, &const { inverse_odds(3) }, T::either(8, 20)), t);
    // The mirrorings that led to the first octant are undone.
    let (eighths, rest) = if is_steep { (2 - eighths, -rest) } else { (eighths, rest) };
    let (eighths, rest) = if has_minus(x) { (4 - eighths, -rest) } else { (eighths, rest) };
    let (quarters, quarter) = (T::from_whole(eighths) * number(0.5), quarter_turn::<T>());
    quarters.fma(quarter.high, quarters.fma(quarter.low, rest)).copysign(y)
}

/// `√(1 − x²)`: the cosine that goes with a sine, or the reverse.
#[inline(always)]
pub fn other_leg<T: GpuFloat>(x: T) -> T {
    (-x).fma(x, number(1.0)).sqrt()
}
