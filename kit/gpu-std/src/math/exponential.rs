//! Exponentials: `eˣ = 2ᵏ·eʳ`, where `r = x − k·ln 2` is at most `½ ln 2`.

use core::f64::consts::{LN_2, LOG2_E};

use super::double_word::DoubleWord;
use super::series::{inverse_factorials, polynomial};
use super::{GpuFloat, number};

/// `eʳ − 1` for a reduced `r`.
#[inline(always)]
fn series<T: GpuFloat>(r: T) -> T {
    (r * r).fma(polynomial(r, &const { inverse_factorials(2, 1) }, T::either(6, 12)), r)
}

/// `x` within `±limit`. A NaN stays.
#[inline(always)]
fn within<T: GpuFloat>(x: T, limit: i32) -> T {
    if x.abs() > T::from_whole(limit) { T::from_whole(limit).copysign(x) } else { x }
}

/// `eʳ − 1` and `k`.
#[inline(always)]
fn reduced<T: GpuFloat>(x: DoubleWord<T>) -> (T, i32) {
    // Beyond this the result is 0 or ∞ anyway.
    let (high, ln_2) = (within(x.high, T::MAX_EXP), DoubleWord::<T>::ln_2());
    let k = (high * number(LOG2_E)).round_ties_even();
    let low = if high == x.high { x.low } else { T::ZERO };
    (series((-k).fma(ln_2.high, high) + (-k).fma(ln_2.low, low)), k.to_whole())
}

/// `eˣ·2ⁿ`, which is finite wherever the exact value is.
#[inline(always)]
pub fn scaled_exp<T: GpuFloat>(x: DoubleWord<T>, n: i32) -> T {
    let (excess, k) = reduced(x);
    (excess + number(1.0)).times_power_of_two(k + n)
}

#[inline]
pub fn exp<T: GpuFloat>(x: T) -> T {
    scaled_exp(DoubleWord::exact(x), 0)
}

#[inline]
pub fn exp2<T: GpuFloat>(x: T) -> T {
    let x = within(x, T::MAX_EXP * 3 / 2);
    let k = x.round_ties_even();
    (series((x - k) * number(LN_2)) + number(1.0)).times_power_of_two(k.to_whole())
}

#[inline]
pub fn exp_m1<T: GpuFloat>(x: T) -> T {
    let (excess, k) = reduced(DoubleWord::exact(x));
    // Past this power of two, one of `eˣ` and 1 is lost beside the other.
    let reach = T::DIGITS as i32 + 2;
    let near = k.clamp(-reach, reach);
    let power = T::power_of_two(near);
    power.fma(excess, power - number(1.0)).times_power_of_two((k - near).max(0)).copysign(x)
}
