//! Fast forms: functions of `f32` that a GPU approximates in an instruction or two, as CUDA's `__sinf` and `__expf` are.
//!
//! The bits differ between a GPU and the host, and a GPU takes subnormal numbers for 0. An ulp is a unit in the last place.

use core::f32::consts::{LN_2, LOG2_E};

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident: $instruction:literal, $on_host:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(x: f32) -> f32 {
            #[cfg(target_arch = "nvptx64")]
            {
                let y;
                // SAFETY: arithmetic on registers.
                unsafe {
                    core::arch::asm!(
                        concat!($instruction, ".approx.ftz.f32 {}, {};"),
                        out(reg32) y,
                        in(reg32) x,
                        options(pure, nomem, nostack),
                    );
                }
                y
            }
            #[cfg(not(target_arch = "nvptx64"))]
            $on_host(x)
        }
    )*};
}

instructions! {
    /// `1/x`, within 2 ulp.
    recip: "rcp", f32::recip;
    /// `√x`, within 2 ulp.
    sqrt: "sqrt", f32::sqrt;
    /// `1/√x`, within 2 ulp.
    rsqrt: "rsqrt", <f32 as crate::GpuFloat>::rsqrt;
    /// `2ˣ`, within 2 ulp.
    exp2: "ex2", vectorisable_exp2;
    /// The logarithm to base 2, within 2⁻²¹ for `x` from ½ to 2, and else within 3 ulp.
    log2: "lg2", f32::log2;
    /// The sine, within 2⁻²⁰ for `x` from −π to π. Further out the error grows with `x`.
    sin: "sin", f32::sin;
    /// The cosine, within 2⁻²⁰ for `x` from −π to π. Further out the error grows with `x`.
    cos: "cos", f32::cos;
}

/// `eˣ`, within `3 + 1.2·|x|` ulp.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

/// The natural logarithm, within 2⁻²¹ for `x` from ½ to 2, and else within 4 ulp.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

/// `xʸ` for a positive `x`, as `exp2(y * log2(x))`. So the logarithm's error is multiplied by `y`.
#[inline(always)]
pub fn powf(x: f32, y: f32) -> f32 {
    exp2(y * log2(x))
}

/// A Taylor series for the fraction, times a power of two for the nearest whole number. With no call in it, a
/// loop on the host can vectorise.
#[cfg(not(target_arch = "nvptx64"))]
#[inline(always)]
fn vectorisable_exp2(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUND: f32 = (3 << 22) as f32;
    // (ln 2)ⁿ/n! from n = 7 down.
    const SERIES: [f32; 8] =
        [1.525_273_4e-5, 1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, LN_2, 1.0];

    let within = x.clamp(-126.0, 128.0);
    let whole = within + ROUND;
    let fraction = within - (whole - ROUND);
    let mut sum = SERIES[0];
    for term in &SERIES[1..] {
        sum = sum.mul_add(fraction, *term);
    }
    let power = f32::from_bits(sum.to_bits().wrapping_add(whole.to_bits() << 23));
    if x.is_nan() {
        x
    } else if x < -126.0 {
        0.0
    } else {
        power
    }
}

#[cfg(test)]
mod tests {
    use super::exp2;

    #[test]
    fn exp2_is_within_two_units_in_the_last_place() {
        for x in (-126_000..128_000).map(|x| x as f32 / 1000.0) {
            let error = f64::from(exp2(x)) / f64::from(x).exp2() - 1.0;
            assert!(error.abs() <= f32::EPSILON.into(), "2^{x} is off by {error:e}");
        }
    }

    #[test]
    fn exp2_ends_in_zero_and_infinity() {
        assert_eq!(
            [f32::NEG_INFINITY, -127.0, 0.0, 128.0, 1e9].map(exp2),
            [0.0, 0.0, 1.0, f32::INFINITY, f32::INFINITY]
        );
        assert!(exp2(f32::NAN).is_nan());
    }
}
