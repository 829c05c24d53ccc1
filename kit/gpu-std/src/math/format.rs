//! What differs between `f32` and `f64`, and the operations on them that are one instruction.

use crate::Real;

/// Defines a module of the correctly rounded operations that `core` does not yet have as methods.
macro_rules! instructions {
    ($module:ident, $type:ident) => {
        pub(crate) mod $module {
            #[cfg(target_arch = "nvptx64")]
            pub use core::$type::math::{ceil, floor, mul_add, round_ties_even, sqrt, trunc};

            instructions!(@host $type: ceil(x) floor(x) mul_add(x, b, c) round_ties_even(x) sqrt(x) trunc(x));
        }
    };
    (@host $type:ident: $($name:ident($($argument:ident),*))*) => {$(
        // Inlined always, so that a caller compiled with the `fma` target feature gets the instruction.
        #[cfg(not(target_arch = "nvptx64"))]
        #[inline(always)]
        pub fn $name($($argument: $type),*) -> $type {
            $type::$name($($argument),*)
        }
    )*};
}
instructions!(single, f32);
instructions!(double, f64);

/// An IEEE 754 format. It cannot be named outside the crate.
pub trait Format: Real {
    /// The bits of the significand, with the one that is not stored.
    const DIGITS: u32;
    /// The least power of two that overflows.
    const MAX_EXP: i32;

    /// The encoding, as a number.
    fn encoding(self) -> u64;
    /// The value with this encoding.
    fn decode(bits: u64) -> Self;
    /// The nearest value to `whole`.
    fn from_whole(whole: i32) -> Self;
    /// The nearest value to `whole`.
    fn from_long(whole: u64) -> Self;
    /// Rounds towards 0, and saturates. NaN gives 0.
    fn to_whole(self) -> i32;

    /// The first of two settings for `f32`, the second for `f64`.
    #[inline(always)]
    fn either<V>(single: V, double: V) -> V {
        if Self::DIGITS == f32::MANTISSA_DIGITS { single } else { double }
    }

    /// `2ⁿ`, which must be a normal number.
    #[inline(always)]
    fn power_of_two(n: i32) -> Self {
        Self::decode(u64::from((n + Self::MAX_EXP - 1) as u32) << (Self::DIGITS - 1))
    }

    /// `self·2ⁿ`, for `n` up to twice the range of exponents. It may overflow, or be subnormal.
    #[inline(always)]
    fn times_power_of_two(self, n: i32) -> Self {
        self * Self::power_of_two(n >> 1) * Self::power_of_two(n - (n >> 1))
    }

    /// The significand, in [1, 2), and the exponent of a positive normal number.
    #[inline(always)]
    fn significand_and_exponent(self) -> (Self, i32) {
        let (bits, stored) = (self.encoding(), Self::DIGITS - 1);
        let significand = Self::decode(bits & ((1 << stored) - 1) | Self::power_of_two(0).encoding());
        (significand, (bits >> stored) as i32 - (Self::MAX_EXP - 1))
    }
}

macro_rules! formats {
    ($($type:ident),*) => {$(
        impl Format for $type {
            const DIGITS: u32 = $type::MANTISSA_DIGITS;
            const MAX_EXP: i32 = $type::MAX_EXP;

            #[inline(always)]
            fn encoding(self) -> u64 {
                self.to_bits() as _
            }

            #[inline(always)]
            fn decode(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            #[inline(always)]
            fn from_whole(whole: i32) -> Self {
                whole as Self
            }

            #[inline(always)]
            fn from_long(whole: u64) -> Self {
                whole as Self
            }

            #[inline(always)]
            fn to_whole(self) -> i32 {
                self as i32
            }
        }
    )*};
}
formats!(f32, f64);
