//! Arithmetic on floats.
//!
//! An `.approx` instruction gets a result that is at least as accurate as a GPU's. Nothing is fused that the PTX does
//! not fuse, although NVIDIA's assembler may join a `mul` and an `add` that name no rounding mode.

use std::cmp::Ordering;

use super::rounding::{self, Arithmetic, NEAREST, narrow, widen};
use super::{Operation, lanewise};
use crate::types::{Kind, Modifiers, Type};

/// The only NaN that a GPU's f32 arithmetic gives.
const NAN: u64 = 0x7fff_ffff;

/// What an instruction does to its operands before, and to its result after, the operation itself.
#[derive(Clone, Copy)]
pub struct Format {
    pub ty: Type,
    /// `.ftz`: subnormal numbers count as zeros.
    pub flushes: bool,
    /// `.sat`: the result is clamped to [0, 1].
    pub saturates: bool,
}

impl Format {
    #[inline]
    pub fn operand(self, bits: u64) -> u64 {
        let smallest_normal = match self.ty.bits {
            16 => 1 << 10,
            32 => 1 << 23,
            _ => 1 << 52,
        };
        let magnitude = self.ty.mask() >> 1;
        if self.flushes && bits & magnitude < smallest_normal { bits & !magnitude } else { bits }
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        widen(self.ty, self.operand(bits))
    }

    #[inline]
    pub fn result(self, bits: u64) -> u64 {
        let value = widen(self.ty, bits);
        match value {
            _ if self.saturates && (value.is_nan() || value <= 0.0) => 0,
            _ if self.saturates && value > 1.0 => narrow(self.ty, 1.0, NEAREST),
            _ if value.is_nan() && self.ty.bits < 64 => self.ty.mask() >> 1,
            _ => self.operand(bits),
        }
    }
}

