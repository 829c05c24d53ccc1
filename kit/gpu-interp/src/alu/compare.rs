//! Comparisons and selections.

use std::cmp::Ordering;

use super::float::Format;
use super::rounding::{NEAREST, narrow};
use super::{Operation, lanewise};
use crate::types::{Kind, Modifiers, Type};

// A comparison is the set of the outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

pub fn operation(name: &str, first: Type, modifiers: &mut Modifiers) -> Option<Operation> {
    let whole = if matches!(name, "set" | "slct") { modifiers.take_type()? } else { first };
    let is_pair = whole.kind == Kind::HalfPair;
    if is_pair && name != "set" {
        return None;
    }
    let ty = if is_pair { Type::F16 } else { whole };
    let format = Format { ty, flushes: ty.is_float() && modifiers.take("ftz"), saturates: false };
    let outcome = move |a, b| {
        let order =
            if ty.is_float() { format.value(a).partial_cmp(&format.value(b)) } else { Some(ty.key(a).cmp(&ty.key(b))) };
        match order {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        }
    };
    Some(match name {
        "selp" => lanewise([ty, ty, Type::PREDICATE], |[a, b, choice]| if choice & 1 == 1 { a } else { b }),
        "slct" => {
            lanewise([first, first, ty], move |[a, b, c]| if outcome(c, 0) & (EQUAL | GREATER) != 0 { a } else { b })
        }
        "testp" if ty.is_float() => {
            let class: fn(f64, bool) -> bool = modifiers.take_with(|class| {
                Some::<fn(f64, bool) -> bool>(match class {
                    "finite" => |x, _| x.is_finite(),
                    "infinite" => |x, _| x.is_infinite(),
                    "number" => |x, _| !x.is_nan(),
                    "notanumber" => |x, _| x.is_nan(),
                    // To PTX, zero is normal.
                    "normal" => |x, subnormal| x.is_finite() && !subnormal,
                    "subnormal" => |_, subnormal| subnormal,
                    _ => return None,
                })
            })?;
            let flushed = Format { flushes: true, ..format };
            lanewise([ty], move |[a]| class(format.value(a), flushed.operand(a) != a).into())
        }
        "set" | "setp" => {
            let holds_for = modifiers.take_with(|comparison| outcomes(comparison, ty))?;
            let truth = match (name, first.kind) {
                ("setp", _) => 1,
                (_, Kind::Float) => narrow(first, 1.0, NEAREST),
                (_, Kind::HalfPair) => narrow(Type::F16, 1.0, NEAREST),
                _ => u64::MAX,
            };
            if name == "setp" && modifiers.is_empty() && !format.flushes && ty != Type::F16 {
                return Some(native(ty, holds_for));
            }
            let holds = move |a, b| outcome(a, b) & holds_for != 0;
            if is_pair {
                let half = move |a, b| (truth & 0xffff) * u64::from(holds(a, b));
                return Some(lanewise([whole; 2], move |[a, b]| half(a, b) | half(a >> 16, b >> 16) << 16));
            }
            let combine: fn(bool, bool) -> bool = match modifiers.take_any(&["and", "or", "xor"]) {
                None => return Some(lanewise([ty; 2], move |[a, b]| truth * u64::from(holds(a, b)))),
                Some("and") => |a, b| a & b,
                Some("or") => |a, b| a | b,
                Some(_) => |a, b| a ^ b,
            };
            lanewise([ty, ty, Type::PREDICATE], move |[a, b, c]| truth * u64::from(combine(holds(a, b), c & 1 == 1)))
        }
        _ => return None,
    })
}

/// The commonest `setp`, with no branch, so that its loop is vectorised.
fn native(ty: Type, holds_for: u8) -> Operation {
    fn by<T: PartialOrd>(ty: Type, holds_for: u8, read: impl Fn(u64) -> T + 'static) -> Operation {
        let [less, equal, greater, unordered] = [LESS, EQUAL, GREATER, UNORDERED].map(|it| holds_for & it != 0);
        lanewise([ty; 2], move |[a, b]| {
            let (a, b) = (read(a), read(b));
            let is_ordered = (a < b) | (a >= b);
            (less & (a < b) | equal & (a == b) | greater & (a > b) | unordered & !is_ordered).into()
        })
    }
    match ty {
        Type::F32 => by(ty, holds_for, |bits| f32::from_bits(bits as u32)),
        Type::F64 => by(ty, holds_for, f64::from_bits),
        _ => by(ty, holds_for, move |bits| ty.key(bits)),
    }
}

fn outcomes(comparison: &str, ty: Type) -> Option<u8> {
    Some(match (comparison, ty.kind) {
        ("eq", _) => EQUAL,
        ("ne", _) => LESS | GREATER,
        ("lt", _) | ("lo", Kind::Unsigned) => LESS,
        ("le", _) | ("ls", Kind::Unsigned) => LESS | EQUAL,
        ("gt", _) | ("hi", Kind::Unsigned) => GREATER,
        ("ge", _) | ("hs", Kind::Unsigned) => GREATER | EQUAL,
        ("num", Kind::Float) => LESS | EQUAL | GREATER,
        ("nan", Kind::Float) => UNORDERED,
        (_, Kind::Float) if comparison.len() == 3 => outcomes(comparison.strip_suffix('u')?, ty)? | UNORDERED,
        _ => return None,
    })
}
