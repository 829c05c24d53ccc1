//! Functions that a GPU approximates in one instruction.
//!
//! Each is within two units in the last place, but the bits differ between a GPU and the host, and a GPU takes
//! subnormal numbers for 0. On the host they are plain arithmetic, which a loop can vectorise.

use crate::sys;

/// `1/√x`.
#[inline(always)]
pub fn rsqrt(x: f32) -> f32 {
    sys::rsqrt(x)
}

/// `2ˣ`.
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    sys::exp2(x)
}

/// `1/x`.
#[inline(always)]
pub fn recip(x: f32) -> f32 {
    sys::recip(x)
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