pub fn operation(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Operation> {
    let single = if ty.kind == Kind::HalfPair { Type::F16 } else { ty };
    let format = Format { ty: single, flushes: modifiers.take("ftz"), saturates: modifiers.take("sat") };
    let approximate = modifiers.take_any(&["approx", "full"]);
    let named_round = rounding::take(modifiers, "");
    let round = named_round.unwrap_or(NEAREST);
    if round == NEAREST
        && approximate.is_none()
        && !(format.flushes || format.saturates)
        && let Some(operation) = native(name, ty)
    {
        return Some(operation);
    }

    let rounded = move |operation, operands| match format.flushes && ty == Type::F32 {
        true => rounding::flushed_single(operation, round, operands),
        false => rounding::arithmetic(single, operation, round, operands),
    };
    let nearest = move |value| narrow(single, value, NEAREST);
    let unary = |function: fn(f64) -> f64| general(ty, format, move |[a]| nearest(function(widen(single, a))));
    let sign = 1 << (single.bits - 1);
    Some(match (name, approximate) {
        ("add", None) => general(ty, format, move |[a, b]| rounded(Arithmetic::Add, [a, b, 0])),
        ("sub", None) => general(ty, format, move |[a, b]| rounded(Arithmetic::Subtract, [a, b, 0])),
        ("mul", None) => general(ty, format, move |[a, b]| rounded(Arithmetic::Multiply, [a, b, 0])),
        ("fma" | "mad", None) => general(ty, format, move |operands| rounded(Arithmetic::MultiplyAdd, operands)),
        ("div", None) => general(ty, format, move |[a, b]| rounded(Arithmetic::Divide, [a, b, 0])),
        ("rcp", None) => general(ty, format, move |[a]| rounded(Arithmetic::Divide, [nearest(1.0), a, 0])),
        ("sqrt", _) => general(ty, format, move |[a]| rounding::square_root(single, widen(single, a), round)),
        ("neg", None) => general(ty, format, move |[a]| a ^ sign),
        ("abs", None) => general(ty, format, move |[a]| a & !sign),
        ("copysign", None) if ty.kind == Kind::Float => lanewise([ty; 2], move |[a, b]| a & sign | b & !sign),
        ("min" | "max", None) => {
            let wanted = extreme(name);
            general(ty, format, move |[a, b]| {
                let (x, y) = (widen(single, a), widen(single, b));
                if y.is_nan() || !x.is_nan() && x.total_cmp(&y) == wanted { a } else { b }
            })
        }
        ("div", Some(kind)) => {
            // `.approx` multiplies by a reciprocal, which underflows to zero for the largest divisors.
            let largest = if kind == "approx" { 2f64.powi(126) } else { f64::INFINITY };
            general(ty, format, move |[a, b]| {
                let (x, y) = (widen(single, a), widen(single, b));
                nearest(if y.abs() > largest { x * 0f64.copysign(y) } else { x / y })
            })
        }
        // These two look only at the upper half of an f64, and fill only that.
        ("rcp" | "rsqrt", Some("approx")) if ty == Type::F64 && format.flushes => {
            let (upper, root) = (!u64::from(u32::MAX), name == "rsqrt");
            general(ty, format, move |[a]| {
                let x = f64::from_bits(a & upper);
                (if root { x.sqrt() } else { x }).recip().to_bits() & upper
            })
        }
        ("rcp", Some("approx")) => unary(f64::recip),
        // Rounded twice, as on the simulator.
        ("rsqrt", Some("approx")) => {
            general(ty, format, move |[a]| nearest(widen(single, nearest(widen(single, a).sqrt())).recip()))
        }
        ("ex2", Some("approx")) => unary(f64::exp2),
        ("lg2", Some("approx")) => unary(f64::log2),
        ("sin", Some("approx")) => unary(f64::sin),
        ("cos", Some("approx")) => unary(f64::cos),
        ("tanh", Some("approx")) => unary(f64::tanh),
        _ => return None,
    })
}

/// The operation that `exact` defines on one float of `format`, for a register of type `ty`, which may hold two.
fn general<const N: usize>(ty: Type, format: Format, exact: impl Fn([u64; N]) -> u64 + 'static) -> Operation {
    let one = move |operands: [u64; N]| format.result(exact(operands.map(|bits| format.operand(bits))));
    if ty.kind != Kind::HalfPair {
        return lanewise([ty; N], one);
    }
    // Half floats are slow anyway, so they share their code.
    pairwise(ty, Box::new(one))
}

fn pairwise<const N: usize>(ty: Type, one: Box<dyn Fn([u64; N]) -> u64>) -> Operation {
    lanewise([ty; N], move |operands| one(operands) & 0xffff | one(operands.map(|bits| bits >> 16)) << 16)
}

/// The commonest instructions, in the host's own arithmetic.
fn native(name: &str, ty: Type) -> Option<Operation> {
    macro_rules! table {
        ($read:expr, $write:expr) => {
            match name {
                "add" => lanewise([ty; 2], |[a, b]| $write($read(a) + $read(b))),
                "sub" => lanewise([ty; 2], |[a, b]| $write($read(a) - $read(b))),
                "mul" => lanewise([ty; 2], |[a, b]| $write($read(a) * $read(b))),
                "div" => lanewise([ty; 2], |[a, b]| $write($read(a) / $read(b))),
                "neg" => lanewise([ty], |[a]| $write(-$read(a))),
                "abs" => lanewise([ty], |[a]| $write($read(a).abs())),
                "rcp" => lanewise([ty], |[a]| $write($read(a).recip())),
                "sqrt" => lanewise([ty], |[a]| $write($read(a).sqrt())),
                "fma" | "mad" => lanewise([ty; 3], |[a, b, c]| $write($read(a).mul_add($read(b), $read(c)))),
                "min" | "max" => {
                    let wanted = extreme(name);
                    lanewise([ty; 2], move |[a, b]| {
                        let (x, y) = ($read(a), $read(b));
                        $write(if y.is_nan() || !x.is_nan() && x.total_cmp(&y) == wanted { x } else { y })
                    })
                }
                _ => return None,
            }
        };
    }
    Some(match ty {
        Type::F32 => table!(read_single, write_single),
        Type::F64 => table!(f64::from_bits, f64::to_bits),
        _ => return None,
    })
}

/// How the operand that `min` or `max` picks compares with the other.
fn extreme(name: &str) -> Ordering {
    if name == "min" { Ordering::Less } else { Ordering::Greater }
}

#[inline]
fn read_single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline]
fn write_single(value: f32) -> u64 {
    if value.is_nan() { NAN } else { value.to_bits().into() }
}

/// The sum that `atom.add` leaves. In global memory, that of f32 flushes subnormal numbers.
pub fn atomic_sum(ty: Type, in_global_memory: bool, a: u64, b: u64) -> u64 {
    if ty.kind == Kind::HalfPair {
        let half = |at: u32| (atomic_sum(Type::F16, in_global_memory, a >> at, b >> at) & 0xffff) << at;
        return half(0) | half(16);
    }
    let format = Format { ty, flushes: in_global_memory && ty == Type::F32, saturates: false };
    // An f64 has more than twice the digits of the narrower floats, so rounding twice does no harm.
    format.result(narrow(ty, format.value(a) + format.value(b), NEAREST))
}
