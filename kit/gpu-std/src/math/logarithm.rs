//! Logarithms: `ln x = k·ln 2 + ln m` for an `m` near 1, and `ln m = 2·atanh s = 2s + ⅔s³ + …` for `s = (m − 1)/(m + 1)`.

use core::f64::consts::{LOG2_E, LOG10_E, SQRT_2};

use super::double_word::DoubleWord;
use super::series::{inverse_odds, polynomial};
use super::{GpuFloat, number};

/// `k` and `s` for a positive finite `x`.
#[inline(always)]
fn reduced<T: GpuFloat>(x: T) -> (T, DoubleWord<T>) {
    let one: T = number(1.0);
    let lift = if x < T::MIN_POSITIVE { T::DIGITS as i32 } else { 0 };
    let (m, k) = (x * T::power_of_two(lift)).significand_and_exponent();
    let (m, k) = if m > number(SQRT_2) { (m * number(0.5), k + 1) } else { (m, k) };
    let (above, below) = (m - one, m + one);
    let high = above / below;
    // What the division and the sum below it have rounded away, over `m + 1 = 2/(1 − s)`.
    let remainder = (-high).fma(m - (below - one), (-high).fma(below, above));
    (T::from_whole(k - lift), DoubleWord { high, low: remainder * high.fma(number(-0.5), number(0.5)) })
}

/// `ln m − 2·s.high`, which is at most a hundredth of `ln m`.
#[inline(always)]
fn tail<T: GpuFloat>(s: DoubleWord<T>) -> T {
    let square = s.high * s.high;
    (square * s.high).fma(polynomial(square, &const { inverse_odds(3) }, T::either(4, 10)), s.low) * number(2.0)
}

/// `logarithm` for a positive finite `x`, and else what every logarithm of `x` is.
#[inline(always)]
fn or_special<T: GpuFloat>(x: T, logarithm: T) -> T {
    let special = if x == T::ZERO { number(f64::NEG_INFINITY) } else { number(f64::NAN) };
    let positive = if x <= T::MAX { logarithm } else { x };
    if x > T::ZERO { positive } else { special }
}

#[inline]
pub fn ln<T: GpuFloat>(x: T) -> T {
    let ((k, s), ln_2) = (reduced(x), DoubleWord::<T>::ln_2());
    or_special(x, k.fma(ln_2.high, s.high.fma(number(2.0), k.fma(ln_2.low, tail(s)))))
}

#[inline]
pub fn log2<T: GpuFloat>(x: T) -> T {
    let (k, s) = reduced(x);
    or_special(x, s.high.fma(number(2.0), tail(s)).fma(number(LOG2_E), k))
}

/// `ln x` with about twelve bits to spare. A power needs them, since its exponent magnifies the error.
#[inline(always)]
pub fn precise_ln<T: GpuFloat>(x: T) -> DoubleWord<T> {
    let (k, s) = reduced(x);
    let square = s * s;
    let rest = square.high * polynomial(square.high, &const { inverse_odds(5) }, T::either(5, 11));
    let third = DoubleWord::constant(1.0 / 3.0, 1.850_371_707_708_594e-17);
    let atanh = s + s * square * (third + DoubleWord::exact(rest));
    let twice = DoubleWord { high: atanh.high + atanh.high, low: atanh.low + atanh.low };
    let sum = DoubleWord::exact(k) * DoubleWord::ln_2() + twice;
    DoubleWord { high: or_special(x, sum.high), ..sum }
}

/// The extra bits make it exact at the powers of ten.
#[inline]
pub fn log10<T: GpuFloat>(x: T) -> T {
    or_special(x, (precise_ln(x) * DoubleWord::constant(LOG10_E, 1.098_319_650_216_765e-17)).rounded())
}

#[inline]
pub fn ln_1p<T: GpuFloat>(x: T) -> T {
    let sum = x + number(1.0);
    // What the sum has rounded away, times the logarithm's slope.
    let correction = (x - (sum - number(1.0))) / sum;
    or_special(sum, (ln(sum) + correction).copysign(x))
}
