//! Range reduction: an angle as a number of quarter turns, and a rest of at most π/4.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::double_word::DoubleWord;
use super::{GpuFloat, number};

/// π/2 as a sum.
const QUARTER_TURN: [f64; 3] = [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
/// π/2 in units of 2⁻⁶³.
const QUARTER_TURN_FIXED: u64 = 0xC90F_DAA2_2168_C235;
/// 2/π in binary: its whole part, and then as many bits as the largest `f64` needs.
#[rustfmt::skip]
static TWO_OVER_PI: [u64; 20] = [
    0x0000_0000_0000_0000, 0xA2F9_836E_4E44_1529, 0xFC27_57D1_F534_DDC0, 0xDB62_9599_3C43_9041,
    0xFE51_63AB_DEBB_C561, 0xB724_6E3A_424D_D2E0, 0x0649_2EEA_09D1_921C, 0xFE1D_EB1C_B129_A73E,
    0xE882_35F5_2EBB_4484, 0xE99C_7026_B45F_7E41, 0x3991_D639_8353_39F4, 0x9C84_5F8B_BDF9_283B,
    0x1FF8_97FF_DE05_980F, 0xEF2F_118B_5A0A_6D1F, 0x6D36_7ECF_27CB_09B7, 0x4F46_3F66_9E5F_EA2D,
    0x7527_BAC7_EBE5_F17B, 0x3D07_39F7_8A52_92EA, 0x6BFB_5FB1_1F8D_5D08, 0x5603_3046_FC7B_6BAB,
];

#[inline(always)]
pub fn quarter_turn<T: GpuFloat>() -> DoubleWord<T> {
    DoubleWord::constant(QUARTER_TURN[0], QUARTER_TURN[1])
}

/// The rest and the quarter turns of an `angle` that is not negative. Only the lowest two bits of the turns count.
#[inline(always)]
pub fn reduce<T: GpuFloat>(angle: T) -> (T, i32) {
    if angle > number(T::either(1e5, 1e9)) && angle <= T::MAX {
        return payne_hanek(angle);
    }
    // Cody and Waite's method: π/2 is subtracted in three parts, so that the digits which survive are right.
    let DoubleWord { high, low } = quarter_turn::<T>();
    let lowest: T = number(QUARTER_TURN[0] - high.into() - low.into() + QUARTER_TURN[1] + QUARTER_TURN[2]);
    let turns = (angle * number(FRAC_2_PI)).round_ties_even();
    ((-turns).fma(lowest, (-turns).fma(low, (-turns).fma(high, angle))), turns.to_whole())
}

/// Payne and Hanek's method for a huge angle: a product in integers with just 192 bits of 2/π. The bits before them
/// would add whole turns, and those after them too little to matter.
#[cold]
#[inline(never)]
fn payne_hanek<T: GpuFloat>(angle: T) -> (T, i32) {
    let stored = T::DIGITS - 1;
    let digits = u128::from(angle.encoding() & ((1 << stored) - 1) | 1 << stored);
    let first_bit = (angle.significand_and_exponent().1 - stored as i32 + 62) as usize;
    let (first, shift) = ((first_bit / 64).min(TWO_OVER_PI.len() - 4), first_bit % 64);
    let product = |word: usize| {
        let (left, right) = (TWO_OVER_PI[first + word], TWO_OVER_PI[first + word + 1]);
        digits * u128::from(left << shift | right >> 1 >> (63 - shift))
    };
    // Quarter turns, with two bits before the point.
    let turns = (product(0) << 64).wrapping_add(product(1)).wrapping_add(product(2) >> 64);
    let past_nearest = (turns << 2) as i128;
    let zeros = (past_nearest.unsigned_abs() | 1).leading_zeros();
    let leading = past_nearest.unsigned_abs() << zeros >> 64;
    let rest = T::from_long(((leading * u128::from(QUARTER_TURN_FIXED)) >> 64) as u64);
    let rest = rest.times_power_of_two(-63 - zeros as i32);
    if past_nearest < 0 { (-rest, (turns >> 126) as i32 + 1) } else { (rest, (turns >> 126) as i32) }
}
