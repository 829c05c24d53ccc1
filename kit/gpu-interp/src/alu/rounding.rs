//! Floats of any width in any of IEEE 754's rounding modes. The host's own arithmetic only rounds to the nearest.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::types::{Modifiers, Type};

pub const NEAREST: Round = Round::NearestTiesToEven;

/// Takes `.rn`, `.rz`, `.rm` or `.rp`; or with the `suffix` "i", one of those that round to a whole number.
pub fn take(modifiers: &mut Modifiers, suffix: &str) -> Option<Round> {
    modifiers.take_with(|modifier| match modifier.strip_suffix(suffix)? {
        "rn" => Some(NEAREST),
        "rz" => Some(Round::TowardZero),
        "rm" => Some(Round::TowardNegative),
        "rp" => Some(Round::TowardPositive),
        _ => None,
    })
}

/// Evaluates `$body` with `$float` as the software float that is as wide as `$ty`.
macro_rules! with_format {
    ($ty:expr, $float:ident => $body:expr) => {
        match $ty.bits {
            16 => with_format!(@ Half, $float => $body),
            32 => with_format!(@ Single, $float => $body),
            _ => with_format!(@ Double, $float => $body),
        }
    };
    (@ $format:ty, $float:ident => $body:expr) => {{
        type $float = $format;
        $body
    }};
}

/// The operations that round.
#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    MultiplyAdd,
}

pub fn arithmetic(ty: Type, operation: Arithmetic, round: Round, operands: [u64; 3]) -> u64 {
    with_format!(ty, F => {
        let [a, b, c] = operands.map(|bits| F::from_bits((bits & ty.mask()).into()));
        let result = match operation {
            Arithmetic::Add => a.add_r(b, round),
            Arithmetic::Subtract => a.sub_r(b, round),
            Arithmetic::Multiply => a.mul_r(b, round),
            Arithmetic::Divide => a.div_r(b, round),
            Arithmetic::MultiplyAdd => a.mul_add_r(b, c, round),
        };
        result.value.to_bits() as u64
    })
}

/// The same for f32 with `.ftz`. A GPU rounds as if exponents had no limit, and flushes then. So a result that only the
/// coarser rounding of subnormal numbers would lift to the smallest normal one is 0.
pub fn flushed_single(operation: Arithmetic, round: Round, operands @ [a, b, c]: [u64; 3]) -> u64 {
    let (result, smallest) = (arithmetic(Type::F32, operation, round, operands), f64::from(f32::MIN_POSITIVE));
    // A sum that small is exact.
    if widen(Type::F32, result).abs() != smallest || matches!(operation, Arithmetic::Add | Arithmetic::Subtract) {
        return result;
    }
    let twice = |bits| narrow(Type::F32, 2.0 * widen(Type::F32, bits), NEAREST);
    let doubled = arithmetic(Type::F32, operation, round, [twice(a), b, twice(c)]);
    if widen(Type::F32, doubled).abs() < 2.0 * smallest { result & 1 << 31 } else { result }
}

/// A float's value, which an `f64` holds exactly.
#[inline]
pub fn widen(ty: Type, bits: u64) -> f64 {
    match ty.bits {
        16 => widen_half(bits as u16),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

fn widen_half(bits: u16) -> f64 {
    let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
    f64::from_bits(wide.to_bits() as u64)
}

#[inline]
pub fn narrow(ty: Type, value: f64, round: Round) -> u64 {
    match ty.bits {
        64 => value.to_bits(),
        32 if round == NEAREST => (value as f32).to_bits().into(),
        _ => narrow_in_software(ty, value, round),
    }
}

fn narrow_in_software(ty: Type, value: f64, round: Round) -> u64 {
    with_format!(ty, F => {
        let narrow: F = Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
        narrow.to_bits() as u64
    })
}

pub fn from_integer(ty: Type, value: i128, round: Round) -> u64 {
    if value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS {
        return narrow(ty, value as i64 as f64, round);
    }
    with_format!(ty, F => F::from_i128_r(value, round).value.to_bits() as u64)
}

#[inline]
pub fn to_whole(value: f64, round: Round) -> f64 {
    match round {
        Round::TowardZero => value.trunc(),
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
        _ => value.round_ties_even(),
    }
}

/// The nearest root, moved by one place if its square shows it to be on the wrong side.
pub fn square_root(ty: Type, value: f64, round: Round) -> u64 {
    let nearest = narrow(ty, value.sqrt(), NEAREST);
    // Scaling keeps the square's error from underflowing.
    let scale = if value < 1e-200 { 2f64.powi(200) } else { 1.0 };
    let root = widen(ty, nearest) * scale;
    let excess = root.mul_add(root, -value * scale * scale);
    match round {
        Round::TowardZero | Round::TowardNegative if excess > 0.0 => nearest - 1,
        Round::TowardPositive if excess < 0.0 => nearest + 1,
        _ => nearest,
    }
}
